package dev.spillway.collector;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.sampling.CpuManager;
import dev.spillway.collector.sampling.Outgoing;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Frames;
import dev.spillway.model.Capacity;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.SampleInterval;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Outbox;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.TaskHealth;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The collector's flow. On each tick it reads the node, and publishes that sample to Kafka. No sample is sent twice or queued behind a
 * slow broker, since the next one is worth more than a late one. The fences do not depend on this flow; see {@code FenceLoop}.
 */
public final class CollectorPipeline {
    /** A sample that the broker has not taken by then is dropped. */
    public static final Duration DELIVERY_DEADLINE = Duration.ofSeconds(5);

    private static final long CAPACITY_PERIOD_MILLIS = 30_000;

    /** Long enough to hand the producer a batch, and all the delay that batching adds. */
    public static final Duration LINGER = Duration.ofMillis(3);

    /** Where the readings go. For a batch of samples, it gives the last. */
    public record Outboxes(
            String samplesTopic, Function<List<Sample>, Mono<Logged<Sample>>> samples, Outbox<Capacity> capacity) {
        public static Outboxes on(Kafka kafka, Publisher publisher, Map<String, String> sampleHeaders) {
            return new Outboxes(
                    kafka.samples().name(),
                    batch -> publisher.sendAll(kafka.samples(), batch.get(0).node(), batch, sampleHeaders),
                    capacity -> publisher.send(kafka.capacity(), capacity.node(), capacity, null));
        }
    }

    private final Sampler sampler;
    private final CpuManager cpuManager;
    private final Outgoing outgoing;
    private final Outboxes outboxes;
    private final Scheduler thread;
    private final CollectorMetrics metrics;
    private final TaskHealth health = new TaskHealth("sampling");
    private final AtomicLong lastSampleUptimeMillis = new AtomicLong(-1);
    private @Nullable Long lastCapacityUptimeMillis;

    /** All its reading and sending happen on {@code thread}. */
    public CollectorPipeline(
            Sampler sampler,
            CpuManager cpuManager,
            Outgoing outgoing,
            Outboxes outboxes,
            Scheduler thread,
            Telemetry telemetry) {
        this.sampler = sampler;
        this.cpuManager = cpuManager;
        this.outgoing = outgoing;
        this.outboxes = outboxes;
        this.thread = thread;
        metrics = new CollectorMetrics(sampler, telemetry);
        telemetry.readiness(health::problem);
    }

    /** The last sample of each batch that reached the broker, until {@code stop}. */
    public Flux<Logged<Sample>> flow(Duration interval, Frames frames, Mono<Void> stop) {
        // Overflow: one batch is in flight at most. Of the ticks that come meanwhile, only the latest is kept.
        // A hold that begins or ends is a tick too, though never so many that the ranker's window would overflow.
        return Flux.merge(Threads.ticks(interval), sampler.remedies().news().transform(CollectorPipeline::spaced))
                .onBackpressureLatest()
                .concatMap(
                        tick -> Mono.defer(() -> Mono.justOrEmpty(frames.next()))
                                .doFirst(metrics::ticked)
                                .flatMap(this::read)
                                .flatMap(sample -> publish(sample, frames.isLive()))
                                .doOnNext(sample -> frames.delivered())
                                .delayUntil(this::publishCapacityIfDue)
                                .transform(health::track),
                        0)
                .takeUntilOther(stop);
    }

    private static Flux<Long> spaced(Flux<Long> signals) {
        return signals.onBackpressureLatest()
                .concatMap(
                        signal -> Mono.just(signal)
                                .concatWith(Mono.delay(SampleInterval.SHORTEST, Threads.timers())
                                        .then(Mono.empty())),
                        0);
    }

    /** Reads the kernel's files under that root. */
    public Mono<Sample> read(Path root) {
        return Threads.call(thread, () -> {
            KernelFiles files = new KernelFiles(root);
            long startNanos = System.nanoTime();
            Sample sample = sampler.next(files, System.currentTimeMillis());
            metrics.read(sample, files, System.nanoTime() - startNanos);
            return sample;
        });
    }

    /** Gives the sample, whole, once the broker has it. It gives nothing for one that waits for the next batch. */
    public Mono<Logged<Sample>> publish(Sample sample, boolean mayWait) {
        // Uptime moves in steps of 10 ms, and the ranker takes a second sample of one step for a duplicate. So that one
        // delivers no hold.
        boolean repeatsUptime = lastSampleUptimeMillis.getAndSet(sample.uptimeMillis()) == sample.uptimeMillis();
        return Threads.call(thread, () -> outgoing.add(sample, sampler.isTroubled(), mayWait))
                .filter(batch -> !batch.isEmpty())
                .flatMap(batch -> send(() -> outboxes.samples().apply(batch))
                        .doOnNext(stored -> {
                            outgoing.delivered(stored.partition());
                            sampler.remedies().delivered(repeatsUptime ? List.of() : sample.holds());
                            metrics.published(batch.size());
                        })
                        .doOnError(error -> {
                            outgoing.lost();
                            metrics.dropped(batch.size());
                        }))
                .map(stored -> new Logged<>(stored.partition(), stored.offset(), stored.timeMillis(), sample))
                .onErrorMap(error -> new KafkaException("samples are not reaching " + outboxes.samplesTopic(), error));
    }

    public Mono<?> publishCapacityIfDue(Logged<Sample> sample) {
        long uptimeMillis = sample.value().uptimeMillis();
        if (lastCapacityUptimeMillis != null
                && Math.abs(uptimeMillis - lastCapacityUptimeMillis) < CAPACITY_PERIOD_MILLIS) {
            return Mono.empty();
        }
        return Threads.call(thread, () -> sampler.capacity(cpuManager))
                .flatMap(Mono::justOrEmpty)
                .doOnNext(capacity -> lastCapacityUptimeMillis = uptimeMillis)
                .flatMap(capacity -> send(() -> outboxes.capacity().send(capacity)));
    }

    /** The producer gives up at the deadline by itself, with a better reason. The timeout is for one that hangs. */
    private <T> Mono<Logged<T>> send(Supplier<Mono<Logged<T>>> sending) {
        return Threads.call(thread, sending::get)
                .flatMap(sent -> sent.timeout(
                        DELIVERY_DEADLINE.plusSeconds(1),
                        Mono.error(() -> new TimeoutException(
                                "Kafka did not answer in time, so it is down or this machine is overloaded")),
                        Threads.timers()));
    }
}
