package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.ActuatorPipeline;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.cli.audit.AuditFollower;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.DecisionHeaders;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.kafka.Topic;
import dev.spillway.platform.kafka.TopicReader;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.RankerPipeline;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Records;
import dev.spillway.wire.Codec;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold on any real broker. Subclasses say which. */
abstract class KafkaContract {
    private final List<ModelNode> nodes = IntStream.range(0, 4)
            .mapToObj(i -> new ModelNode("node-" + i, 2, 64 * GIB))
            .toList();
    private final AtomicReference<PolicySet> policy = new AtomicReference<>(PolicyFiles.load("default"));
    private final Map<Integer, Long> judgedOffsets = new ConcurrentHashMap<>();

    @TempDir
    Path folder;

    abstract String bootstrapServers() throws IOException;

    /** Stops the broker, where this test owns it. */
    abstract void stopBroker();

    private Resources ranker(Kafka kafka, Telemetry telemetry) {
        return RankerPipeline.start(
                kafka,
                policy::get,
                telemetry,
                sample -> judgedOffsets.merge(sample.partition(), sample.offset(), Math::max));
    }

    private void play(Kafka kafka, Publisher publisher, int seconds) {
        Map<Integer, Long> sent = new HashMap<>();
        for (int second = 0; second < seconds; second++) {
            for (ModelNode node : nodes) {
                node.advance(1000);
                Logged<Sample> stored = publisher.append(kafka.samples(), node.name(), node.sample(true), null);
                sent.put(stored.partition(), stored.offset());
            }
        }
        Tools.await("the ranker", () -> judgedOffsets.equals(sent));
    }

    @Test
    void aRestartAndAPolicyChangeVerifyFromABundleAndAnyAlterationIsLocated() throws IOException {
        Kafka kafka = Fixtures.kafka(bootstrapServers(), 3);
        List<Pod> pods = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            pods.add(Pods.named("apps", "leaker-" + i, "node-" + i).build());
            nodes.get(i)
                    .pod("leaker-" + i, "leaker-" + i)
                    .boundTo(0)
                    .holds(0, List.of(52L, 45L, 28L).get(i) * GIB)
                    .grows(GIB);
        }
        Path bundle = folder.resolve("incident.zip");
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20));
                Resources actuator = ActuatorPipeline.start(
                        kafka, new MemoryCluster(pods), policy::get, false, new Telemetry("test"))) {
            try (Resources first = ranker(kafka, new Telemetry("test"))) {
                play(kafka, publisher, 18);
            }
            try (Resources second = ranker(kafka, new Telemetry("test"))) {
                play(kafka, publisher, 8);
                policy.set(PolicyFiles.parse("reserve: 6%", "new"));
                nodes.get(0).oomKill();
                nodes.get(3).oomKill();
                nodes.subList(0, 2).forEach(node -> node.pods().clear());
                play(kafka, publisher, 20);
            }
            Fixtures.awaitEveryOutcome(kafka);
        }
        assertThat(Fixtures.spillway(Fixtures.flags(kafka, "replay", "--verify"))
                        .out())
                .startsWith("MATCH")
                .contains("184 samples.");
        assertThat(Fixtures.spillway(Fixtures.flags(kafka, "export", "--out=" + bundle))
                        .exitCode())
                .isZero();
        stopBroker();
        new BundleChecks(bundle, folder).all();
    }

    /** The wait for the ranker is far shorter than the 5 minutes for which a client keeps a topic's layout by default. */
    @Test
    void nodesThatMoveToAddedPartitionsAreJudgedThereAndReplayExactly() throws Exception {
        Kafka kafka = Fixtures.kafka(bootstrapServers(), 1);
        nodes.forEach(node -> node.pod("leaker", "leaker-" + node.name())
                .boundTo(0)
                .holds(0, 36 * GIB)
                .grows(GIB));
        try (Resources ranker = ranker(kafka, new Telemetry("test"));
                Admin admin = kafka.admin()) {
            try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
                play(kafka, publisher, 10);
            }
            admin.createPartitions(Map.of(kafka.samples().name(), NewPartitions.increaseTo(8)))
                    .all()
                    .get();
            Tools.await("the partitions", () -> {
                try (TopicReader<Sample> reader = new TopicReader<>(kafka, kafka.samples(), bad -> {})) {
                    return reader.partitions().size() == 8;
                }
            });
            judgedOffsets.clear();
            try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
                play(kafka, publisher, 30);
            }
        }

        List<Decision> decisions = new KafkaHistory(kafka).decisionList(Span.ALL);
        assertThat(decisions)
                .anyMatch(decision ->
                        decision.kind() == Kind.EVICT && decision.origin().partition() > 0);
        assertThat(Fixtures.spillway(Fixtures.flags(kafka, "replay", "--verify"))
                        .out())
                .startsWith("MATCH");
        assertThat(headersOfDecisions(kafka))
                .containsExactlyInAnyOrderElementsOf(
                        decisions.stream().map(DecisionHeaders::of).toList());
    }

    /** Read as samples, they are all unreadable, which shows what a reader without their schema would know. */
    private static List<Map<String, String>> headersOfDecisions(Kafka kafka) {
        List<Map<String, String>> headers = new ArrayList<>();
        try (TopicReader<Sample> reader = new TopicReader<>(
                kafka,
                new Topic<>(kafka.decisions().name(), kafka.samples().codec()),
                bad -> headers.add(bad.headers()))) {
            reader.readSince(0, sample -> {});
        }
        return headers;
    }

    @Test
    void aBadRecordIsCountedAndNeverStopsItsPartition() throws Exception {
        Kafka kafka = Fixtures.kafka(bootstrapServers(), 1);
        Telemetry telemetry = new Telemetry("test");
        try (KafkaProducer<byte[], byte[]> raw = FleetLoad.producer(kafka);
                Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20));
                Resources ranker = ranker(kafka, telemetry)) {
            for (byte[] value :
                    Arrays.asList("junk junk".getBytes(UTF_8), null, new byte[Codec.MAX_RECORD_BYTES + 1])) {
                raw.send(new ProducerRecord<>(kafka.samples().name(), value)).get();
            }
            play(kafka, publisher, 1);
        }
        assertThat(telemetry.scrape())
                .contains(
                        "spillway_bad_records_total{topic=\"" + kafka.samples().name() + "\"} 3.0");
    }

    @Test
    void topicsAreCreatedOnceAndOneThatWouldBreakAGuaranteeIsNamed() throws Exception {
        Kafka kafka = new Kafka(Map.of("bootstrap.servers", bootstrapServers()), Fixtures.unique("own") + ".", null);
        try (Admin admin = kafka.admin()) {
            admin.createTopics(List.of(new NewTopic(kafka.outcomes().name(), 2, (short) 1)))
                    .all()
                    .get();
            Tools.await(
                    "the topic",
                    () -> admin.listTopics()
                            .names()
                            .get()
                            .contains(kafka.outcomes().name()));
        }
        Ran ran = Fixtures.spillway(Fixtures.flags(kafka, "topics"));
        assertThat(ran.exitCode()).isOne();
        assertThat(ran.out())
                .containsPattern("samples +created")
                .contains("has 2 partitions but needs one", "set it to LogAppendTime");
    }

    @Test
    void followPrintsADecisionOnceItsOutcomeArrives() throws IOException {
        Kafka kafka = Fixtures.kafka(bootstrapServers(), 1);
        List<AuditRow> rows = new CopyOnWriteArrayList<>();
        try (PeriodicTask follower = new PeriodicTask(
                        "follow", Duration.ofMinutes(1), () -> new AuditFollower().follow(kafka, Span.ALL, rows::add));
                Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            publisher.append(kafka.decisions(), "n", Records.evict("d", "n", System.currentTimeMillis()), null);
            publisher.append(
                    kafka.outcomes(),
                    "n",
                    new Outcome(
                            "d",
                            "d",
                            "n",
                            0,
                            Result.PAUSED,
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
                    null);
            Tools.await("the row", () -> !rows.isEmpty());
        }
        assertThat(rows.get(0).outcomes())
                .extracting(outcome -> outcome.value().result())
                .containsExactly(Result.PAUSED);
    }
}
