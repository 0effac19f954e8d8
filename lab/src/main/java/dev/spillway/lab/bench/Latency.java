package dev.spillway.lab.bench;

import static dev.spillway.model.Units.GIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.Actuator;
import dev.spillway.actuator.Cluster;
import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Resources;
import dev.spillway.platform.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * From the start of a sample's reading to the eviction request, under a reporting fleet: a ranker process, the real
 * actuator in this process, and a real API server. The baseline passes a record through three topics under the same load.
 */
final class Latency {
    private static final int WARM_UP_EVICTIONS = 40;
    private static final String POLICY =
            "breaker: {minNodes: 100000}\nbudgets: {cluster: {evictions: 100000}, namespace: {evictions: 100000}}";

    private final Map<String, Long> readNanos = new ConcurrentHashMap<>();
    private final Map<String, Long> requestNanos = new ConcurrentHashMap<>();

    void measure(Scorecard scorecard, Path folder, BrokerProcess broker, ControlPlane plane, int nodes, int evictions)
            throws Exception {
        Kafka kafka = broker.topics("latency.", 12);
        plane.namespace("apps", "baseline");
        List<BusyNode> fleet = BusyNode.fleet(nodes, 110, 0);
        List<String> uids = IntStream.range(0, WARM_UP_EVICTIONS + evictions)
                .mapToObj(i -> plane.run(
                                Pods.named("apps", "leaker-" + i, "node-" + i).build())
                        .getMetadata()
                        .getUid())
                .toList();
        double[] hops;
        try (Resources resources = new Resources()) {
            resources
                    .add(ServiceProcess.start(
                            "ranker",
                            folder,
                            Map.of(),
                            List.of("-Xms1g", "-Xmx1g"),
                            "--bootstrap-servers=" + kafka.bootstrapServers(),
                            "--topic-prefix=latency."))
                    .awaitReady();
            PolicySet policy = PolicyFiles.parse(POLICY, "policy");
            Telemetry telemetry = new Telemetry("bench");
            resources.add(new Actuator(
                    kafka,
                    timed(resources.add(new KubeCluster(
                            ControlPlane.config(plane.kubeconfigOf("actuator")), "spillway", telemetry))),
                    () -> policy,
                    true,
                    telemetry));
            FleetLoad load = resources
                    .add(new FleetLoad(kafka, fleet))
                    .start((sample, nanos) -> readNanos.put(sample.node() + "@" + sample.uptimeMillis(), nanos));
            Thread.sleep(15_000);
            for (int i = 0; i < uids.size(); i++) {
                int number = i;
                load.change(() -> fleet.get(number).leak("leaker-" + number, uids.get(number)));
                load.change(() -> fleet.subList(0, number)
                        .forEach(node -> node.model()
                                .pods()
                                .removeIf(pod ->
                                        requestNanos.containsKey(node.model().name()) && pod.heldBytes() > 20 * GIB)));
                Thread.sleep(213);
            }
            Tools.await("every eviction", () -> requestNanos.size() == uids.size());
            load.change(() -> fleet.forEach(node -> node.model().pods().removeIf(pod -> pod.heldBytes() > 20 * GIB)));
            hops = threeHops(broker.topics("hops.", 1), evictions);
        }
        report(scorecard, kafka, nodes, evictions, hops);
    }

    private void report(Scorecard scorecard, Kafka kafka, int nodes, int evictions, double[] hops) {
        Map<String, Decision> firstByNode = new HashMap<>();
        new KafkaHistory(kafka)
                .decisionList(Span.ALL).stream()
                        .filter(decision -> decision.kind() == Kind.EVICT)
                        .forEach(decision -> firstByNode.putIfAbsent(decision.node(), decision));
        double[] millis = IntStream.range(0, WARM_UP_EVICTIONS + evictions)
                .mapToObj(i -> "node-" + i)
                .mapToDouble(node -> (requireNonNull(requestNanos.get(node))
                                - requireNonNull(readNanos.get(node + "@"
                                        + requireNonNull(firstByNode.get(node))
                                                .origin()
                                                .uptimeMillis())))
                        / 1e6)
                .toArray();
        double[] warm = Arrays.copyOfRange(millis, WARM_UP_EVICTIONS, millis.length);
        scorecard.row(
                percentile(warm, 0.99) < 100,
                "Sample read to eviction request, " + nodes + " nodes, " + evictions + " evictions",
                spread(warm),
                spread(hops));
        scorecard.row(
                null,
                "The same, for the first " + WARM_UP_EVICTIONS + " after a start",
                spread(Arrays.copyOf(millis, WARM_UP_EVICTIONS)),
                "");
    }

    private Cluster timed(Cluster real) {
        return (Cluster) java.lang.reflect.Proxy.newProxyInstance(
                Cluster.class.getClassLoader(), new Class<?>[] {Cluster.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("evict")) {
                        requestNanos.putIfAbsent(
                                ((PodRef) arguments[0]).name().replace("leaker", "node"), System.nanoTime());
                    }
                    return method.invoke(real, arguments);
                });
    }

    private static double[] threeHops(Kafka kafka, int trips) throws Exception {
        List<String> topics = List.of(
                kafka.samples().name(),
                kafka.decisions().name(),
                kafka.outcomes().name());
        try (Resources resources = new Resources()) {
            KafkaProducer<byte[], byte[]> producer = resources.add(FleetLoad.producer(kafka));
            List<KafkaConsumer<byte[], byte[]>> consumers = new ArrayList<>();
            for (String topic : topics) {
                consumers.add(resources.add(new KafkaConsumer<byte[], byte[]>(kafka.consumerSettings())));
                consumers.get(consumers.size() - 1).assign(List.of(new TopicPartition(topic, 0)));
            }
            double[] millis = new double[WARM_UP_EVICTIONS + trips];
            for (int trip = 0; trip < millis.length; trip++) {
                long startNanos = System.nanoTime();
                for (int hop = 0; hop < topics.size(); hop++) {
                    producer.send(new ProducerRecord<>(topics.get(hop), new byte[10_000]))
                            .get();
                    if (consumers.get(hop).poll(Duration.ofSeconds(30)).isEmpty()) {
                        throw new IllegalStateException("a record was lost");
                    }
                }
                millis[trip] = (System.nanoTime() - startNanos) / 1e6;
                Thread.sleep(23);
            }
            return Arrays.copyOfRange(millis, WARM_UP_EVICTIONS, millis.length);
        }
    }

    private static double percentile(double[] values, double share) {
        return Arrays.stream(values).sorted().toArray()[(int) Math.ceil(share * values.length) - 1];
    }

    private static String spread(double[] millis) {
        return String.format(
                Locale.ROOT, "p50 %.0f ms, p99 %.0f ms", percentile(millis, 0.5), percentile(millis, 0.99));
    }
}
