package dev.spillway.ranker;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Assignment;
import dev.spillway.platform.kafka.Delivery;
import dev.spillway.platform.kafka.Inbox;
import dev.spillway.platform.kafka.Outbox;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Story;
import dev.spillway.ranker.partition.PartitionJudge;
import dev.spillway.testkit.ModelNode;
import dev.spillway.wire.BadRecordException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The ranker's flow in virtual time, over a topic in which a leak leads to one eviction. */
class RankerPipelineTest implements Inbox<Sample>, PartitionJudge.Log {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private final VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
    private final Sinks.Empty<Void> stop = Sinks.empty();
    private final List<Logged<Sample>> topic = new ArrayList<>();
    private final List<Decision> decisions = new ArrayList<>();
    private final List<Long> decoded = new ArrayList<>();
    private final List<Throwable> failures = new ArrayList<>();
    private final ModelNode node = new ModelNode("n", 2, 64 * GIB);
    private Assignment assignment = new Assignment(0);
    private Supplier<Flux<Delivery<Sample>>> session = () -> Flux.concat(from(committed()), Flux.never());
    private Mono<?> broker = Mono.empty();
    private List<Scheduler> lanes = List.of(time);
    private Runnable onDiscard = () -> {};
    private long committed;

    /** Its seventh sample shows it past its fence. */
    @BeforeEach
    void leak() {
        Story.leakAtTheReserve(node);
        append(9);
    }

    @AfterEach
    void restoreRealTime() {
        VirtualTimeScheduler.reset();
    }

    private long committed() {
        return committed;
    }

    private void append(int samples) {
        for (int i = 0; i < samples; i++) {
            node.advance(1000);
            topic.add(new Logged<>(0, topic.size(), node.uptimeMillis(), node.sample(true)));
        }
    }

    private Flux<Delivery<Sample>> from(long offset) {
        Assignment fetchedUnder = assignment;
        return Flux.fromIterable(topic)
                .skip(offset)
                .map(sample -> new Delivery<>(
                        fetchedUnder,
                        onBad -> {
                            decoded.add(sample.offset());
                            return Optional.of(sample);
                        },
                        () -> committed = sample.offset() + 1));
    }

    @Override
    public Flux<Delivery<Sample>> receive() {
        return Flux.defer(() -> {
            assignment = new Assignment(0);
            return session.get().doFinally(signal -> assignment.end());
        });
    }

    @Override
    public void failed(Throwable error) {
        failures.add(error);
    }

    @Override
    public void decisionsSince(long timeMillis, Consumer<Decision> sink) {
        decisions.forEach(sink);
    }

    @Override
    public void samplesBefore(int partition, long timeMillis, long offset, Consumer<Logged<Sample>> sink) {
        topic.subList(0, (int) offset).forEach(sink);
    }

    @Override
    public void declare(Decision record) {
        decisions.add(record);
    }

    private StepVerifier.Step<Long> offsets() {
        Outbox<Decision> outbox = decision ->
                broker.thenReturn(new Logged<>(0, 0, 0, decision)).doOnNext(stored -> decisions.add(decision));
        RankerPipeline pipeline = new RankerPipeline(this, this, outbox, () -> POLICY, new Telemetry("test"));
        return StepVerifier.withVirtualTime(
                        () -> pipeline.flow(lanes, stop.asMono())
                                .doOnDiscard(Delivery.class, dropped -> onDiscard.run())
                                .map(Logged::offset),
                        () -> time,
                        Long.MAX_VALUE)
                .expectSubscription();
    }

    private List<Long> evictionOffsets() {
        return decisions.stream()
                .filter(decision -> decision.kind() == Kind.EVICT)
                .map(decision -> decision.origin().offset())
                .toList();
    }

    @Test
    void aSlowBrokerHoldsBackEveryLaterCommitAndThenTheJudging() {
        append(2_000);
        broker = Mono.delay(Duration.ofSeconds(5));
        offsets()
                .expectNextCount(6)
                .expectNoEvent(Duration.ofSeconds(4))
                .then(() -> assertThat(committed).isEqualTo(6))
                .then(() -> assertThat(decoded).hasSize(6 + RankerPipeline.MAX_UNACKNOWLEDGED_SAMPLES))
                .thenAwait(Duration.ofMinutes(1))
                .expectNextCount(topic.size() - 6)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(committed).isEqualTo(topic.size());
    }

    @Test
    void aPartitionThatWaitsForTheBrokerHoldsBackNoOtherLane() {
        lanes = List.of(time, Schedulers.immediate());
        broker = Mono.never();
        Logged<Sample> calm = new Logged<>(1, 0, 0, new ModelNode("calm", 2, 64 * GIB).sample(true));
        AtomicBoolean calmCommitted = new AtomicBoolean();
        session = () -> from(0).concatWithValues(
                        new Delivery<>(new Assignment(1), onBad -> Optional.of(calm), () -> calmCommitted.set(true)))
                .concatWith(Flux.never());
        offsets().expectNextCount(6 + 1).then(stop::tryEmitEmpty).verifyComplete();

        assertThat(committed).isEqualTo(6);
        assertThat(calmCommitted).isTrue();
    }

    @Test
    void aFailedFetchIsReportedOnceAndAsItself() {
        IOException lost = new IOException("lost");
        session = () -> failures.isEmpty()
                ? from(0).take(3).concatWith(Mono.delay(Duration.ofSeconds(1)).then(Mono.error(lost)))
                : from(committed).concatWith(Flux.never());
        offsets()
                .thenAwait(Duration.ofMinutes(1))
                .expectNext(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(failures).containsExactly(lost);
    }

    @Test
    void aFailedSendCommitsNothingAndIsMadeAgainAfterRejoining() {
        broker = Mono.error(new IOException("refused"));
        offsets()
                .expectNextCount(6)
                .then(() -> broker = Mono.empty())
                .expectNoEvent(Inbox.REJOIN_DELAY)
                .expectNext(6L, 7L, 8L)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(failures).singleElement().isInstanceOf(IOException.class);
        assertThat(evictionOffsets()).containsExactly(6L);
    }

    @Test
    void aSampleThatArrivesWhileItsLaneFailsIsNotCommitted() {
        append(2 * RankerPipeline.MAX_UNACKNOWLEDGED_SAMPLES);
        Sinks.Empty<Void> answer = Sinks.empty();
        Sinks.Empty<Void> laneFailing = Sinks.empty();
        broker = answer.asMono();
        onDiscard = laneFailing::tryEmitEmpty;
        int last = topic.size() - 1;
        session = () -> Flux.concat(from(0).take(last), laneFailing.asMono().thenMany(from(last)), Flux.never());
        offsets()
                .expectNextCount(6)
                .then(() -> answer.tryEmitError(new IOException("refused")))
                .then(() -> assertThat(laneFailing.tryEmitEmpty()).isEqualTo(Sinks.EmitResult.FAIL_TERMINATED))
                .then(() -> assertThat(assignment.isCurrent()).isFalse())
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(committed).isEqualTo(6);
    }

    @Test
    void aDecisionThatCanNeverBeWrittenDoesNotStopItsPartition() {
        broker = Mono.error(new BadRecordException("too large"));
        offsets().expectNextCount(9).then(stop::tryEmitEmpty).verifyComplete();

        assertThat(failures).isEmpty();
    }

    @Test
    void samplesThatWaitedThroughARevocationAreJudgedOnlyWhenTheyComeAgain() {
        session = () -> {
            Flux<Delivery<Sample>> waiting = from(5);
            return Flux.concat(
                    from(0).take(3),
                    Flux.defer(() -> {
                                assignment.end();
                                assignment = new Assignment(0);
                                return waiting.concatWith(from(committed));
                            })
                            .delaySubscription(Duration.ofSeconds(1)),
                    Flux.never());
        };
        offsets()
                .thenAwait(Duration.ofSeconds(1))
                .expectNext(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(decoded).doesNotHaveDuplicates();
        assertThat(evictionOffsets()).as("from a window that was recovered").containsExactly(6L);
    }

    @Test
    void stoppingLeavesASampleWithAnUnwrittenDecisionUncommitted() {
        broker = Mono.delay(Duration.ofSeconds(5));
        offsets()
                .expectNextCount(6)
                .then(stop::tryEmitEmpty)
                .thenAwait(Duration.ofMinutes(1))
                .verifyComplete();

        assertThat(committed).isEqualTo(6);
        assertThat(assignment.isCurrent()).isFalse();
    }
}
