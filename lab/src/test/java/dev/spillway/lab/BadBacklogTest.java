package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Publisher;
import dev.spillway.testkit.ModelNode;
import dev.spillway.wire.Codec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadBacklogTest {
    private static final int RECORDS_OF_A_KIND = 100;

    @TempDir
    Path folder;

    /** They compress to almost nothing, so one fetch brings several heaps' worth. */
    @Test
    void aBacklogOfHugeBadRecordsIsSkippedInASmallHeapAndAgainOnRecovery() throws Exception {
        Kafka kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        try (KafkaProducer<byte[], byte[]> raw = FleetLoad.producer(kafka)) {
            for (byte[] value : List.of(new byte[Codec.MAX_RECORD_BYTES], new byte[Codec.MAX_RECORD_BYTES + 1])) {
                for (int i = 0; i < RECORDS_OF_A_KIND; i++) {
                    raw.send(new ProducerRecord<>(kafka.samples().name(), value))
                            .get();
                }
            }
        }
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            publisher.append(kafka.samples(), "node", new ModelNode("node", 2, 64 * GIB).sample(true), null);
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
