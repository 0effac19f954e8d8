package dev.spillway.actuator.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.policy.OwnLimit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node may have two resizes a minute, and the cluster three. */
class ResizeLedgerTest {
    private static final OwnLimit.Budgets BUDGETS = new OwnLimit.Budgets(
            new OwnLimit.Budget(2, Duration.ofMinutes(1)), new OwnLimit.Budget(3, Duration.ofMinutes(1)));

    private final ResizeLedger ledger = new ResizeLedger();
    private long offset;

    private void record(String node, Result result, Long intentOffset) {
        ledger.add(new Logged<>(
                0,
                offset++,
                1_000,
                new Outcome(
                        "d",
                        "d",
                        node,
                        0,
                        result,
                        false,
                        null,
                        intentOffset,
                        false,
                        false,
                        0,
                        null,
                        "",
                        null,
                        null,
                        null)));
    }

    private Optional<String> refusal(String node, boolean dryRun, long nowMillis) {
        return ledger.overBudget(BUDGETS, node, dryRun, new UnreadOutcomes(List.of()), offset, nowMillis)
                .map(Refusal::detail);
    }

    @Test
    void aNodesBudgetIsItsOwnAndFreesAfterItsPeriod() {
        record("a", Result.INTENT, null);
        record("a", Result.INTENT, null);

        assertThat(refusal("a", false, 60_999)).get().asString().startsWith("the node budget of 2 resizes");
        assertThat(refusal("a", false, 61_000)).isEmpty();
        assertThat(refusal("a", true, 1_000)).isEmpty();
        assertThat(refusal("b", false, 1_000)).isEmpty();
    }

    @Test
    void aResizeWhoseOutcomeCannotBeReadCountsAgainstTheCluster() {
        record("a", Result.INTENT, null);
        record("b", Result.INTENT, null);
        UnreadOutcomes unread = new UnreadOutcomes(List.of(UnreadOutcomes.Entry.of(1_000, false, "c", Map.of())));

        assertThat(ledger.overBudget(BUDGETS, "d", false, unread, offset, 1_000).map(Refusal::detail))
                .get()
                .asString()
                .startsWith("the cluster budget of 3 resizes");
    }

    @ParameterizedTest
    @CsvSource({"RESIZED, true", "UNKNOWN, true", "RESIZE_INFEASIBLE, false"})
    void anIntentIsRefundedOnlyIfItsResizeWasSurelyNotMade(Result result, boolean spent) {
        record("a", Result.INTENT, null);
        record("a", Result.INTENT, null);
        record("a", result, 0L);

        assertThat(refusal("a", false, 1_000).isPresent()).isEqualTo(spent);
    }
}
