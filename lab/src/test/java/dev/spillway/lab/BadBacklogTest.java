package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.testkit.ModelNode;
import dev.spillway.wire.Codec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadBacklogTest {
    private static final int RECORDS_OF_A_KIND = 100;

    @TempDir
    Path folder;

    @Test
    void aBacklogOfHugeGoodRecordsIsJudgedWholeInASmallHeap() throws Exception {
        Kafka kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        ModelNode node = new ModelNode("node", 1, 1L << 36);
        IntStream.range(0, 7).forEach(i -> node.pod("pod-" + i).labelled("bulk", "x".repeat(500_000)));
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            for (int i = 0; i < RECORDS_OF_A_KIND; i++) {
                node.advance(1000);
                publisher.append(kafka.samples(), "node", node.sample(true), null);
            }
        }

        try (ServiceProcess ranker = ServiceProcess.start(
                        "ranker", folder, Map.of(), List.of("-Xmx128m"), Fixtures.flags(kafka))
                .awaitReady()) {
            Tools.await("every sample", () -> ranker.metric("spillway_ranker_samples_total") == RECORDS_OF_A_KIND);
            assertThat(ranker.child().output()).doesNotContain("ERROR", "Rejoining");
        }
    }

    /** They compress to almost nothing, so one fetch brings several heaps' worth. */
    @Test
    void aBacklogOfHugeBadRecordsIsSkippedInASmallHeapAndAgainOnRecovery() throws Exception {
        Kafka kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        Sample sample = new BusyNode("node", 1000, false).model().sample(true);
        try (KafkaProducer<byte[], byte[]> raw = FleetLoad.producer(kafka)) {
            byte[] goodAtFirst = Arrays.copyOf(kafka.samples().codec().encode(sample), Codec.MAX_RECORD_BYTES);
            for (byte[] value : List.of(goodAtFirst, new byte[Codec.MAX_RECORD_BYTES + 1])) {
                for (int i = 0; i < RECORDS_OF_A_KIND; i++) {
                    raw.send(new ProducerRecord<>(kafka.samples().name(), value))
                            .get();
                }
            }
        }
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            publisher.append(kafka.samples(), "node", sample, null);
        }
        try (ServiceProcess ranker = ServiceProcess.start(
                        "ranker", folder, Map.of(), List.of("-Xmx128m"), Fixtures.flags(kafka))
                .awaitReady()) {
            Tools.await("the sample behind them", () -> ranker.metric("spillway_ranker_samples_total") == 1);
            assertThat(ranker.metric("spillway_bad_records_total")).isEqualTo(2 * RECORDS_OF_A_KIND);
            assertThat(ranker.child().output()).contains("partition 0 at offset " + (2 * RECORDS_OF_A_KIND - 1));
        }
    }
}
