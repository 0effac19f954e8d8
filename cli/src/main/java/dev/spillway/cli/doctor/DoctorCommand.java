package dev.spillway.cli.doctor;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.cli.doctor.Check.Area;
import dev.spillway.cli.doctor.Check.Grade;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.status.ClusterNodes;
import dev.spillway.cli.status.CurrentCluster;
import dev.spillway.cli.status.FleetStatus;
import dev.spillway.cli.text.Output;
import dev.spillway.collector.RootOption;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.PodSample;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicSetup;
import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.platform.service.Failures;
import dev.spillway.wire.SchemaRegistry;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description =
                "Say whether Spillway is paused. Check kernel files, broker, topics, registry, RBAC and platform, and say how to mend each fault. Exit 1 on a fault.")
public final class DoctorCommand implements Callable<Integer> {

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "AREA",
            description =
                    "Any of pause, kernel, kafka, registry, rbac, platform. The pause is also checked with kafka and rbac. Default: all.")
    private Set<Area> only = EnumSet.noneOf(Area.class);

    @Mixin
    private RootOption root;

    @Option(
            names = "--release",
            paramLabel = "NAME",
            description = "Check the service accounts of this Helm release. Default: your own rights.")
    private @Nullable String release;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private KafkaOptions kafkaOptions;

    @Mixin
    private CollectorNodes collectorNodes;

    @Mixin
    private Output output;

    private final List<Check> checks = new ArrayList<>();

    @Override
    public Integer call() {
        boolean json = output.isJson();
        Kafka kafka = kafkaOptions.kafka();
        if (only.isEmpty() || Stream.of(Area.PAUSE, Area.KAFKA, Area.RBAC).anyMatch(only::contains)) {
            checks.add(pause());
        }
        examine(Area.KERNEL, this::kernel, "Mount the host's /proc and /sys under --root, or run this on a node.");
        examine(
                Area.KAFKA,
                () -> kafka(kafka),
                kafkaOptions.advice() + " If it was refused, check the credentials and ACLs.");
        examine(
                Area.REGISTRY,
                () -> {
                    kafka.registry().ifPresent(SchemaRegistry::check);
                    checks.add(new Check(
                            Area.REGISTRY,
                            Grade.OK,
                            kafka.registry().isPresent()
                                    ? "the registry answers"
                                    : "none is set, so records use Avro's single-object encoding",
                            ""));
                },
                "Check --schema-registry, and the credentials in --schema-registry-config.");
        examine(
                Area.RBAC,
                () -> onCluster(client -> new Rights(client, namespace.name(), release).check()),
                "Point KUBECONFIG at the cluster. With --release, you need the right to create subjectaccessreviews.");
        examine(
                Area.PLATFORM,
                () -> onCluster(client -> Platforms.check(client, collectorNodes)),
                "Point KUBECONFIG at the cluster. You need the right to list nodes.");
        for (Check check : checks) {
            if (json) {
                output.json(check);
            } else {
                output.line(String.format(
                        Locale.ROOT,
                        "%-4s  %-8s  %s",
                        check.grade(),
                        check.area().name().toLowerCase(Locale.ROOT),
                        check.finding()));
                Stream.of(check.mend())
                        .filter(mend -> !mend.isEmpty())
                        .forEach(mend -> output.line(" ".repeat(16) + mend));
            }
        }
        return checks.stream().anyMatch(check -> check.grade() == Grade.FAIL) ? 1 : 0;
    }

    private void examine(Area area, Runnable examination, String mend) {
        try {
            if (only.isEmpty() || only.contains(area)) {
                examination.run();
            }
        } catch (RuntimeException e) {
            checks.add(new Check(area, Grade.FAIL, Failures.describe(e), mend));
        }
    }

    private void onCluster(Function<KubernetesClient, List<Check>> examination) {
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            checks.addAll(examination.apply(client));
        }
    }

    private Check pause() {
        try {
            return CurrentCluster.pause(namespace.name())
                    .map(pause -> new Check(
                            Area.PAUSE,
                            Grade.WARN,
                            "Spillway is PAUSED " + pause.text(),
                            "Nobody is evicted meanwhile. `spillway resume` ends the pause."))
                    .orElse(new Check(
                            Area.PAUSE, Grade.OK, "there is no pause in the namespace " + namespace.name(), ""));
        } catch (KubernetesClientException e) {
            return new Check(
                    Area.PAUSE,
                    Grade.WARN,
                    "cannot tell whether Spillway is paused: " + Failures.describe(e),
                    "Point KUBECONFIG at the cluster.");
        }
    }

    private void kernel() {
        KernelFiles files = new KernelFiles(root.path());
        Sample sample = new Sampler("", PodSource.fixed(List.of()), null).next(files, 0);
        List<PodSample> pods = requireNonNull(
                root.readOnce(files, new HostReader(files, null).read(), null).pods());
        checks.add(new Check(
                Area.KERNEL,
                Grade.OK,
                sample.numaNodes().size() + " NUMA nodes, pages of " + sample.pageSizeBytes() + " bytes, " + pods.size()
                        + " pod cgroups",
                ""));
        if (pods.isEmpty()) {
            checks.add(new Check(
                    Area.KERNEL,
                    Grade.WARN,
                    "no pod cgroups were found",
                    "On a Kubernetes node, mount the host's /sys/fs/cgroup at "
                            + root.path().resolve("sys/fs/cgroup") + ", or name the kubelet's --cgroup-root."));
        }

        FleetStatus.unsupported(sample, pods)
                .forEach(gap -> checks.add(new Check(
                        Area.KERNEL,
                        Grade.WARN,
                        "unsupported: " + gap,
                        "Linux 5.15 or newer, with cgroup v2, has all that Spillway uses.")));
        if (Stream.of(RemedyKind.values())
                .allMatch(kind -> requireNonNull(sample.remedies()).of(kind).allows())) {
            checks.add(new Check(Area.KERNEL, Grade.OK, "the kernel can hold and move pods", ""));
        }
    }

    private void kafka(Kafka kafka) {
        try (TopicSetup setup = new TopicSetup(kafka)) {
            List<TopicSetup.Report> reports = setup.check();
            checks.add(new Check(Area.KAFKA, Grade.OK, "the broker at " + kafka.bootstrapServers() + " answers", ""));
            for (TopicSetup.Report report : reports) {
                report.faults()
                        .forEach(fault ->
                                checks.add(new Check(Area.KAFKA, Grade.FAIL, report.topic() + " " + fault, "")));
                report.notes()
                        .forEach(note -> checks.add(new Check(
                                Area.KAFKA,
                                Grade.WARN,
                                report.topic() + " " + note,
                                "Raise retention.ms, or export incidents in time.")));
                if (report.faults().isEmpty()) {
                    checks.add(new Check(Area.KAFKA, Grade.OK, report.topic() + " is sound", ""));
                }
            }
            if (reports.stream().allMatch(report -> report.faults().isEmpty())) {
                remedies(kafka);
                nodes(kafka);
            }
        }
    }

    private void nodes(Kafka kafka) {
        long nowMillis = System.currentTimeMillis();
        Set<String> reporting = new KafkaHistory(kafka)
                .lastReports(new Span(nowMillis - Fleet.FRESH_FOR.toMillis(), Span.ALL.toMillis(), Set.of()))
                .keySet();
        ClusterNodes.read(
                        collectorNodes,
                        reporting,
                        doubt -> checks.add(new Check(
                                Area.KAFKA,
                                Grade.WARN,
                                "the " + reporting.size()
                                        + " node(s) that report were not compared with the cluster's: " + doubt,
                                "Point KUBECONFIG at the cluster.")))
                .map(cluster -> cluster.expected().stream()
                        .filter(node -> !reporting.contains(node))
                        .toList())
                .ifPresent(
                        missing -> checks.add(
                                missing.isEmpty()
                                        ? new Check(Area.KAFKA, Grade.OK, "every node of the cluster reports", "")
                                        : new Check(
                                                Area.KAFKA,
                                                Grade.WARN,
                                                missing.size() + " node(s) of the cluster do not report: "
                                                        + Check.named(missing),
                                                "They are unprotected. Check the DaemonSet's tolerations and its pods' /readyz, or leave them out with --collector-nodes.")));
    }

    /** What each node says of itself, against the policy that the ranker has in force for it. */
    private void remedies(Kafka kafka) {
        RemedyGaps.of(new KafkaHistory(kafka))
                .forEach(
                        (gap, nodes) -> checks.add(
                                new Check(
                                        Area.KAFKA,
                                        Grade.WARN,
                                        gap + " on " + nodes.size() + " node(s): " + Check.named(nodes),
                                        "Spillway can only evict there. A collector writes only with the chart's collector.remedies=true, outside a dry run. See docs/remedies.md.")));
    }
}
