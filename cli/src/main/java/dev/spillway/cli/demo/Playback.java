package dev.spillway.cli.demo;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.ActuatorPipeline;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.cli.history.Elapsed;
import dev.spillway.collector.CollectorPipeline;
import dev.spillway.collector.sampling.CpuManager;
import dev.spillway.collector.sampling.Outgoing;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Trace;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.kafka.TopicReader;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.RankerPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import reactor.core.scheduler.Scheduler;

/** Plays a recording through the real collector, ranker and actuator. Each frame waits for all that it leads to, so none is dropped. */
public final class Playback {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Hears what passes through the broker, in order. */
    public interface Audience {
        void sample(Sample sample, long elapsedMillis);

        void decision(Decision decision, long elapsedMillis);

        void outcome(Logged<Outcome> outcome);

        /** True to play the frames at the pace at which they were recorded. */
        default boolean wantsRealTime() {
            return false;
        }

        /** True to stop before the next frame. */
        default boolean hasSeenEnough() {
            return false;
        }
    }

    private Playback() {}

    public static void play(Kafka kafka, Trace trace, PolicySet policy, Audience audience) throws InterruptedException {
        Semaphore judged = new Semaphore(0);
        Telemetry telemetry = new Telemetry("demo");
        try (Resources resources = new Resources()) {
            resources.add(RankerPipeline.start(kafka, () -> policy, telemetry, sample -> judged.release()));
            resources.add(
                    ActuatorPipeline.start(kafka, new MemoryCluster(trace.pods()), () -> policy, true, telemetry));
            Scheduler thread = Threads.blocking("sampling", 1);
            resources.add(thread::dispose);
            CollectorPipeline collector = new CollectorPipeline(
                    new Sampler(trace.node(), trace.source(Map.of()), null, policy),
                    CpuManager.NONE,
                    new Outgoing(true),
                    CollectorPipeline.Outboxes.on(
                            kafka, resources.add(new Publisher(kafka, CollectorPipeline.DELIVERY_DEADLINE)), Map.of()),
                    thread,
                    telemetry);
            TopicReader<Decision> decisions = resources.add(new TopicReader<>(kafka, kafka.decisions(), bad -> {}));
            TopicReader<Outcome> outcomes = resources.add(new TopicReader<>(kafka, kafka.outcomes(), bad -> {}));
            outcomes.seek(Map.of(0, 0L));
            Elapsed elapsed = new Elapsed();
            long nextOffset = 0;
            long startNanos = System.nanoTime();
            for (Path frame : trace.frames()) {
                Logged<Sample> sample = requireNonNull(collector
                        .read(frame)
                        .flatMap(read -> collector.publish(read, false))
                        .delayUntil(collector::publishCapacityIfDue)
                        .block());
                long elapsedMillis = elapsed.millisAt(sample);
                if (!judged.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                    throw new IllegalStateException("the ranker stopped answering: " + telemetry.notReady());
                }
                audience.sample(sample.value(), elapsedMillis);
                List<Decision> fresh = new ArrayList<>();
                long endOffset = decisions.endOffset(0);
                decisions.read(0, nextOffset, endOffset, record -> fresh.add(record.value()));
                nextOffset = endOffset;
                fresh.stream()
                        .filter(decision -> decision.kind() != Kind.POLICY)
                        .forEach(decision -> audience.decision(decision, elapsedMillis));
                awaitOutcomes(outcomes, fresh, audience);
                if (audience.hasSeenEnough()) {
                    return;
                }
                if (audience.wantsRealTime()) {
                    TimeUnit.NANOSECONDS.sleep(
                            startNanos + TimeUnit.MILLISECONDS.toNanos(elapsedMillis) - System.nanoTime());
                }
            }
        }
    }

    private static void awaitOutcomes(TopicReader<Outcome> outcomes, List<Decision> decisions, Audience audience) {
        Set<String> open = decisions.stream()
                .filter(decision -> decision.kind().asksForAction())
                .map(Decision::id)
                .collect(Collectors.toCollection(HashSet::new));
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        while (!open.isEmpty()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new IllegalStateException("the actuator stopped answering");
            }
            outcomes.poll(outcome -> {
                if (!outcome.value().result().isIntent()) {
                    audience.outcome(outcome);
                }
                if (outcome.value().last()) {
                    open.remove(outcome.value().decisionId());
                }
            });
        }
    }
}
