package dev.spillway.actuator.eviction;

import static dev.spillway.actuator.guard.Step.ref;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.guard.Step;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

/** The walk down a decision's candidates. */
class DecisionExecutorTest extends ExecutorRig {
    private Decision twoBystanders() {
        return decision(bystander(pod("a")), bystander(pod("b")));
    }

    @Test
    void candidatesGoInOrderUntilTheBytesAreCovered() {
        outcomes(needing(2, decision(cause(pod("a")), bystander(pod("b")), bystander(pod("c")))));

        assertThat(cluster.requested()).containsExactly("a", "b");
        assertThat(recorded()).containsExactly(Result.INTENT, Result.EVICTED, Result.INTENT, Result.EVICTED);
        assertThat(cluster.events).containsExactly("EVICTED a", "EVICTED b");
        assertThat(cluster.taintedUntil).isEmpty();
    }

    @Test
    void aRelievedCauseDoesNotLimitTheDecisionToOneBystander() {
        outcomes(needing(3, decision(cause(pod("a")), bystander(pod("b")), bystander(pod("c")))));

        assertThat(cluster.requested()).containsExactly("a", "b", "c");
    }

    @Test
    void podsThatAreGoneOrGoingCountTheirRelief() {
        Decision decision = decision(
                Records.candidate(ref("gone"), true), bystander(terminating(pod("going"), 30)), bystander(pod("c")));

        assertThat(results(needing(2, decision))).containsExactly(Result.ALREADY_GONE, Result.ALREADY_TERMINATING);
        assertThat(cluster.requests).isEmpty();
    }

    @Test
    void aFinishedDecisionIsNeverCarriedOutAgain() {
        Decision decision = decision(cause(pod("a")));
        cluster.answer(Result.BLOCKED_BY_PDB);
        outcomes(decision);

        assertThat(results(decision)).isEmpty();
        assertThat(cluster.requests).hasSize(1);
    }

    @Test
    void aDecisionThatACrashInterruptedCountsItsOpenIntent() {
        Decision decision = twoBystanders();
        Step.of(ref("a")).decision(decision.id()).intend(journal);

        assertThat(results(decision)).containsExactly(Result.ALREADY_COVERED);
        assertThat(cluster.requests).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"EVICT", "HOLD", "MOVE", "RELEASE"})
    void onlyAnEvictDecisionIsActedOn(Kind kind) {
        assertThat(results(edited(twoBystanders(), json -> json.put("kind", kind.name()))))
                .isEmpty();
        assertThat(cluster.requests).isEmpty();
    }

    static Stream<Consumer<ObjectNode>> forgeries() {
        return Stream.of(
                json -> json.putArray("candidates"),
                json -> json.put("bytesToFree", 0),
                json -> json.put("maxVictims", 0),
                json -> json.put("node", "../node"),
                json -> json.put("id", "a b"),
                json -> json.withObject("/candidates/1").put("reliefBytes", 0),
                json -> json.withObject("/candidates/1/pod").put("name", "b/eviction"),
                json -> json.withObject("/candidates/1/pod").put("namespace", ""));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("forgeries")
    void aMalformedDecisionIsRefusedWhole(Consumer<ObjectNode> forgery) {
        assertThat(outcomes(edited(twoBystanders(), forgery)))
                .extracting(Outcome::result, Outcome::pod, Outcome::dryRun)
                .containsExactly(tuple(Result.INVALID, null, false));
        assertThat(cluster.requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"100, EVICTED", "101, INVALID"})
    void aDecisionMayListAHundredCandidates(int count, Result result) {
        assertThat(results(decision(Collections.nCopies(count, cause(pod("a"))).toArray(Candidate[]::new))))
                .containsExactly(result);
    }

    @ParameterizedTest
    @CsvSource({"5000, 5000, EVICTED", "5000, 5001, EXPIRED", "3600000, 30000, EVICTED", "3600000, 30001, EXPIRED"})
    void aDecisionStandsForTheShorterOfItsOwnTimeAndThePolicys(long ownMillis, long ageMillis, Result result) {
        Decision decision = edited(twoBystanders(), json -> json.put("expiresAtMillis", START_MILLIS + ownMillis));
        pass(ageMillis);

        assertThat(results(decision)).containsExactly(result);
    }

    @Test
    void anExpiredDecisionGetsOneOutcomeThatGivesItsAge() {
        Decision decision = twoBystanders();
        pass(45_000);

        assertThat(outcomes(decision))
                .extracting(Outcome::pod, Outcome::detail)
                .containsExactly(tuple(null, "its sample is " + Units.seconds(45.0) + " old"));
    }

    @Test
    void aSampleDatedAheadDoesNotLengthenADecisionsLife() {
        cluster.duringRead(1, () -> pass(30_001));

        assertThat(results(Records.evict("d", "node", START_MILLIS + 9_000, cause(pod("a")))))
                .containsExactly(Result.EXPIRED);
    }

    @ParameterizedTest
    @EnumSource(names = {"BLOCKED_BY_PDB", "MULTIPLE_PDBS", "FORBIDDEN", "NAMESPACE_TERMINATING"})
    void aRefusedBystanderGivesWayToTheNext(Result refusal) {
        cluster.answer(refusal);

        assertThat(results(needing(2, decision(bystander(pod("a")), bystander(pod("b")), bystander(pod("c"))))))
                .containsExactly(refusal, Result.EVICTED, Result.EVICTED);
        assertThat(cluster.events).containsExactly("BLOCKED a", "EVICTED b", "EVICTED c");
    }

    @ParameterizedTest
    @EnumSource(names = {"DENIED_BY_WEBHOOK", "UNKNOWN"})
    void anAnswerAfterWhichThePodMayStillGoEndsTheDecision(Result answer) {
        cluster.answer(answer);

        assertThat(results(needing(2, twoBystanders()))).containsExactly(answer);
    }

    @Test
    void aDecisionThatRunsOutOfCandidatesIsFinished() {
        Decision decision = needing(3, twoBystanders());

        assertThat(results(decision)).containsExactly(Result.EVICTED, Result.EVICTED);
        assertThat(journal.ledger().isFinished(decision.id())).isTrue();
    }

    @Test
    void aPodOnAnotherNodeDiscreditsTheWholeDecision() {
        assertThat(results(decision(bystander(Pods.named("apps", "a", "other")), bystander(pod("b")))))
                .containsExactly(Result.WRONG_NODE);
    }

    @ParameterizedTest
    @CsvSource({"apps, Job/other, 2", "other, Job/build, 2", "apps, Job/build, 1"})
    void aRefusedCauseGivesWayToTheNextCauseUnlessThatIsOfItsOwnWorkload(
            String namespace, String workload, int outcomes) {
        Candidate refused = Records.candidate(new PodRef("a", "apps", "a", "Job/build"), true);
        cause(optedOut(pod("a")));

        assertThat(results(decision(refused, Records.candidate(new PodRef("b", namespace, "b", workload), true))))
                .hasSize(outcomes);
    }

    @Test
    void aBlockedCauseEndsTheDecisionAndIsAnnounced() {
        cluster.answer(Result.BLOCKED_BY_PDB);

        assertThat(results(decision(cause(pod("a")), bystander(pod("b"))))).containsExactly(Result.BLOCKED_BY_PDB);
        assertThat(cluster.events).containsExactly("BLOCKED a");
    }

    @Test
    void aThrottledRequestIsMadeAgainAfterTheTimeNamed() {
        cluster.throttle(Duration.ofSeconds(7));

        assertThat(results(twoBystanders())).containsExactly(Result.THROTTLED, Result.EVICTED);
        assertThat(cluster.requested()).containsExactly("a", "a");
        assertThat(journal.nowMillis()).isEqualTo(START_MILLIS + 7_000);
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "15, 2", "30, 1"})
    void throttlingEndsADecisionAfterThreeTriesOrWhenItWouldNoLongerStand(int seconds, int tries) {
        for (int i = 0; i < 4; i++) {
            cluster.throttle(Duration.ofSeconds(seconds));
        }

        assertThat(results(twoBystanders())).hasSize(tries).containsOnly(Result.THROTTLED);
    }

    @Test
    void aFailedReadIsRepeatedASecondLater() {
        cluster.failRead(1, false);

        assertThat(results(twoBystanders())).containsExactly(Result.EVICTED);
        assertThat(journal.nowMillis()).isEqualTo(START_MILLIS + 1_000);
    }

    @Test
    void aFailedReadAfterTheIntentWithdrawsItAndEndsTheDecision() {
        cluster.failRead(2, false);

        assertThat(results(twoBystanders())).containsExactly(Result.API_UNAVAILABLE);
        assertThat(cluster.requests).isEmpty();
        assertThat(journal.ledger().claims()).isEmpty();
    }

    @Test
    void aPodThatMayNotBeReadIsPassedOverAtOnce() {
        cluster.failRead(1, true);

        assertThat(results(twoBystanders())).containsExactly(Result.FORBIDDEN, Result.EVICTED);
        assertThat(cluster.requested()).containsExactly("b");
    }

    @Test
    void aNodesPoolChoosesItsPolicy() {
        policy(
                "pools: [{name: db, nodeSelector: {matchLabels: {pool: db}}, policy: {protections: {namespaces: [apps]}}}]");
        cluster.labels = () -> Map.of("pool", "db");
        assertThat(results(decision(cause(pod("a"))))).containsExactly(Result.PROTECTED);

        cluster.labels = Map::of;
        assertThat(results(decision(cause(pod("a"))))).containsExactly(Result.EVICTED);
    }

    @Test
    void anUnreadableNodeStopsADecisionOnlyIfThePolicyNeedsItsLabels() {
        cluster.labels = () -> {
            throw new Cluster.UnreadableException("away", false);
        };
        assertThat(results(decision(cause(pod("a"))))).containsExactly(Result.EVICTED);

        policy("enforcement: {nodeSelector: {matchLabels: {pool: batch}}}");
        assertThat(results(decision(cause(pod("b"))))).containsExactly(Result.API_UNAVAILABLE);
        assertThat(journal.nowMillis()).isEqualTo(START_MILLIS + 29_000);
    }

    @ParameterizedTest
    @CsvSource({
        "true, apps, batch, false",
        "false, apps, batch, true",
        "true, other, batch, true",
        "true, apps, db, true"
    })
    void outsideEnforcementARequestIsADryRunThatLeavesNoEventOrTaint(
            boolean enforcing, String namespace, String pool, boolean dryRun) {
        policy(
                "{enforcement: {namespaces: [apps], nodeSelector: {matchLabels: {pool: batch}}}, taint: {enabled: true}}");
        enforce = enforcing;
        cluster.labels = () -> Map.of("pool", pool);
        roomElsewhere();

        assertThat(outcomes(decision(cause(replicated(Pods.named(namespace, "a", "node"))))))
                .extracting(Outcome::dryRun)
                .containsExactly(dryRun);
        assertThat(cluster.requests).containsExactly(new ScriptedCluster.Request("a", 30, dryRun));
        assertThat(cluster.events).hasSize(dryRun ? 0 : 1);
        assertThat(cluster.taintedUntil).isEqualTo(dryRun ? Map.of() : Map.of("node", START_MILLIS + 60_000));
    }

    @Test
    void givingUpOnAWorkloadIsAnnouncedOnceAndIsThenARefusalLikeAnyOther() {
        policy("workloadBackoff: {giveUpAfter: 1}");
        Step.of(new PodRef("predecessor", "apps", "a", "Pod/a")).evict(journal);
        for (int i = 0; i < 3; i++) {
            pass(60_000);
            assertThat(results(decision(cause(pod("a"))))).containsExactly(Result.GAVE_UP);
        }
        assertThat(cluster.events).containsExactly("GAVE_UP a", "BLOCKED a");
    }

    @ParameterizedTest
    @CsvSource({"300000, BREAKER_OPEN", "300001, EVICTED"})
    void pressureElsewhereHoldsTheBreakerOpenForItsWindow(long agoMillis, Result result) {
        policy("breaker: {minNodes: 2}");
        journal.append(Step.of(ref("x")).on("other").outcome(Result.PROTECTED, null));
        pass(agoMillis);

        assertThat(results(twoBystanders())).containsExactly(result);
    }
}
