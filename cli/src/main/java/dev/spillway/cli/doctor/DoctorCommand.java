package dev.spillway.cli.doctor;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.actuator.placement.Fleet;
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
import dev.spillway.policy.pause.Pause;
import dev.spillway.wire.SchemaRegistry;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description =
                "Say whether Spillway is paused. Check kernel files, broker, topics, registry and RBAC, and say how to mend each fault. Exit 1 on a fault.")
public final class DoctorCommand implements Callable<Integer> {
    private enum Area {
        PAUSE,
        KERNEL,
        KAFKA,
        REGISTRY,
        RBAC
    }

    private enum Grade {
        OK,
        WARN,
        FAIL
    }

    private record Check(Area area, Grade grade, String finding, String mend) {}

    private record Right(String service, String verb, String group, String resource, String subresource) {}

    private static final int MAX_NAMED_NODES = 5;

    private static final List<Right> RIGHTS = List.of(
            new Right("collector", "list", "", "pods", ""),
            new Right("collector", "watch", "", "pods", ""),
            new Right("collector", "get", "", "nodes", ""),
            new Right("actuator", "get", "", "pods", ""),
            new Right("actuator", "create", "", "pods", "eviction"),
            new Right("actuator", "get", "", "nodes", ""),
            new Right("actuator", "list", "", "nodes", ""),
            new Right("actuator", "watch", "", "nodes", ""),
            new Right("actuator", "create", "events.k8s.io", "events", ""),
            new Right("actuator", "get", "", "configmaps", ""));

    private static final List<Right> REMEDY_RIGHTS = Stream.concat(
                    Stream.of("list", "watch").map(verb -> new Right("collector", verb, "", "configmaps", "")),
                    Stream.of("create", "update", "delete")
                            .map(verb -> new Right("actuator", verb, "", "configmaps", "")))
            .toList();

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "AREA",
            description =
                    "Any of pause, kernel, kafka, registry, rbac. The pause is also checked with kafka and rbac. Default: all.")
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
                this::rights,
                "Point KUBECONFIG at the cluster. With --release, you need the right to create subjectaccessreviews.");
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
                                                        + missing.stream()
                                                                .limit(MAX_NAMED_NODES)
                                                                .collect(Collectors.joining(", ")),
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
                                        gap + " on " + nodes.size() + " node(s): "
                                                + nodes.stream()
                                                        .limit(MAX_NAMED_NODES)
                                                        .collect(Collectors.joining(", ")),
                                        "Spillway can only evict there. A collector writes only with the chart's collector.remedies=true, outside a dry run. See docs/remedies.md.")));
    }

    private void rights() {
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            List<Right> missing =
                    RIGHTS.stream().filter(right -> !isAllowed(client, right)).toList();
            missing.forEach(right -> checks.add(new Check(
                    Area.RBAC,
                    Grade.FAIL,
                    "the " + right.service() + " may not " + right.verb() + " " + right.resource()
                            + (right.subresource().isEmpty() ? "" : "/" + right.subresource()),
                    "Install the chart with rbac.create=true, or grant this to its account.")));
            List<Right> forRemedies = REMEDY_RIGHTS.stream()
                    .filter(right -> !isAllowed(client, right))
                    .toList();
            checks.add(new Check(
                    Area.RBAC,
                    Grade.OK,
                    forRemedies.isEmpty()
                            ? "orders for remedies can be written and watched"
                            : "orders for remedies cannot be written or watched; only fences and moves need that, and collector.remedies=true grants it",
                    ""));
            if (missing.isEmpty()) {
                checks.add(new Check(
                        Area.RBAC,
                        Grade.OK,
                        (release == null ? "you have" : "the accounts of " + release + " have")
                                + " every right that the services need",
                        ""));
            }
        }
    }

    private boolean isAllowed(KubernetesClient client, Right right) {
        boolean namespaced = right.resource().equals("configmaps");
        ResourceAttributes attributes = new ResourceAttributesBuilder()
                .withVerb(right.verb())
                .withGroup(right.group())
                .withResource(right.resource())
                .withSubresource(right.subresource())
                .withNamespace(namespaced ? namespace.name() : "")
                .withName(namespaced && right.verb().equals("get") ? Pause.NAME : "")
                .build();
        if (release == null) {
            return client.authorization()
                    .v1()
                    .selfSubjectAccessReview()
                    .create(new SelfSubjectAccessReviewBuilder()
                            .withNewSpec()
                            .withResourceAttributes(attributes)
                            .endSpec()
                            .build())
                    .getStatus()
                    .getAllowed();
        }
        String account = "system:serviceaccount:" + namespace.name() + ":" + release + "-" + right.service();
        return client.authorization()
                .v1()
                .subjectAccessReview()
                .create(new SubjectAccessReviewBuilder()
                        .withNewSpec()
                        .withUser(account)
                        .withResourceAttributes(attributes)
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed();
    }
}
