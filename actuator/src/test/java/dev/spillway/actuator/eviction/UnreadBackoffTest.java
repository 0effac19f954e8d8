package dev.spillway.actuator.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.guard.Step;
import dev.spillway.actuator.guard.UnreadOutcomes;
import dev.spillway.model.Candidate;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is left of a workload's back-off when its outcomes cannot be decoded, as after a rollback. */
class UnreadBackoffTest extends ExecutorRig {
    private long offset = -100;

    private void cannotRead(Outcome outcome) {
        journal.ledger()
                .addUnread(
                        offset++,
                        UnreadOutcomes.Entry.of(
                                journal.nowMillis(), false, outcome.node(), UnreadOutcomes.headersOf(outcome)));
    }

    @BeforeEach
    void liftBudgets() {
        policy(
                "budgets: {node: {evictions: 99}, workload: {evictions: 99}, namespace: {evictions: 99}}\nworkloadBackoff: {giveUpAfter: 3}");
    }

    @Test
    void itsEvictionsStillDoubleTheGapAndEndInGivingUp() {
        Candidate pod = cause(pod("a"));
        cannotRead(Step.of(pod.pod()).decision("first").outcome(Result.EVICTED, 0L));
        cannotRead(Step.of(pod.pod()).decision("second").outcome(Result.PRESUMED_EVICTED, 0L));
        pass(119_999);
        assertThat(results(decision(pod))).containsExactly(Result.BACKED_OFF);

        cannotRead(Step.of(pod.pod()).decision("third").outcome(Result.EVICTED, 0L));
        assertThat(results(decision(pod))).containsExactly(Result.GAVE_UP);
    }

    @Test
    void refusalsDryRunsOtherWorkloadsAndOtherNodesCostItNothing() {
        Candidate pod = cause(pod("a"));
        cannotRead(Step.of(pod.pod()).outcome(Result.BLOCKED_BY_PDB, 0L));
        cannotRead(Step.of(pod.pod()).dryRun(true).outcome(Result.EVICTED, 0L));
        cannotRead(Step.of(Step.ref("b")).outcome(Result.EVICTED, 0L));
        cannotRead(Step.of(pod.pod()).on("other").outcome(Result.EVICTED, 0L));
        cannotRead(Step.of(pod.pod()).on("other").outcome(Result.INTENT, null));

        assertThat(results(decision(pod))).containsExactly(Result.EVICTED);
    }

    @Test
    void oneThatNamesNoWorkloadMakesAllOnItsNodeWaitTheFirstGap() {
        Candidate pod = cause(pod("a"));
        cannotRead(Step.of(Step.ref("b")).outcome(Result.INTENT, null));
        pass(59_999);
        assertThat(results(decision(pod))).containsExactly(Result.BACKED_OFF);
        pass(1);
        assertThat(results(decision(pod))).containsExactly(Result.EVICTED);
    }
}
