package dev.spillway.lab.bench;

import static java.util.Objects.requireNonNull;

import dev.spillway.collector.CollectorPipeline;
import dev.spillway.lab.rig.BatchSender;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;

/** What one node's samples take in the broker's log, written by the real publisher. */
final class Traffic {
    /** Six whole sections of a calm node. */
    private static final int SECONDS = 1_800;

    private Traffic() {}

    static void measure(Scorecard scorecard, BrokerProcess broker) throws ExecutionException, InterruptedException {
        for (boolean pressed : List.of(false, true)) {
            double now = bytesPerSecond(broker.topics("traffic-" + pressed + ".", 1), pressed);
            scorecard.row(
                    now <= (pressed ? 4_000 : 278),
                    pressed ? "The same node under pressure" : "A calm node of 110 pods, on the broker's disk",
                    Math.round(now) + " B/s",
                    "");
        }
    }

    private static double bytesPerSecond(Kafka kafka, boolean pressed) throws ExecutionException, InterruptedException {
        BusyNode node = new BusyNode("ip-10-12-34-56.region-1.internal", 110, pressed);
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20), CollectorPipeline.LINGER);
                Admin admin = kafka.admin()) {
            for (int second = 0; second < SECONDS; second++) {
                Sample sample = node.next();
                List<Sample> batch = node.batchFor(sample);
                if (!batch.isEmpty()) {
                    node.outgoing()
                            .delivered(requireNonNull(publisher
                                            .sendAll(
                                                    kafka.samples(),
                                                    sample.node(),
                                                    batch,
                                                    BatchSender.keyOf(sample.node())
                                                            .headers())
                                            .block())
                                    .partition());
                }
            }
            TopicPartition partition = new TopicPartition(kafka.samples().name(), 0);
            return admin.describeLogDirs(List.of(1)).allDescriptions().get().values().stream()
                            .flatMap(folders -> folders.values().stream())
                            .mapToDouble(folder -> (double)
                                    requireNonNull(folder.replicaInfos().get(partition))
                                            .size())
                            .sum()
                    / SECONDS;
        }
    }
}
