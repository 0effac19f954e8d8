package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BatchSender;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.wire.Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** Some seconds of one fleet, a tenth of it running out, as its collectors send them. */
final class Backlog {
    private static final int SLICES_PER_SECOND = 50;

    private record Batch(String node, List<byte[]> records) {}

    private final List<List<Batch>> seconds = new ArrayList<>();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private final Callback onAnswer = (stored, error) -> failure.compareAndSet(null, error);
    private long records;

    /** Writes it to the topic as fast as it can, dated up to now. */
    Backlog(int nodes, int length, Kafka kafka) throws ExecutionException, InterruptedException {
        List<BusyNode> fleet = BusyNode.fleet(nodes, 110, false);
        Codec<Sample> codec = kafka.samples().codec();
        long startMillis = System.currentTimeMillis() - length * 1000L;
        timestamps(kafka, "CreateTime");
        try (BatchSender sender = new BatchSender(kafka)) {
            for (int second = 0; second < length; second++) {
                List<Batch> batches = new ArrayList<>();
                List<Sample> samples =
                        fleet.parallelStream().map(BusyNode::next).toList();
                for (int i = 0; i < nodes; i++) {
                    BusyNode node = fleet.get(i);
                    Sample sample = samples.get(i);
                    List<Sample> due =
                            second == length - 1 ? node.outgoing().add(sample, false, false) : node.batchFor(sample);
                    if (!due.isEmpty()) {
                        node.outgoing().delivered(0);
                        batches.add(new Batch(
                                sample.node(), due.stream().map(codec::encode).toList()));
                        sender.send(
                                sample.node(),
                                batches.get(batches.size() - 1).records(),
                                startMillis + second * 1000L,
                                onAnswer);
                    }
                    records++;
                }
                seconds.add(batches);
            }
        }
        requireDelivered();
        timestamps(kafka, "LogAppendTime");
    }

    long records() {
        return records;
    }

    int lengthSeconds() {
        return seconds.size();
    }

    /** Sends those seconds at their own pace. */
    void play(BatchSender sender, int fromSecond, int toSecond) throws InterruptedException {
        long startNanos = System.nanoTime();
        for (int slice = 0; slice < (toSecond - fromSecond) * SLICES_PER_SECOND; slice++) {
            List<Batch> batches = seconds.get(fromSecond + slice / SLICES_PER_SECOND);
            int part = slice % SLICES_PER_SECOND;
            batches.subList(batches.size() * part / SLICES_PER_SECOND, batches.size() * (part + 1) / SLICES_PER_SECOND)
                    .forEach(batch -> sender.send(batch.node(), batch.records(), null, onAnswer));
            sender.flush();
            TimeUnit.NANOSECONDS.sleep(
                    startNanos + (slice + 1) * (1_000_000_000L / SLICES_PER_SECOND) - System.nanoTime());
        }
        requireDelivered();
    }

    private void requireDelivered() {
        if (failure.get() != null) {
            throw new IllegalStateException("the load was not delivered", failure.get());
        }
    }

    /** The samples are written faster or slower than they would come, and must not look late for it. */
    private static void timestamps(Kafka kafka, String type) throws ExecutionException, InterruptedException {
        try (Admin admin = kafka.admin()) {
            admin.incrementalAlterConfigs(Map.of(
                            new ConfigResource(
                                    ConfigResource.Type.TOPIC, kafka.samples().name()),
                            List.of(new AlterConfigOp(
                                    new ConfigEntry("message.timestamp.type", type), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
        }
        Thread.sleep(1_000);
    }
}
