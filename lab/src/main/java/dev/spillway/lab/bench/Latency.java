package dev.spillway.lab.bench;

import static dev.spillway.model.Units.GIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.collector.lease.NodeLease;
import dev.spillway.lab.rig.AuditLog;
import dev.spillway.lab.rig.BatchSender;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * From the start of a sample's reading to the eviction request, under a reporting fleet: a ranker process, an actuator
 * process, and a real API server, whose audit log times the request.
 */
final class Latency {
    private static final int MOST_MILLIS = 250;
    private static final int WARM_UP_EVICTIONS = 20;
    private static final Duration CALM = Duration.ofSeconds(20);

    /** Sixty times the pace that the default budget allows a whole cluster. */
    private static final int MEAN_GAP_MILLIS = 500;

    private static final String POLICY =
            "breaker: {minNodes: 100000}\nbudgets: {cluster: {evictions: 100000}, namespace: {evictions: 100000}}";

    private final Map<String, Instant> readTimes = new ConcurrentHashMap<>();
    private final int seed;

    private Latency(int seed) {
        this.seed = seed;
    }

    /** Each run has services of its own, which have evicted nothing yet. */
    static void measure(
            Scorecard scorecard,
            Path folder,
            BrokerProcess broker,
            ControlPlane plane,
            int nodes,
            int count,
            int evictions)
            throws Exception {
        List<double[]> runs = new ArrayList<>();
        // Not counted. The first run would meet a cold broker, API server and load.
        new Latency(count).run(folder, broker, plane, nodes, WARM_UP_EVICTIONS, count);
        for (int run = 0; run < count; run++) {
            runs.add(new Latency(run).run(folder, broker, plane, nodes, evictions, run));
        }
        scorecard.row(
                runs.stream().allMatch(run -> percentile(afterTheFirst(run), 0.99) < MOST_MILLIS),
                "Sample to eviction request, " + nodes + " nodes, runs of " + evictions + " evictions",
                text(runs),
                "");
    }

    private static String text(List<double[]> runs) {
        return "p99 after the first " + each(runs, run -> percentile(afterTheFirst(run), 0.99)) + "; p50 "
                + each(runs, run -> percentile(run, 0.5)) + "; first "
                + each(runs, run -> run[0]) + "; evictions over " + MOST_MILLIS + " ms, by their order: "
                + runs.stream()
                        .map(run -> IntStream.rangeClosed(1, run.length)
                                .filter(place -> run[place - 1] >= MOST_MILLIS)
                                .boxed()
                                .toList())
                        .toList();
    }

    private static double[] afterTheFirst(double[] run) {
        return Arrays.copyOfRange(run, 1, run.length);
    }

    private static String each(List<double[]> runs, ToDoubleFunction<double[]> figure) {
        return runs.stream()
                .map(run -> "" + Math.round(figure.applyAsDouble(run)))
                .collect(Collectors.joining(", ", "", " ms"));
    }

    /** In milliseconds, in the order in which they came. */
    private double[] run(Path folder, BrokerProcess broker, ControlPlane plane, int nodes, int evictions, int number)
            throws Exception {
        String prefix = "latency-" + number + ".";
        Kafka kafka = broker.topics(prefix, 12);
        String namespace = plane.namespace("apps-" + number, "baseline");
        IntFunction<String> nameOf = i -> "leaker-" + number + "-" + i;
        List<BusyNode> fleet = BusyNode.fleet(nodes, 110, true);
        // Nodes report at their own points in the second, so a random choice of them makes evictions overlap by chance.
        Random random = new Random(7 + seed);
        List<BusyNode> leaking = new ArrayList<>(fleet);
        Collections.shuffle(leaking, random);
        List<String> uids = IntStream.range(0, evictions)
                .mapToObj(i -> plane.run(Pods.named(
                                        namespace,
                                        nameOf.apply(i),
                                        leaking.get(i).model().name())
                                .build())
                        .getMetadata()
                        .getUid())
                .toList();
        for (BusyNode node : leaking.subList(0, evictions)) {
            String name = node.model().name();
            try (KubernetesClient collector =
                    KubeCluster.connect(ControlPlane.config(plane.kubeconfigOfCollectorOn(name)))) {
                NodeLease.write(collector, "spillway", name, BatchSender.keyOf(name));
            }
        }
        try (Resources resources = new Resources()) {
            startServices(resources, folder, plane, kafka, prefix);
            FleetLoad load = resources.add(new FleetLoad(kafka, fleet)).start((sample, time) -> {
                if (sample.pods() != null) {
                    readTimes.put(sample.node() + "@" + sample.uptimeMillis(), time);
                }
            });
            Map<String, BusyNode> byName =
                    fleet.stream().collect(Collectors.toMap(node -> node.model().name(), node -> node));
            Set<String> evicted = ConcurrentHashMap.newKeySet();
            resources.add(new TopicTail<>(
                    kafka, kafka.outcomes(), 0, record -> react(record.value(), byName, evicted, load), bad -> {}));
            Thread.sleep(CALM.toMillis());
            for (int i = 0; i < uids.size(); i++) {
                int next = i;
                load.change(() -> leaking.get(next)
                        .leak(nameOf.apply(next), uids.get(next))
                        .in(namespace));
                Thread.sleep((long) (random.nextExponential() * MEAN_GAP_MILLIS));
            }
            Tools.await("every eviction", () -> evicted.size() == uids.size());
        }
        return millis(kafka, plane.auditLog());
    }

    private void startServices(Resources resources, Path folder, ControlPlane plane, Kafka kafka, String prefix)
            throws IOException {
        String servers = "--bootstrap-servers=" + kafka.bootstrapServers();
        resources
                .add(ServiceProcess.start(
                        "ranker", folder, Map.of(), List.of("-Xms1g", "-Xmx1g"), servers, "--topic-prefix=" + prefix))
                .awaitReady();
        resources
                .add(ServiceProcess.start(
                        "actuator",
                        folder,
                        plane.podEnvironmentOf("actuator"),
                        List.of(),
                        servers,
                        "--topic-prefix=" + prefix,
                        "--enforce",
                        "--policy=" + Files.writeString(folder.resolve("latency.yaml"), POLICY)))
                .awaitReady();
    }

    /** An evicted leaker leaves its node's model. */
    private static void react(Outcome outcome, Map<String, BusyNode> byName, Set<String> evicted, FleetLoad load) {
        if (outcome.result() == Result.EVICTED && evicted.add(outcome.node())) {
            load.change(() -> requireNonNull(byName.get(outcome.node()))
                    .model()
                    .pods()
                    .removeIf(pod -> pod.heldBytes() > 20 * GIB));
        }
    }

    private double[] millis(Kafka kafka, AuditLog audit) throws IOException {
        Map<String, Instant> requested = audit.firstRequests("create");
        Map<String, Instant> read = new HashMap<>();
        for (Decision decision : new KafkaHistory(kafka).decisionList(Span.ALL)) {
            if (decision.kind() == Kind.EVICT) {
                read.putIfAbsent(
                        decision.candidates().get(0).pod().name(),
                        requireNonNull(readTimes.get(
                                decision.node() + "@" + decision.origin().uptimeMillis())));
            }
        }
        return read.entrySet().stream()
                .filter(pod -> requested.containsKey(pod.getKey()))
                .sorted(Map.Entry.comparingByValue())
                .mapToDouble(pod -> Duration.between(pod.getValue(), requireNonNull(requested.get(pod.getKey())))
                                .toNanos()
                        / 1e6)
                .toArray();
    }

    static double percentile(double[] values, double share) {
        return Arrays.stream(values).sorted().toArray()[(int) Math.ceil(share * values.length) - 1];
    }
}
