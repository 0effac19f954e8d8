package dev.spillway.ranker;

import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Assignment;
import dev.spillway.platform.kafka.Delivery;
import dev.spillway.platform.kafka.GroupInbox;
import dev.spillway.platform.kafka.Inbox;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Outbox;
import dev.spillway.platform.kafka.TopicWatch;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.partition.KafkaLog;
import dev.spillway.ranker.partition.PartitionJudge;
import dev.spillway.wire.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The ranker's flow. It reads each sample from Kafka, has the {@link Engine} judge it, and publishes the decisions that follow. It commits a
 * sample's offset only once Kafka has stored those decisions, so a crash loses none.
 */
public final class RankerPipeline {
    private static final Logger LOG = LoggerFactory.getLogger(RankerPipeline.class);
    private static final int MAX_LANES = 4;

    /** A backlog comes in runs of one partition, and another lane finds work only past the end of a run. The inbox bounds their bytes. */
    private static final int MAX_WAITING_SAMPLES = 16_384;

    static final int MAX_UNACKNOWLEDGED_SAMPLES = 512;

    private record Judged(
            Delivery<Sample> delivery, @Nullable Logged<Sample> sample, List<Decision> decisions) {}

    private final Inbox<Sample> samples;
    private final PartitionJudge.Log log;
    private final Outbox<Decision> decisions;
    private final Supplier<PolicySet> policy;
    private final RankerMetrics metrics;
    private final Map<Assignment, PartitionJudge> judges = new ConcurrentHashMap<>();
    private final Map<Integer, Scheduler> laneByPartition = new ConcurrentHashMap<>();

    RankerPipeline(
            Inbox<Sample> samples,
            PartitionJudge.Log log,
            Outbox<Decision> decisions,
            Supplier<PolicySet> policy,
            Telemetry telemetry) {
        this.samples = samples;
        this.log = log;
        this.decisions = decisions;
        this.policy = policy;
        metrics = new RankerMetrics(
                telemetry,
                () -> judges.values().stream()
                        .mapToInt(PartitionJudge::nodeCount)
                        .sum());
    }

    /** Runs a ranker on that broker until the result is closed. {@code onJudged} hears of each sample once its decisions are durable. */
    public static Resources start(
            Kafka kafka, Supplier<PolicySet> policy, Telemetry telemetry, Consumer<Logged<Sample>> onJudged) {
        Resources resources = new Resources();
        KafkaLog log = resources.add(new KafkaLog(kafka, telemetry));
        TopicWatch topics = resources.add(new TopicWatch(
                kafka, Set.of(kafka.samples().name(), kafka.decisions().name()), telemetry));
        Inbox<Sample> samples =
                resources.add(new GroupInbox<>(kafka, kafka.samples(), kafka.rankerGroup(), topics, telemetry));
        RankerPipeline pipeline = new RankerPipeline(samples, log, log, policy, telemetry);
        List<Scheduler> lanes = IntStream.range(
                        0, Math.min(MAX_LANES, Runtime.getRuntime().availableProcessors()))
                .mapToObj(lane -> Threads.blocking("judging-" + lane, 1))
                .toList();
        resources.add(new RunningFlow(lanes, stop -> pipeline.flow(lanes, stop).doOnNext(onJudged)));
        return resources;
    }

    /** The samples whose decisions are durable, each partition's in order. A lane is one thread, and a partition never changes lanes. */
    Flux<Logged<Sample>> flow(List<Scheduler> lanes, Mono<Void> stop) {
        return samples.receive()
                // Not groupBy, which would open a failed lane again for a later sample, and commit past the failure.
                .publish(fetched -> Flux.fromIterable(lanes)
                        .flatMap(lane -> fetched.onErrorComplete() // It is merged in below, once.
                                .filter(delivery ->
                                        laneOf(delivery.assignment(), lanes).equals(lane))
                                // Overflow: fetching stops. Samples wait in Kafka, and none is dropped.
                                .publishOn(lane, MAX_WAITING_SAMPLES / lanes.size())
                                .filter(Delivery::isCurrent)
                                .map(this::judge)
                                // Overflow: judging stops until the broker has taken the oldest decisions.
                                .flatMapSequential(this::publish, MAX_UNACKNOWLEDGED_SAMPLES / lanes.size())
                                .doOnNext(judged -> judged.delivery().acknowledge())
                                .mapNotNull(Judged::sample))
                        .mergeWith(fetched.thenMany(Flux.empty())))
                .retryWhen(samples.rejoin())
                .takeUntilOther(stop);
    }

    /** In turn, since the numbers of a replica's partitions may all be even. */
    private Scheduler laneOf(Assignment assignment, List<Scheduler> lanes) {
        return laneByPartition.computeIfAbsent(
                assignment.partition(), partition -> lanes.get(laneByPartition.size() % lanes.size()));
    }

    private Judged judge(Delivery<Sample> delivery) {
        Logged<Sample> sample = delivery.decode().orElse(null);
        if (sample == null) {
            return new Judged(delivery, null, List.of());
        }
        Engine.Step step = judgeOf(delivery.assignment(), sample).judge(sample, policy.get());
        metrics.judged(sample, step.restraints());
        return new Judged(delivery, sample, step.decisions());
    }

    /** A judge lasts as long as its assignment. The first sample of a new one recovers the state from the topics. */
    private PartitionJudge judgeOf(Assignment assignment, Logged<Sample> sample) {
        PartitionJudge judge = judges.get(assignment);
        if (judge == null || !judge.isBefore(sample)) {
            judge = new PartitionJudge(log, sample, policy.get());
            judges.put(assignment, judge);
            assignment.ended().doOnTerminate(() -> judges.remove(assignment)).subscribe();
        }
        return judge;
    }

    private Mono<Judged> publish(Judged judged) {
        return judged.decisions().isEmpty()
                ? Mono.just(judged)
                : Flux.fromIterable(judged.decisions()).flatMap(this::publish).then(Mono.just(judged));
    }

    /** A sample that only just fits can lead to a decision that does not. Retrying would stop the partition for good. */
    private Mono<Logged<Decision>> publish(Decision decision) {
        return Mono.defer(() -> decisions.send(decision)).onErrorResume(BadRecordException.class, error -> {
            LOG.warn(
                    "Skipped the sample in partition {} at offset {}: its decision is {}",
                    decision.origin().partition(),
                    decision.origin().offset(),
                    error.getMessage());
            metrics.unused(Restraint.Reason.IMPOSSIBLE_READING);
            return Mono.empty();
        });
    }
}
