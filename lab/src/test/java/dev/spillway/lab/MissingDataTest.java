package dev.spillway.lab;

import static dev.spillway.lab.Fixtures.flags;
import static dev.spillway.lab.Fixtures.spillway;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Limits;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Recording;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionPacker;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say when samples have expired or were lost. */
class MissingDataTest {
    private static final List<Sample> SAMPLES = new ArrayList<>();

    private static History recording;

    @TempDir
    Path folder;

    @BeforeAll
    static void read() throws IOException {
        recording = new TraceHistory(Trace.open(Recording.ARCHIVE), PolicyFiles.load("default"), Map.of());
        recording.samples(Span.ALL, sample -> SAMPLES.add(sample.value()));
    }

    @AfterAll
    static void close() throws IOException {
        recording.close();
    }

    /** Publishes the recording as a collector would, but for the sample of that index. */
    private static Kafka publishedWithout(int lost) throws IOException {
        Kafka kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        SectionPacker packer = new SectionPacker();
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            for (int i = 0; i < SAMPLES.size(); i++) {
                Sample packed = packer.pack(SAMPLES.get(i), false);
                if (i != lost) {
                    publisher.append(kafka.samples(), packed.node(), packed, null);
                }
            }
        }
        return kafka;
    }

    @Test
    void anExportAfterARetentionCutHasAllThatIsLeftAndOpens() throws Exception {
        Kafka kafka = publishedWithout(-1);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
            admin.deleteRecords(Map.of(new TopicPartition(kafka.samples().name(), 0), RecordsToDelete.beforeOffset(10)))
                    .all()
                    .get();
        }
        String bundle = folder.resolve("cut.zip").toString();

        Ran export = spillway(flags(kafka, "export", "--out=" + bundle));

        assertThat(export.out()).contains((SAMPLES.size() - 10) + " samples");
        assertThat(export.err()).contains("samples are complete only from");
        assertThat(spillway("audit", "--bundle", bundle).exitCode()).isZero();
        Ran diff = spillway("replay", bundle, "--diff", "--policy=default", "--exit-code");
        assertThat(diff.err()).contains("Left out: all before", "Nothing was compared");
        assertThat(diff.exitCode()).isOne();
        assertThat(spillway(flags(kafka, "explain", "--node=guest", "--at=now")).out())
                .contains("have expired");
    }

    @Test
    void explainSaysThatASampleWasLostFromKafkaAndFromItsExport() throws IOException {
        Kafka kafka = publishedWithout(30);
        String bundle = folder.resolve("lost.zip").toString();
        spillway(flags(kafka, "export", "--compact", "--out=" + bundle));

        assertThat(List.of(
                        spillway(flags(kafka, "explain", "--node=guest", "--at=now")),
                        spillway("explain", "--node=guest", "--at=now", "--bundle", bundle)))
                .allSatisfy(ran -> assertThat(ran.out()).contains("A sample was lost", "Samples are missing"));
        assertThat(spillway(flags(publishedWithout(-1), "explain", "--node=guest", "--at=now"))
                        .out())
                .contains(SAMPLES.size() + " samples")
                .doesNotContain("lost", "missing");
    }

    @Test
    void anEvictionWhoseSamplesAreGoneIsLeftOutAndNotCalledDropped() throws IOException {
        Path bundle = folder.resolve("early.zip");
        BundleWriter.write(
                new AlteredHistory(
                        recording,
                        record -> record.value() instanceof Sample && record.offset() > 5 ? null : record.value()),
                Span.ALL,
                bundle);

        Ran diff = spillway("replay", bundle.toString(), "--diff", "--policy=default", "-o=json");

        assertThat(diff.out()).isEmpty();
        assertThat(diff.err())
                .contains("Left out: " + (recording.decisionList(Span.ALL).size() - 1) + " recorded decisions");
    }

    @Test
    void aDiffSaysWhenTheRecordedNodeCouldNotHaveAppliedARemedy() throws IOException {
        Path bundle = folder.resolve("off.zip");
        BundleWriter.write(
                new AlteredHistory(
                        recording,
                        record -> record.value() instanceof Sample sample && sample.pods() != null
                                ? Records.edited(
                                        sample,
                                        Sample.class,
                                        json -> json.putObject("remedies")
                                                .put("hold", "CGROUP_V1")
                                                .put("move", "CGROUP_V1"))
                                : record.value()),
                Span.ALL,
                bundle);

        assertThat(spillway("replay", bundle.toString(), "--diff", "--policy=gentle")
                        .err())
                .contains(
                        "could not have applied a hold (it needs cgroup v2): guest.", "could not have applied a move");
    }

    @Test
    void explainAnswersAmongMoreDecisionsThanReplayWouldHold() throws IOException {
        Decision eviction = recording.decisionList(Span.ALL).stream()
                .filter(decision -> decision.kind() == Kind.EVICT)
                .findFirst()
                .orElseThrow();
        Decision filler = Records.edited(
                Records.evict("", "guest", eviction.origin().timeMillis()),
                Decision.class,
                json -> json.put("kind", "WARN"));
        Kafka kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        try (KafkaProducer<byte[], byte[]> raw = FleetLoad.producer(kafka)) {
            Stream.concat(
                            Stream.of(eviction),
                            IntStream.range(0, Limits.MAX_HELD_DECISIONS + 2_000)
                                    .mapToObj(i ->
                                            Records.edited(filler, Decision.class, json -> json.put("id", "w" + i))))
                    .forEach(decision -> raw.send(new ProducerRecord<>(
                            kafka.decisions().name(), kafka.decisions().codec().encode(decision))));
        }

        assertThat(spillway(flags(kafka, "explain", "lab/leaker")).out()).contains("EVICT " + eviction.id());
    }
}
