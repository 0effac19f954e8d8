package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.ActuatorPipeline;
import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.KafkaJournal;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Candidate;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.NumaCapacity;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.DecisionHeaders;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.kafka.Topic;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.scheduler.Schedulers;

/** The whole actuator on a real broker and a real API server. */
class ActuatorTest extends ActuatorRig {
    private Kafka kafka;
    private Publisher publisher;

    @BeforeEach
    void makeTopics() throws IOException {
        kafka = Fixtures.kafka();
        publisher = resources.add(new Publisher(kafka, Duration.ofSeconds(20)));
    }

    private Resources start() {
        PolicySet parsed = PolicyFiles.parse(policy, "policy");
        return resources.add(ActuatorPipeline.start(kafka, cluster, () -> parsed, true, new Telemetry("test")));
    }

    private Decision onOwnNode(int number) {
        return Records.evict(
                "d" + number,
                node + "-" + number,
                System.currentTimeMillis(),
                run(Pods.named(namespace, "p" + number, node + "-" + number), true));
    }

    private void publish(Decision decision) {
        publisher.append(
                kafka.decisions(), decision.node(), decision, decision.origin().timeMillis());
    }

    private List<Outcome> awaitEnds(int decisions) {
        Supplier<List<Outcome>> ends =
                () -> Fixtures.outcomes(kafka).stream().filter(Outcome::last).toList();
        Tools.await(
                decisions + " finished decisions",
                () -> ends.get().stream().map(Outcome::decisionId).distinct().count() == decisions);
        return ends.get();
    }

    @Test
    void theClusterBudgetSurvivesARestart() {
        policy = "budgets: {cluster: {evictions: 5, per: 10m}}\nbreaker: {minNodes: 1000}";
        Resources first = start();
        IntStream.range(0, 3).forEach(i -> publish(onOwnNode(i)));
        awaitEnds(3);
        first.close();
        IntStream.range(3, 200).forEach(i -> publish(onOwnNode(i)));
        start();
        assertThat(awaitEnds(200))
                .filteredOn(outcome -> outcome.result() == Result.EVICTED)
                .hasSize(5);
        assertThat(terminating()).hasSize(5);
    }

    @Test
    void aBacklogEvictsNobodyAndIsAuditedAsExpired() {
        Candidate pod = run(pod("a"), true);
        IntStream.range(0, 10)
                .forEach(minute -> publish(
                        Records.evict("d" + minute, node, System.currentTimeMillis() - (10 - minute) * 60_000L, pod)));
        start();
        assertThat(awaitEnds(10)).extracting(Outcome::result).containsOnly(Result.EXPIRED);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void twoReplicasThatBothGetADecisionEvictOnePod() {
        PolicySet parsed =
                PolicyFiles.parse("enforcement: {nodeSelector: {matchLabels: {only: " + node + "}}}", "policy");
        Decision decision = decision(run(pod("a"), false), run(pod("b"), false));
        CyclicBarrier together = new CyclicBarrier(2);
        Cluster racing = new ForwardingCluster(cluster) {
            @Override
            public Map<String, String> nodeLabels(String name) {
                assertThatCode(together::await).doesNotThrowAnyException();
                return super.nodeLabels(name);
            }
        };
        Stream.generate(() -> new ActuatorContext(
                        racing,
                        resources.add(new KafkaJournal(kafka, Schedulers.boundedElastic(), new Telemetry("test"))),
                        fleet,
                        () -> parsed,
                        true))
                .limit(2)
                .map(context -> CompletableFuture.runAsync(
                        DecisionExecutor.execute(context, decision)::block, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(terminating()).containsExactly("a");
        assertThat(Fixtures.outcomes(kafka))
                .filteredOn(outcome -> outcome.result() == Result.EVICTED)
                .hasSize(1);
    }

    @Test
    void oneSlowCallHoldsUpNoOtherNode() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        onEviction((pod, request) -> pod.name().equals("p0")
                ? release.thenApply(unused -> request.get()).join()
                : request.get());
        start();
        publish(onOwnNode(0));
        publish(onOwnNode(1));
        assertThat(awaitEnds(1))
                .extracting(Outcome::decisionId, Outcome::result)
                .containsExactly(tuple("d1", Result.EVICTED));
        release.complete(null);
        assertThat(awaitEnds(2)).extracting(Outcome::result).containsOnly(Result.EVICTED);
    }

    @Test
    void fitShowsEachNodesRoomHintsOrReason(@TempDir Path folder) throws IOException {
        publisher.append(
                kafka.capacity(),
                node,
                new Capacity(
                        node,
                        1,
                        24 * GIB,
                        0,
                        0,
                        0,
                        List.of(new NumaCapacity(0, 9 * GIB, 16, 1), new NumaCapacity(1, 9 * GIB, 16, 8))),
                null);
        Path manifest = Files.writeString(
                folder.resolve("pod.yaml"),
                "kind: Pod\nspec:\n  containers:\n    - resources: {limits: {cpu: 4, memory: 16Gi}}\n");
        assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), Fixtures.flags(kafka, "fit", "-f", manifest.toString()))
                        .out())
                .containsPattern(node + " +yes +2 +\\[1\\]\\* \\[0, 1\\]");
        Ran bound = Fixtures.spillwayAs(
                plane.adminKubeconfig(), Fixtures.flags(kafka, "fit", "-f", manifest.toString(), "--numa-bound"));
        assertThat(bound.exitCode()).isOne();
        assertThat(bound.out()).contains("NUMA_SPREAD");
    }

    /** As a release with another schema writes it: the fingerprint differs. */
    private <T> void publishFromANewerRelease(Topic<T> topic, T value, Map<String, String> headers) throws Exception {
        byte[] bytes = topic.codec().encode(value);
        bytes[2] ^= 1;
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic.name(), node.getBytes(UTF_8), bytes);
        headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        try (KafkaProducer<byte[], byte[]> raw = FleetLoad.producer(kafka)) {
            raw.send(record).get();
        }
    }

    @Test
    void afterARollbackTheNewerReleasesOutcomesStillCountAndItsDecisionsAreAnswered() throws Exception {
        policy = "budgets: {cluster: {evictions: 1, per: 10m}}";
        publishFromANewerRelease(
                kafka.outcomes(),
                new Outcome(
                        "old",
                        "old",
                        node,
                        0,
                        Result.EVICTED,
                        false,
                        null,
                        null,
                        true,
                        false,
                        0,
                        null,
                        "",
                        null,
                        null,
                        null),
                Map.of());
        Decision newer = onOwnNode(0);
        publishFromANewerRelease(kafka.decisions(), newer, DecisionHeaders.of(newer));
        publish(onOwnNode(1));
        start();

        assertThat(awaitEnds(2))
                .extracting(Outcome::decisionId, Outcome::result)
                .containsExactly(tuple("d0", Result.UNREADABLE), tuple("d1", Result.BUDGET_EXCEEDED));
        assertThat(terminating()).isEmpty();
    }
}
