package dev.spillway.collector;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Sample;
import dev.spillway.platform.service.Telemetry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The collector's metrics, and the probes that follow from them. */
final class CollectorMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(CollectorMetrics.class);
    private static final Duration STUCK_AFTER = Duration.ofMinutes(2);

    private final Telemetry telemetry;
    private final Counter published;
    private final Counter dropped;
    private final Timer readTime;
    private final HeadroomGauges headroom;
    private final Map<String, Counter> unreadable = new HashMap<>();
    private volatile @Nullable PodsLimit podsLimit;
    private volatile long lastPublishedMillis;
    private volatile long lastTickNanos = System.nanoTime();

    CollectorMetrics(Sampler sampler, Telemetry telemetry) {
        this.telemetry = telemetry;
        headroom = new HeadroomGauges(telemetry);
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
        telemetry.gauge(
                "collector.pods.limit.bytes",
                "The memory limit that all pods share; NaN without one.",
                () -> ofLimit(PodsLimit::limitBytes));
        telemetry.gauge(
                "collector.pods.limit.headroom.bytes",
                "What pods can still allocate under that limit.",
                () -> ofLimit(PodsLimit::headroomBytes));
        for (RemedyKind kind : RemedyKind.values()) {
            telemetry.gauge(
                    "collector.remedies",
                    "Pods that are held at their fence, or moved.",
                    () -> sampler.remedies().count(kind),
                    "kind",
                    kind.name());
            telemetry.gauge(
                    "collector.remedies.failing",
                    "Pods whose fence or move the node cannot write or undo. The log says why.",
                    () -> sampler.remedies().failing(kind),
                    "kind",
                    kind.name());
        }
        telemetry.readiness(sampler::mountProblem);
        telemetry.readiness(
                () -> lastPublishedMillis == 0 ? Optional.of("no sample is published yet") : Optional.empty());
        telemetry.liveness(() -> System.nanoTime() - lastTickNanos > STUCK_AFTER.toNanos()
                ? Optional.of("sampling is stuck")
                : Optional.empty());
    }

    private double ofLimit(ToLongFunction<PodsLimit> figure) {
        PodsLimit limit = podsLimit;
        return limit == null ? Double.NaN : (double) figure.applyAsLong(limit);
    }

    void ticked() {
        lastTickNanos = System.nanoTime();
    }

    void read(Sample sample, KernelFiles files, long nanos) {
        podsLimit = sample.podsLimit();
        headroom.show(sample);
        readTime.record(nanos, TimeUnit.NANOSECONDS);
        files.unreadable()
                .forEach((file, times) ->
                        unreadable.computeIfAbsent(file, this::firstUnreadable).increment(times));
    }

    void published(int samples) {
        published.increment(samples);
        lastPublishedMillis = System.currentTimeMillis();
    }

    void dropped(int samples) {
        dropped.increment(samples);
    }

    private Counter firstUnreadable(String file) {
        LOG.info("{} could not be read, so its readings are unknown. Further failures are only counted.", file);
        return telemetry.counter(
                "collector.unreadable.files", "Optional kernel files that were missing or vanished.", "file", file);
    }
}
