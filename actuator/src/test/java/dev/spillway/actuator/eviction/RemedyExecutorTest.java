package dev.spillway.actuator.eviction;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.guard.UnreadOutcomes;
import dev.spillway.model.Decision;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class RemedyExecutorTest extends ExecutorRig {
    private int ids;

    @BeforeEach
    void beGentle() {
        policy("extends: gentle");
    }

    private Decision order(PodBuilder pod, RemedyKind kind, long bytes, boolean released) {
        return Records.remedy("r" + ids++, "node", journal.nowMillis(), cluster.put(pod), kind, bytes, released);
    }

    private Decision hold(PodBuilder pod) {
        return order(pod, RemedyKind.HOLD, GIB, false);
    }

    private List<Order> published() {
        return cluster.orders().read("node");
    }

    @Test
    void aRemedyHasItsIntentFirstThenItsOrderAndAnEventWhenItBeginsAndEnds() {
        cluster.duringRead(2, () -> assertThat(recorded()).containsExactly(Result.ORDER_INTENT));
        Decision first = hold(pod("a"));
        results(first);
        assertThat(published())
                .containsExactly(new Order(
                        "a", RemedyKind.HOLD, GIB, List.of(), 1_000, first.id(), START_MILLIS + 120_000, 120));
        assertThat(results(first)).isEmpty();

        pass(60_000);
        results(hold(pod("a")));
        results(order(pod("a"), RemedyKind.MOVE, GIB, false));
        assertThat(published())
                .extracting(Order::key, Order::expiresAtMillis)
                .containsExactly(tuple("hold.a", START_MILLIS + 180_000), tuple("move.a", START_MILLIS + 180_000));

        assertThat(results(order(pod("a"), RemedyKind.HOLD, GIB, true))).containsExactly(Result.RELEASED);
        assertThat(published()).extracting(Order::key).containsExactly("move.a");
        assertThat(cluster.events).containsExactly("HELD a", "MOVED a", "RELEASED a");
        assertThat(cluster.requests).isEmpty();
        assertThat(journal.ledger().claims()).isEmpty();
    }

    @Test
    void dryRunRecordsAndPublishesNothing() {
        enforce = false;

        assertThat(outcomes(hold(pod("a"))))
                .extracting(Outcome::result, Outcome::dryRun)
                .containsExactly(tuple(Result.HELD, true));
        assertThat(results(hold(pod("a")))).containsExactly(Result.HELD);
        assertThat(published()).isEmpty();
        assertThat(cluster.events).isEmpty();
    }

    @Test
    void nothingThatADecisionSaysOfAPodIsBelieved() {
        assertThat(results(hold(optedOut(pod("protected"))))).containsExactly(Result.PROTECTED);
        assertThat(results(hold(Pods.requesting(pod("owed-more"), "2Gi", "1", false))))
                .containsExactly(Result.PROTECTED);
        assertThat(results(order(pod("negative"), RemedyKind.HOLD, -1, false))).containsExactly(Result.PROTECTED);
        assertThat(results(hold(Pods.named("apps", "elsewhere", "other")))).containsExactly(Result.WRONG_NODE);
        assertThat(results(order(Pods.requesting(pod("pinned"), "1Gi", "2", true), RemedyKind.MOVE, GIB, false)))
                .containsExactly(Result.PROTECTED);
        assertThat(results(edited(hold(pod("a")), json -> json.putArray("remedies"))))
                .containsExactly(Result.INVALID);
        Decision late = hold(pod("late"));
        cluster.duringRead(2, () -> cluster.put(optedOut(pod("late"))));
        assertThat(results(late)).containsExactly(Result.PROTECTED);
        Decision stale = hold(pod("stale"));
        pass(31_000);
        assertThat(results(stale)).containsExactly(Result.EXPIRED);
        policy("extends: default");
        assertThat(results(hold(pod("b")))).containsExactly(Result.PROTECTED);
        assertThat(published()).isEmpty();
    }

    @Test
    void pauseAndBudgetsStopNewRemediesButNoRenewalAndNoRelease() {
        policy("extends: gentle\nremedies: {budgets: {node: {remedies: 2}}}");
        results(hold(pod("a")));
        cluster.pause = Optional.of("paused");
        assertThat(results(hold(pod("b")))).containsExactly(Result.PAUSED);
        assertThat(results(hold(pod("a")))).containsExactly(Result.HELD);

        cluster.pause = Optional.empty();
        assertThat(results(hold(pod("c")))).containsExactly(Result.HELD);
        journal.restart();
        assertThat(results(hold(pod("d")))).containsExactly(Result.BUDGET_EXCEEDED);

        cluster.pause = Optional.of("paused");
        Decision release = order(pod("a"), RemedyKind.HOLD, GIB, true);
        pass(40_000);
        enforce = false;
        assertThat(results(release)).containsExactly(Result.RELEASED);
        assertThat(published()).extracting(Order::uid).containsExactly("c");
    }

    @Test
    void theClustersBudgetCountsEveryNode() {
        policy("extends: gentle\nremedies: {budgets: {cluster: {remedies: 1}}}");
        results(Records.remedy(
                "far",
                "other",
                journal.nowMillis(),
                cluster.put(Pods.named("apps", "far", "other")),
                RemedyKind.HOLD,
                GIB,
                false));

        assertThat(outcomes(hold(pod("a"))).get(0).detail()).contains("the cluster budget of 1 remedies");
        pass(600_000);
        assertThat(results(hold(pod("a")))).containsExactly(Result.HELD);
    }

    @Test
    void aRenewalDoesNotUndoAReleaseByHand() {
        results(hold(pod("a")));
        cluster.orders().put("node", "hold.a", null, 0);

        assertThat(results(hold(pod("a")))).containsExactly(Result.RELEASED);
        pass(200_000);
        assertThat(results(hold(pod("a")))).containsExactly(Result.RELEASED);
        assertThat(published()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "held, 300, , 300",
        "held, 3600, , 600",
        "held, 300, 9, 9",
        "urgent, 300, , 3",
        "refused, 300, , 3",
        "short of its fence, 300, , 60",
        "dry-run, 300, 9, 300"
    })
    void aVictimGetsItsWholeGracePeriodWhileAFenceReallyStopsIt(
            String state, long ownSeconds, Long capSeconds, long graceSeconds) {
        PodBuilder slow = pod("a").editSpec()
                .withTerminationGracePeriodSeconds(ownSeconds)
                .endSpec();
        enforce = !state.equals("dry-run");
        cluster.pause = Optional.of("paused").filter(reason -> state.equals("refused"));
        Decision hold = hold(slow);
        results(hold);
        cluster.pause = Optional.empty();
        results(edited(decision(cause(slow)), json -> {
            json.put("urgent", state.equals("urgent"))
                    .put("graceCapSeconds", capSeconds)
                    .set("remedies", JsonMapper.shared().valueToTree(hold.remedies()));
            json.withObject("/remedies/0")
                    .put("reachedUptimeMillis", state.equals("short of its fence") ? null : Long.valueOf(1_000));
        }));

        assertThat(cluster.requests)
                .extracting(ScriptedCluster.Request::graceSeconds)
                .containsExactly(graceSeconds);
    }

    @Test
    void aRefusedEvictionIsCountedForTheAlertOnlyWhileThePodIsHeld() {
        Telemetry telemetry = new Telemetry("test");
        OutcomeMetrics metrics = new OutcomeMetrics(telemetry);
        cluster.answer(Result.BLOCKED_BY_PDB, Result.BLOCKED_BY_PDB);
        results(hold(pod("held")));
        results(decision(cause(pod("held"))));
        results(decision(cause(pod("free"))));
        journal.records()
                .forEach(record -> metrics.count(record, journal.ledger().remedies()));

        assertThat(telemetry.scrape())
                .contains(
                        "spillway_actuator_held_evictions_refused_total 1.0",
                        "spillway_actuator_remedy_outcomes_total{dry_run=\"false\",result=\"HELD\"} 1.0");
    }

    @Test
    void anOutcomeThatCannotBeReadCountsAgainstNewRemediesOnly() {
        policy("extends: gentle\nremedies: {budgets: {cluster: {remedies: 2}}}");
        results(hold(pod("a")));
        journal.ledger().addUnread(0, new UnreadOutcomes.Entry(journal.nowMillis(), false, "", null));

        assertThat(outcomes(hold(pod("b"))).get(0).detail()).contains("counting 1 outcome(s)");
        assertThat(results(hold(pod("a")))).containsExactly(Result.HELD);
    }
}
