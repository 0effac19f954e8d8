package dev.spillway.lab.rig;

import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.wire.Codec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Publishes a fleet's samples as they come, as its collectors would. */
public final class FleetLoad implements AutoCloseable {
    private static final int SLICES_PER_SECOND = 50;

    private final Kafka kafka;
    private final List<BusyNode> nodes;
    private final BatchSender sender;
    private final Resources resources = new Resources();
    private final Queue<Runnable> changes = new ConcurrentLinkedQueue<>();

    public FleetLoad(Kafka kafka, List<BusyNode> nodes) {
        this.kafka = kafka;
        this.nodes = nodes;
        sender = resources.add(new BatchSender(kafka));
    }

    public static KafkaProducer<byte[], byte[]> producer(Kafka kafka) {
        Map<String, Object> settings = kafka.settings();
        settings.putAll(Map.of(
                "compression.type",
                "zstd",
                "compression.zstd.level",
                1,
                "linger.ms",
                0,
                "batch.size",
                0,
                "max.request.size",
                16 << 20,
                "delivery.timeout.ms",
                5_000,
                "request.timeout.ms",
                5_000,
                "max.block.ms",
                5_000));
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Sends each node's sample once a second, spread over the second, until closed. {@code onRead} gets each with the time at which its reading began. */
    public FleetLoad start(BiConsumer<Sample, Instant> onRead) {
        AtomicLong slice = new AtomicLong();
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
        Future<?> running = clock.scheduleAtFixedRate(
                () -> {
                    for (Runnable change = changes.poll(); change != null; change = changes.poll()) {
                        change.run();
                    }
                    for (int i = (int) (slice.getAndIncrement() % SLICES_PER_SECOND);
                            i < nodes.size();
                            i += SLICES_PER_SECOND) {
                        Instant readAt = Instant.now();
                        Sample sample = nodes.get(i).next();
                        onRead.accept(sample, readAt);
                        send(nodes.get(i), nodes.get(i).batchFor(sample));
                    }
                    sender.flush();
                },
                0,
                1000 / SLICES_PER_SECOND,
                TimeUnit.MILLISECONDS);
        resources.add(() -> {
            running.cancel(false);
            clock.shutdown();
            clock.awaitTermination(10, TimeUnit.SECONDS);
        });
        return this;
    }

    /** Changes a model between two samples. */
    public void change(Runnable change) {
        changes.add(change);
    }

    private void send(BusyNode node, List<Sample> batch) {
        Codec<Sample> codec = kafka.samples().codec();
        if (!batch.isEmpty()) {
            sender.send(node.model().name(), batch.stream().map(codec::encode).toList(), null, (stored, failure) -> {
                if (failure == null) {
                    node.outgoing().delivered(stored.partition());
                } else {
                    node.outgoing().lost();
                }
            });
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
