package dev.spillway.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.guard.Step;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Assignment;
import dev.spillway.platform.kafka.DecisionHeaders;
import dev.spillway.platform.kafka.Delivery;
import dev.spillway.platform.kafka.Inbox;
import dev.spillway.platform.kafka.Unreadable;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The actuator's flow in virtual time. A call is made slow by throttling it, so that it waits on the test's clock. */
class ActuatorPipelineTest extends MemoryJournal implements Inbox<Decision> {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private final VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
    private final Sinks.Empty<Void> stop = Sinks.empty();
    private final List<Decision> topic = new ArrayList<>();
    private final List<Pod> pods = new ArrayList<>();
    private final List<String> ends = new ArrayList<>();
    private final List<Throwable> failures = new ArrayList<>();
    private final Set<String> throttled = new HashSet<>();
    private final Sinks.Many<Decision> arriving = Sinks.many().multicast().directBestEffort();
    private final Set<String> guarded = new HashSet<>();
    private Assignment assignment;
    private boolean brokerAway;
    private int committed;

    ActuatorPipelineTest() {
        super(0);
    }

    @AfterEach
    void restoreRealTime() {
        VirtualTimeScheduler.reset();
    }

    private void decide(String pod, String node, int numaNode) {
        pods.add(Pods.named("apps", pod, node).build());
        Decision decision = Records.evict(
                pod,
                node,
                0,
                Records.candidate(Facts.of(pods.get(pods.size() - 1)).ref(), true));
        topic.add(Records.edited(decision, Decision.class, json -> json.put("numaNode", numaNode)));
    }

    @Override
    public Flux<Delivery<Decision>> receive() {
        return Flux.using(
                () -> assignment = new Assignment(0),
                own -> Flux.range(committed, topic.size() - committed)
                        .concatWith(arriving.asFlux().map(topic::indexOf))
                        .map(offset ->
                                new Delivery<>(own, onBad -> decode(offset, onBad), () -> committed = offset + 1)),
                Assignment::end);
    }

    private Optional<Logged<Decision>> decode(int offset, Consumer<Unreadable> onBad) {
        if (topic.get(offset).id().equals("newer")) {
            onBad.accept(new Unreadable(offset, 0, "a", DecisionHeaders.of(topic.get(offset)), true, "unknown schema"));
            return Optional.empty();
        }
        return Optional.of(new Logged<>(0, offset, 0, topic.get(offset)));
    }

    @Override
    public void failed(Throwable error) {
        failures.add(error);
    }

    @Override
    public Logged<Outcome> append(Outcome outcome) {
        if (brokerAway) {
            throw new KafkaException("refused");
        }

        if (outcome.last()) {
            ends.add(outcome.decisionId() + " " + outcome.result());
        }
        return super.append(outcome);
    }

    @Override
    public long nowMillis() {
        return time.now(TimeUnit.MILLISECONDS);
    }

    @Override
    public Mono<Void> after(Duration wait) {
        return Mono.delay(wait, time).then();
    }

    private StepVerifier.Step<Delivery<Decision>> deliveries() {
        Cluster cluster = new MemoryCluster(pods) {
            @Override
            public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
                if (guarded.contains(pod.name())) {
                    return new Answer(Result.BLOCKED_BY_PDB, "");
                }
                return throttled.remove(pod.name())
                        ? new Answer(Result.THROTTLED, "", Duration.ofSeconds(10))
                        : super.evict(pod, graceSeconds, dryRun, decisionId);
            }
        };
        ActuatorPipeline pipeline = new ActuatorPipeline(
                this, new ActuatorContext(cluster, this, new Fleet(), () -> POLICY, true), time, new Telemetry("test"));
        return StepVerifier.withVirtualTime(() -> pipeline.flow(stop.asMono()), () -> time, Long.MAX_VALUE)
                .expectSubscription();
    }

    private void slowThenItsNeighbourThenAnotherNode() {
        throttled.add("slow");
        decide("slow", "a", 0);
        decide("neighbour", "a", 1);
        decide("elsewhere", "b", 0);
    }

    @Test
    void aSlowCallHoldsUpItsOwnNodeAndTheCommitsButNoOtherNode() {
        slowThenItsNeighbourThenAnotherNode();
        deliveries()
                .expectNoEvent(Duration.ofSeconds(9))
                .then(() -> assertThat(ends).containsExactly("elsewhere EVICTED"))
                .then(() -> assertThat(committed).isZero())
                .thenAwait(Duration.ofSeconds(1))
                .expectNextCount(3)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(ends).containsExactly("elsewhere EVICTED", "slow EVICTED", "neighbour EVICTED");
        assertThat(committed).isEqualTo(3);
    }

    @Test
    void anIntentThatCannotBeWrittenEvictsNothingUntilItCan() {
        decide("leaker", "a", 0);
        brokerAway = true;
        deliveries()
                .expectNoEvent(Duration.ofMillis(2_500))
                .then(() -> brokerAway = false)
                .thenAwait(Duration.ofSeconds(1))
                .expectNextCount(1)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(failures).hasSize(3);
        assertThat(ends).containsExactly("leaker EVICTED");
    }

    @Test
    void aDecisionThatCannotBeReadIsNotCommittedBeforeItsOutcomeIsWritten() {
        decide("newer", "a", 0);
        decide("leaker", "b", 0);
        brokerAway = true;
        deliveries()
                .expectNoEvent(Duration.ofMillis(2_500))
                .then(() -> assertThat(committed).isZero())
                .then(() -> brokerAway = false)
                .thenAwait(Duration.ofSeconds(1))
                .expectNextCount(2)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(ends).containsExactly("newer UNREADABLE", "leaker EVICTED");
    }

    @Test
    void afterARevocationWhatHasBegunIsFinishedAndTheRestIsLeftToTheNextOwner() {
        slowThenItsNeighbourThenAnotherNode();
        deliveries()
                .then(() -> assignment.end())
                .thenAwait(Duration.ofSeconds(10))
                .expectNextCount(3)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(ends).containsExactly("elsewhere EVICTED", "slow EVICTED");
        assertThat(committed).isZero();
    }

    @Test
    void stoppingWaitsForTheAnswerInFlightAndBeginsNothingNew() {
        slowThenItsNeighbourThenAnotherNode();
        deliveries()
                .then(stop::tryEmitEmpty)
                .expectNoEvent(Duration.ofSeconds(10))
                .verifyComplete();

        assertThat(ends).containsExactly("elsewhere EVICTED", "slow EVICTED");
        assertThat(committed).isZero();
    }

    /** Its workload went from the node 52 s ago, so it is backed off for 8 s more. */
    private void backedOff() {
        decide("leaker", "a", 0);
        PodRef pod = topic.get(0).candidates().get(0).pod();
        time.advanceTimeBy(Duration.ofSeconds(1));
        Outcome earlier = Step.of(new PodRef("earlier", pod.namespace(), "earlier", pod.workload()))
                .on("a")
                .outcome(Result.EVICTED, -1L);
        ledger().add(new Logged<>(0, -1, nowMillis() - 52_000, earlier));
    }

    private void arrives(Kind kind, String node) {
        Decision decision = Records.edited(
                Records.evict("later" + topic.size(), node, nowMillis()),
                Decision.class,
                json -> json.put("kind", kind.name()));
        topic.add(decision);
        arriving.tryEmitNext(decision);
    }

    private List<Result> results() {
        return records().stream().map(record -> record.value().result()).toList();
    }

    @Test
    void anEvictionIsTriedAgainTheMomentItsBackOffEndsWhateverIsSaidOfOtherThings() {
        backedOff();

        deliveries()
                .then(() -> arrives(Kind.WARN, "a"))
                .then(() -> arrives(Kind.RELIEVED, "b"))
                .expectNoEvent(Duration.ofMillis(7_999))
                .thenAwait(Duration.ofMillis(1))
                .expectNextCount(3)
                .then(stop::tryEmitEmpty)
                .expectComplete()
                .verify(Duration.ofMinutes(1));

        assertThat(results()).containsExactly(Result.BACKED_OFF, Result.INTENT, Result.EVICTED);
        assertThat(records().get(2).timeMillis()).isEqualTo(9_000);
        assertThat(ends).containsExactly("leaker EVICTED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"relieved", "revoked", "stopped", "many behind it"})
    void aWaitingEvictionIsDroppedWhenItsNeedIsInDoubt(String doubt) {
        backedOff();

        deliveries()
                .thenAwait(Duration.ofSeconds(5))
                .then(() -> {
                    switch (doubt) {
                        case "relieved" -> arrives(Kind.RELIEVED, "a");
                        case "revoked" -> assignment.end();
                        case "stopped" -> stop.tryEmitEmpty();
                        default -> IntStream.range(0, LaterDecisions.MAX_BEHIND).forEach(i -> arrives(Kind.WARN, "b"));
                    }
                })
                .thenAwait(Duration.ofMinutes(1))
                .then(stop::tryEmitEmpty)
                .thenConsumeWhile(delivery -> true)
                .expectComplete()
                .verify(Duration.ofMinutes(1));

        assertThat(results()).containsOnly(Result.BACKED_OFF);
        assertThat(ends).containsExactly("leaker BACKED_OFF");
    }

    @Test
    void aDisruptionBudgetIsAskedAgainUntilItAllowsOrTheDecisionEnds() {
        guarded.addAll(List.of("freed", "kept"));
        decide("freed", "a", 0);
        decide("kept", "b", 0);

        deliveries()
                .thenAwait(Duration.ofSeconds(7))
                .then(() -> guarded.remove("freed"))
                .thenAwait(Duration.ofSeconds(3))
                .expectNextCount(1)
                .thenAwait(Duration.ofSeconds(15))
                .expectNextCount(1)
                .then(stop::tryEmitEmpty)
                .expectComplete()
                .verify(Duration.ofMinutes(1));

        assertThat(ends).containsExactly("freed EVICTED", "kept BLOCKED_BY_PDB");
    }
}
