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
import java.util.stream.Stream;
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

    private Decision move(PodBuilder pod) {
        return order(pod, RemedyKind.MOVE, GIB, false);
    }

    private Decision hold(PodBuilder pod, boolean reported, boolean released) {
        return edited(
                order(pod, RemedyKind.HOLD, GIB, released),
                json -> json.withObject("/remedies/0").put("reported", reported));
    }

    private List<Order> published() {
        return cluster.orders().read("node");
    }

    @Test
    void aMoveHasItsIntentFirstThenItsOrderAndAnEventWhenItBeginsAndEnds() {
        cluster.duringRead(2, () -> assertThat(recorded()).containsExactly(Result.ORDER_INTENT));
        Decision first = move(pod("a"));

        results(first);
        assertThat(published())
                .extracting(Order::key, Order::decisionId, Order::expiresAtMillis)
                .containsExactly(tuple("move.a", first.id(), START_MILLIS + 120_000));
        assertThat(results(first)).isEmpty();

        pass(60_000);
        results(move(pod("a")));
        assertThat(published()).extracting(Order::expiresAtMillis).containsExactly(START_MILLIS + 180_000);

        assertThat(results(order(pod("a"), RemedyKind.MOVE, GIB, true))).containsExactly(Result.RELEASED);
        assertThat(published()).isEmpty();
        assertThat(cluster.events).containsExactly("MOVED a", "RELEASED a");
        assertThat(cluster.requests).isEmpty();
        assertThat(journal.ledger().claims()).isEmpty();
    }

    @Test
    void aHoldIsRecordedAsTheNodeReportedItWithNoOrderWhateverThePauseAndTheBudgets() {
        policy("extends: gentle\nremedies: {budgets: {node: {remedies: 1}}}");
        enforce = false;
        cluster.pause = Optional.of("paused");

        assertThat(Stream.of(hold(pod("a"), true, false), hold(pod("b"), false, false), hold(pod("a"), true, true))
                        .flatMap(each -> outcomes(each).stream()))
                .extracting(Outcome::result, Outcome::dryRun)
                .containsExactly(tuple(Result.HELD, false), tuple(Result.HELD, true), tuple(Result.RELEASED, false));
        assertThat(published()).isEmpty();
        assertThat(cluster.events).containsExactly("HELD a", "RELEASED a");

        enforce = true;
        cluster.pause = Optional.empty();
        assertThat(results(move(pod("c")))).as("holds cost moves no budget").containsExactly(Result.MOVED);
    }

    @Test
    void dryRunRecordsAndPublishesNothing() {
        enforce = false;

        assertThat(outcomes(move(pod("a"))))
                .extracting(Outcome::result, Outcome::dryRun)
                .containsExactly(tuple(Result.MOVED, true));
        assertThat(results(move(pod("a")))).containsExactly(Result.MOVED);
        assertThat(published()).isEmpty();
        assertThat(cluster.events).isEmpty();
    }

    @Test
    void nothingThatADecisionSaysOfAPodIsBelieved() {
        assertThat(results(move(optedOut(pod("protected"))))).containsExactly(Result.PROTECTED);
        assertThat(results(move(Pods.named("apps", "elsewhere", "other")))).containsExactly(Result.WRONG_NODE);
        assertThat(results(order(Pods.requesting(pod("pinned"), "1Gi", "2", true), RemedyKind.MOVE, GIB, false)))
                .containsExactly(Result.PROTECTED);
        assertThat(results(edited(move(pod("a")), json -> json.putArray("remedies"))))
                .containsExactly(Result.INVALID);
        Decision late = move(pod("late"));
        cluster.duringRead(2, () -> cluster.put(optedOut(pod("late"))));
        assertThat(results(late)).containsExactly(Result.PROTECTED);
        Decision stale = move(pod("stale"));
        pass(31_000);
        assertThat(results(stale)).containsExactly(Result.EXPIRED);
        policy("extends: default");
        assertThat(results(move(pod("b")))).containsExactly(Result.PROTECTED);
        assertThat(published()).isEmpty();
    }

    @Test
    void pauseAndBudgetsStopNewRemediesButNoRenewalAndNoRelease() {
        policy("extends: gentle\nremedies: {budgets: {node: {remedies: 2}}}");
        results(move(pod("a")));
        cluster.pause = Optional.of("paused");
        assertThat(results(move(pod("b")))).containsExactly(Result.PAUSED);
        assertThat(results(move(pod("a")))).containsExactly(Result.MOVED);

        cluster.pause = Optional.empty();
        assertThat(results(move(pod("c")))).containsExactly(Result.MOVED);
        journal.restart();
        assertThat(results(move(pod("d")))).containsExactly(Result.BUDGET_EXCEEDED);

        cluster.pause = Optional.of("paused");
        Decision release = order(pod("a"), RemedyKind.MOVE, GIB, true);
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
                RemedyKind.MOVE,
                GIB,
                false));

        assertThat(outcomes(move(pod("a"))).get(0).detail()).contains("the cluster budget of 1 remedies");
        pass(600_000);
        assertThat(results(move(pod("a")))).containsExactly(Result.MOVED);
    }

    @Test
    void aRenewalDoesNotUndoAReleaseByHand() {
        results(move(pod("a")));
        cluster.orders().put("node", "move.a", null, 0);

        assertThat(results(move(pod("a")))).containsExactly(Result.RELEASED);
        pass(200_000);
        assertThat(results(move(pod("a")))).containsExactly(Result.RELEASED);
        assertThat(published()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, true, 300, 300", "true, true, 3600, 600", "true, false, 300, 60", "false, false, 300, 300"})
    void aVictimGetsItsWholeGracePeriodWhileAFenceStopsIt(
            boolean enforcing, boolean reported, long ownSeconds, long graceSeconds) {
        PodBuilder slow = pod("a").editSpec()
                .withTerminationGracePeriodSeconds(ownSeconds)
                .endSpec();
        enforce = enforcing;
        Decision hold = hold(slow, reported, false);

        results(edited(
                decision(cause(slow)),
                json -> json.set("remedies", JsonMapper.shared().valueToTree(hold.remedies()))));

        assertThat(cluster.requests)
                .extracting(ScriptedCluster.Request::graceSeconds)
                .containsExactly(graceSeconds);
    }

    @Test
    void aRefusedEvictionIsCountedForTheAlertOnlyWhileThePodIsHeld() {
        Telemetry telemetry = new Telemetry("test");
        OutcomeMetrics metrics = new OutcomeMetrics(telemetry);
        cluster.answer(Result.BLOCKED_BY_PDB, Result.BLOCKED_BY_PDB);
        results(hold(pod("held"), true, false));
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
        results(move(pod("a")));
        journal.ledger().addUnread(0, new UnreadOutcomes.Entry(journal.nowMillis(), false, "", null));

        assertThat(outcomes(move(pod("b"))).get(0).detail()).contains("counting 1 outcome(s)");
        assertThat(results(move(pod("a")))).containsExactly(Result.MOVED);
    }
}
