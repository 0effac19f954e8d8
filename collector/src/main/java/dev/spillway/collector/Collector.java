package dev.spillway.collector;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Publisher;
import dev.spillway.platform.Telemetry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes one node's samples and capacity. A sample that cannot be delivered in five seconds is dropped: the next one is worth more. */
public final class Collector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Collector.class);
    private static final Duration DELIVERY_DEADLINE = Duration.ofSeconds(5);
    private static final long CAPACITY_PERIOD_MILLIS = 30_000;

    private final Kafka kafka;
    private final Sampler sampler;
    private final @Nullable Path cpuManagerState;
    private final Telemetry telemetry;
    private final Publisher publisher;
    private final Counter published;
    private final Counter dropped;
    private final Timer readTime;
    private final Map<String, Counter> unreadable = new HashMap<>();
    private @Nullable Long lastCapacityUptimeMillis;
    private volatile long lastPublishedMillis;

    public Collector(Kafka kafka, Sampler sampler, @Nullable Path cpuManagerState, Telemetry telemetry) {
        this.kafka = kafka;
        this.sampler = sampler;
        this.cpuManagerState = cpuManagerState;
        this.telemetry = telemetry;
        publisher = new Publisher(kafka, DELIVERY_DEADLINE);
        published = telemetry.counter("collector.samples", "Samples, by what became of them.", "result", "published");
        dropped = telemetry.counter("collector.samples", "Samples, by what became of them.", "result", "dropped");
        readTime = telemetry.timer("collector.read", "Time to read one sample.");
        telemetry.gauge(
                "collector.last.published.timestamp.seconds",
                "When the broker last took a sample.",
                () -> lastPublishedMillis / 1e3);
        telemetry.gauge(
                "collector.pods.without.cgroup",
                "Running pods whose cgroup was not found.",
                sampler::podsWithoutCgroup);
        telemetry.readiness(sampler::mountProblem);
        telemetry.readiness(
                () -> lastPublishedMillis == 0 ? Optional.of("no sample is published yet") : Optional.empty());
    }

    /** Reads the files under that root and waits for the broker, so that at most one sample is ever in flight. */
    public Logged<Sample> tick(Path root) {
        KernelFiles files = new KernelFiles(root);
        long startNanos = System.nanoTime();
        Sample sample = sampler.next(files, System.currentTimeMillis());
        readTime.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
        files.unreadable()
                .forEach((file, times) ->
                        unreadable.computeIfAbsent(file, this::firstUnreadable).increment(times));
        Logged<Sample> stored;
        try {
            stored = publisher.append(kafka.samples(), sample.node(), sample, null);
        } catch (RuntimeException e) {
            dropped.increment();
            throw new KafkaException(
                    "samples are not reaching " + kafka.samples().name(), e);
        }
        published.increment();
        lastPublishedMillis = System.currentTimeMillis();
        if (lastCapacityUptimeMillis == null
                || Math.abs(sample.uptimeMillis() - lastCapacityUptimeMillis) >= CAPACITY_PERIOD_MILLIS) {
            sampler.capacity(cpuManagerState).ifPresent(capacity -> {
                lastCapacityUptimeMillis = sample.uptimeMillis();
                publisher.append(kafka.capacity(), capacity.node(), capacity, null);
            });
        }
        return stored;
    }

    private Counter firstUnreadable(String file) {
        LOG.info("{} could not be read, so its readings are unknown. Further failures are only counted.", file);
        return telemetry.counter(
                "collector.unreadable.files", "Optional kernel files that were missing or vanished.", "file", file);
    }

    @Override
    public void close() {
        publisher.close();
    }
}
