package dev.spillway.actuator.eviction;

import static dev.spillway.actuator.guard.Step.ref;
import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.guard.Step;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaCapacity;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.Units;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The checks around one request. */
class EvictionAttemptTest extends ExecutorRig {
    private void assertRefused(Decision decision, Result result) {
        assertThat(results(decision)).containsExactly(result);
        assertThat(cluster.requests).isEmpty();
    }

    private Candidate hastened(PodBuilder pod) {
        return Records.edited(cause(pod), Candidate.class, json -> json.put("shortenGrace", true));
    }

    private static Decision urgent(Decision decision) {
        return edited(decision, json -> json.put("urgent", true));
    }

    private static PodBuilder guaranteed(String name) {
        return Pods.requesting(pod(name), "1Gi", "1", true);
    }

    @Test
    void anIntentPrecedesTheRequestAndTheAnswerSettlesIt() {
        List<Outcome> outcomes = outcomes(decision(cause(pod("a"))));

        assertThat(recorded()).containsExactly(Result.INTENT, Result.EVICTED);
        assertThat(outcomes)
                .containsExactly(new Outcome(
                        "d0",
                        "d0",
                        "node",
                        0,
                        Result.EVICTED,
                        false,
                        ref("a"),
                        0L,
                        true,
                        false,
                        GIB,
                        30L,
                        "",
                        new FitSummary(0, 0, List.of()),
                        null,
                        null));
        assertThat(cluster.requests).containsExactly(new ScriptedCluster.Request("a", 30, false));
    }

    static Stream<Arguments> podsThatMustStay() {
        return Stream.of(
                Arguments.of(Result.PROTECTED, optedOut(pod("a"))),
                Arguments.of(Result.WRONG_NODE, Pods.named("apps", "a", "other")),
                Arguments.of(
                        Result.ALREADY_GONE,
                        pod("a").editMetadata().withUid("successor").endMetadata()),
                Arguments.of(Result.ALREADY_TERMINATING, terminating(pod("a"), 300)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("podsThatMustStay")
    void theLivePodOverrulesTheDecisionBeforeAnyIntent(Result result, PodBuilder live) {
        cluster.put(live);

        assertRefused(decision(Records.candidate(ref("a"), true)), result);
        assertThat(recorded()).containsExactly(result);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("podsThatMustStay")
    void aChangeToThePodAfterTheIntentStillStopsTheRequest(Result result, PodBuilder live) {
        cluster.duringRead(2, () -> cluster.put(live));

        assertRefused(decision(cause(pod("a"))), result);
        assertThat(recorded()).containsExactly(Result.INTENT, result);
        assertThat(journal.ledger().claims()).isEmpty();
    }

    @Test
    void aMissingPodIsToldApartFromAReplacedOne() {
        Candidate candidate = Records.candidate(ref("a"), true);
        assertThat(outcomes(decision(candidate)))
                .extracting(Outcome::detail)
                .containsExactly("the pod no longer exists");

        cluster.put(pod("a").editMetadata().withUid("successor").endMetadata());
        assertThat(outcomes(decision(candidate)))
                .extracting(Outcome::detail)
                .containsExactly("another pod has taken its name");
    }

    @Test
    void aForgedWorkloadNameDoesNotEscapeTheBackOff() {
        Step.of(new PodRef("predecessor", "apps", "a", "Pod/a")).relieves(1).evict(journal);
        cluster.put(pod("a"));

        assertRefused(decision(Records.candidate(new PodRef("a", "apps", "a", "Job/forged"), true)), Result.BACKED_OFF);
        assertThat(recorded()).containsExactly(Result.INTENT, Result.EVICTED, Result.BACKED_OFF);
    }

    @Test
    void aPodMustHaveStartedAndReachedTheMinimumAge() {
        policy("protections: {minPodAge: 10s}");
        assertRefused(decision(cause(pod("pending"))), Result.TOO_YOUNG);

        Candidate started = cause(pod("a").withNewStatus()
                .withStartTime(Instant.ofEpochMilli(START_MILLIS).toString())
                .endStatus());
        pass(9_999);
        assertThat(outcomes(decision(started)))
                .extracting(Outcome::result, Outcome::detail)
                .containsExactly(tuple(Result.TOO_YOUNG, "younger than " + Units.seconds(10.0)));

        pass(1);
        assertThat(results(decision(started))).containsExactly(Result.EVICTED);
    }

    @Test
    void aPauseThatBeginsDuringTheChecksEndsTheDecision() {
        cluster.duringRead(1, () -> cluster.pause = Optional.of("incident"));

        assertRefused(decision(bystander(pod("a")), bystander(pod("b"))), Result.PAUSED);
    }

    @Test
    void aRivalsIntentThatLandsJustBeforeThisOneWins() {
        MemoryJournal raced = new MemoryJournal(START_MILLIS) {
            @Override
            public Logged<Outcome> append(Outcome outcome) {
                if (records().isEmpty()) {
                    super.append(Step.of(ref("b")).outcome(Result.INTENT, null));
                }
                return super.append(outcome);
            }
        };
        PolicySet policy = PolicyFiles.load("default");
        DecisionExecutor.execute(
                        new ActuatorContext(cluster, raced, fleet, () -> policy, true), decision(cause(pod("a"))))
                .block();

        assertThat(raced.records())
                .extracting(record -> record.value().result())
                .containsExactly(Result.INTENT, Result.INTENT, Result.ALREADY_COVERED);
        assertThat(cluster.requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"3000, EVICTED, 1", "3001, NOT_EVICTED, 0", "30001, EXPIRED, 0"})
    void anIntentIsAbandonedWhenTheLastReadTakesTooLong(long millis, Result result, int requests) {
        cluster.duringRead(2, () -> pass(millis));

        assertThat(results(decision(bystander(pod("a")), bystander(pod("b"))))).containsExactly(result);
        assertThat(cluster.requests).hasSize(requests);
    }

    @ParameterizedTest
    @CsvSource({"10000, EVICTED, 1", "10001, INVALID, 0"})
    void aSampleMayBeOnlyTenSecondsAheadOfTheBroker(long aheadMillis, Result result, int requests) {
        assertThat(results(Records.evict("d", "node", START_MILLIS + aheadMillis, cause(pod("a")))))
                .containsExactly(result);
        assertThat(cluster.requests).hasSize(requests);
    }

    @ParameterizedTest
    @CsvSource({
        "RUNNING_OUT, 20, 5000, 15",
        "THRASHING, 20, 5000, 20",
        "RUNNING_OUT, 20, -5000, 20",
        "RUNNING_OUT, 0, 0, 3",
        "RUNNING_OUT, 90, 0, 30"
    })
    void aDecisionsGraceCapAppliesBetweenTheUrgentCapAndThePodsOwn(Rule rule, long cap, long ageMillis, long seconds) {
        Decision decision = Records.evict("d", "node", START_MILLIS - ageMillis, cause(pod("a")));
        outcomes(edited(decision, json -> json.put("rule", rule.name()).put("graceCapSeconds", cap)));

        assertThat(cluster.requests).containsExactly(new ScriptedCluster.Request("a", seconds, false));
    }

    @Test
    void aGuaranteedPodKeepsItsWholeGracePeriod() {
        assertRefused(urgent(decision(hastened(terminating(guaranteed("slow"), 300)))), Result.ALREADY_TERMINATING);

        outcomes(edited(urgent(decision(cause(guaranteed("a")))), json -> json.put("graceCapSeconds", 5)));
        assertThat(cluster.requests).containsExactly(new ScriptedCluster.Request("a", 30, false));
    }

    @Test
    void onlyATerminatingPodWithALongerGracePeriodIsHastened() {
        assertRefused(urgent(decision(hastened(pod("running")))), Result.INVALID);
        assertRefused(urgent(decision(hastened(terminating(pod("quick"), 3)))), Result.ALREADY_TERMINATING);
    }

    @Test
    void hasteningAnEarlierVictimCostsNoBudget() {
        policy("{budgets: {node: {evictions: 1, per: 10m}}, nodeFit: require}");
        Step.of(ref("a")).evict(journal);

        assertThat(results(urgent(decision(hastened(terminating(pod("a"), 30))))))
                .containsExactly(Result.GRACE_SHORTENED);
        assertThat(cluster.requests).containsExactly(new ScriptedCluster.Request("a", 3, false));
        assertThat(cluster.events).containsExactly("GRACE_SHORTENED a");
        assertThat(journal.ledger().claims()).hasSize(1);
    }

    @Test
    void hasteningAPodThatSomebodyElseDeletedIsAClaim() {
        assertThat(outcomes(urgent(decision(hastened(terminating(pod("a"), 30))))))
                .extracting(Outcome::result, Outcome::shortenGrace)
                .containsExactly(tuple(Result.GRACE_SHORTENED, false));
        assertThat(journal.ledger().claims()).hasSize(1);
    }

    @Test
    void neitherADryRunNorAnotherPodsEvictionPaysForHastening() {
        policy("budgets: {node: {evictions: 1, per: 10m}}");
        Step.of(ref("a")).dryRun(true).evict(journal);
        Step.of(ref("b")).relieves(1).evict(journal);

        assertRefused(urgent(decision(hastened(terminating(pod("a"), 30)))), Result.BUDGET_EXCEEDED);
    }

    @Test
    void hasteningIsAbandonedWhenTheClaimThatPaidForItIsWithdrawnMeanwhile() {
        policy("budgets: {node: {evictions: 0, per: 10m}}");
        Step earlier = Step.of(ref("a"));
        long offset = earlier.intend(journal);
        cluster.duringRead(2, () -> journal.append(earlier.outcome(Result.BLOCKED_BY_PDB, offset)));

        assertRefused(urgent(decision(hastened(terminating(pod("a"), 30)))), Result.NOT_EVICTED);
    }

    @Test
    void aRunningPodThatIsAlreadyClaimedIsNotRequestedAgain() {
        Step.of(ref("a")).relieves(1).intend(journal);

        assertRefused(decision(cause(pod("a"))), Result.ALREADY_COVERED);
    }

    /** The spare node has room for a GiB, but not on one NUMA node or spread over both. */
    @ParameterizedTest
    @CsvSource({
        "require, NONE, EVICTED, 1",
        "require, MEMORY, NO_FIT, 0",
        "record, MEMORY, EVICTED, 0",
        "'\"off\"', MEMORY, EVICTED,"
    })
    void placementStopsAnEvictionOnlyWhereItIsRequired(
            String nodeFit, Binding binding, Result result, Integer fitting) {
        policy("nodeFit: " + nodeFit);
        cluster.nodes.add(new NodeView("spare", NodeFacts.NONE, true, false, List.of(), 64 * GIB, 8_000, 110));
        fleet.add(new Logged<>(
                0,
                0,
                START_MILLIS,
                new Capacity(
                        "spare",
                        0,
                        0,
                        0,
                        0,
                        0,
                        List.of(new NumaCapacity(0, GIB / 4, 4, null), new NumaCapacity(1, GIB / 4, 4, null)))));
        Candidate candidate =
                Records.edited(cause(guaranteed("a")), Candidate.class, json -> json.put("binding", binding.name()));

        assertThat(outcomes(decision(candidate)))
                .extracting(
                        Outcome::result,
                        outcome -> outcome.fit() == null ? null : outcome.fit().nodesFitting())
                .containsExactly(tuple(result, fitting));
        assertThat(cluster.requests).hasSize(result == Result.EVICTED ? 1 : 0);
    }
}
