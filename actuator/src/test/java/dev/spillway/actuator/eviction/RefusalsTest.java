package dev.spillway.actuator.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.guard.Step;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a refused eviction leaves behind, and when it is tried again. */
class RefusalsTest extends ExecutorRig {
    @ParameterizedTest
    @EnumSource(names = {"BLOCKED_BY_PDB", "MULTIPLE_PDBS", "FORBIDDEN", "NAMESPACE_TERMINATING", "DENIED_BY_WEBHOOK"})
    void aRefusedRequestLeavesAnEventAndNoTaint(Result answer) {
        roomElsewhere();
        cluster.answer(answer);
        cluster.duringRead(2, () -> assertThat(cluster.taintedUntil).containsKey("node"));

        assertThat(results(decision(cause(replicated(pod("a")))))).containsExactly(answer);
        assertThat(cluster.events).containsExactly("BLOCKED a");
        assertThat(cluster.taintedUntil).isEmpty();
    }

    @Test
    void eachKindOfRefusalIsToldOnceAndAPauseTaintsNothing() {
        roomElsewhere();
        Candidate pod = cause(replicated(pod("a")));
        cluster.pause = Optional.of("paused: drill");
        cluster.duringRead(2, () -> assertThat(cluster.taintedUntil).isEmpty());
        results(decision(pod));
        results(decision(pod));
        Step.of(new PodRef("predecessor", "apps", "a", "ReplicaSet/web")).evict(journal);
        pass(20_000);
        results(decision(pod));
        Decision old = decision(pod);
        pass(31_000);
        results(old);

        assertThat(cluster.events).containsExactly("BLOCKED a", "BLOCKED a", "BLOCKED node");
        assertThat(cluster.notices)
                .extracting(Notice::message)
                .zipSatisfy(
                        List.of("paused: drill", "the next may follow in", "EXPIRED"),
                        (message, words) -> assertThat(message).contains(words));
    }

    /** Returns the time that the decision took. */
    private long executeWaiting(String yaml, Decision decision) {
        long startMillis = journal.nowMillis();
        PolicySet policies = PolicyFiles.parse(yaml, "test");
        DecisionExecutor.execute(
                        new ActuatorContext(cluster, journal, fleet, () -> policies, enforce),
                        decision,
                        time -> journal.after(time).thenReturn(true))
                .block();
        return journal.nowMillis() - startMillis;
    }

    @ParameterizedTest
    @CsvSource({"true, 78s, 8000, EVICTED", "true, 90s, 0, BUDGET_EXCEEDED", "false, 78s, 0, BUDGET_EXCEEDED"})
    void aBudgetIsWaitedForOnlyIfItFreesWhileAnEnforcedDecisionStands(
            boolean enforcing, String per, long waitMillis, Result result) {
        enforce = enforcing;
        for (String name : List.of("first", "second", "third")) {
            Step.of(Step.ref(name))
                    .decision(name)
                    .on("other")
                    .dryRun(!enforcing)
                    .evict(journal);
            pass(35_000);
        }

        assertThat(executeWaiting("budgets: {cluster: {evictions: 2, per: " + per + "}}", decision(cause(pod("a")))))
                .isEqualTo(waitMillis);
        assertThat(recorded()).last().isEqualTo(result);
    }

    @Test
    void aPodIsEvictedAsSoonAsItIsOldEnough() {
        Candidate pod = cause(pod("a").editOrNewStatus()
                .withStartTime(Instant.ofEpochMilli(START_MILLIS - 52_000).toString())
                .endStatus());

        assertThat(executeWaiting("protections: {minPodAge: 1m}", decision(pod)))
                .isEqualTo(8_000);
        assertThat(recorded()).containsExactly(Result.TOO_YOUNG, Result.INTENT, Result.EVICTED);
    }

    @Test
    void aDecisionThatEndsUnansweredWaitsForNoEarlierCandidate() {
        cluster.answer(Result.BLOCKED_BY_PDB, Result.UNKNOWN);

        assertThat(executeWaiting("{}", decision(cause(pod("a")), cause(pod("b")))))
                .isZero();
        assertThat(cluster.requested()).containsExactly("a", "b");
    }
}
