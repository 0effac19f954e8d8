package dev.spillway.lab.bench;

import static java.util.Objects.requireNonNull;

import dev.spillway.collector.CollectorPipeline;
import dev.spillway.lab.rig.BatchSender;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Released;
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
            double now = bytesPerSecond(broker.topics("now-" + pressed + ".", 1), pressed, false);
            scorecard.row(
                    now <= (pressed ? 4_000 : 300),
                    pressed ? "The same node under pressure" : "A calm node of 110 pods, on the broker's disk",
                    Math.round(now) + " B/s",
                    Released.COMMIT + " "
                            + Math.round(bytesPerSecond(broker.topics("then-" + pressed + ".", 1), pressed, true))
                            + " B/s");
        }
    }

    private static double bytesPerSecond(Kafka kafka, boolean pressed, boolean asReleased)
            throws ExecutionException, InterruptedException {
        BusyNode node = new BusyNode("ip-10-12-34-56.region-1.internal", 110, pressed);
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20), CollectorPipeline.LINGER);
                BatchSender oldSender = new BatchSender(kafka);
                Admin admin = kafka.admin()) {
            for (int second = 0; second < SECONDS; second++) {
                Sample sample = node.next();
                List<Sample> batch = asReleased ? List.of() : node.batchFor(sample);
                if (asReleased) {
                    oldSender.send(
                            sample.node(),
                            List.of(kafka.samples().codec().encodeAsFirstReleased(sample)),
                            null,
                            (stored, failure) -> {});
                } else if (!batch.isEmpty()) {
                    node.outgoing()
                            .delivered(requireNonNull(publisher
                                            .sendAll(kafka.samples(), sample.node(), batch)
                                            .block())
                                    .partition());
                }
            }
            oldSender.flush();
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
