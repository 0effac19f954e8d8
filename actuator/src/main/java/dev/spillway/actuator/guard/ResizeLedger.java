package dev.spillway.actuator.guard;

import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Guards;
import dev.spillway.policy.OwnLimit;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The resizes that the outcomes topic records. A resize costs its budgets from its intent, unless a later record says that it was not made. */
public final class ResizeLedger {
    private final NavigableMap<Long, Logged<Outcome>> intents = new TreeMap<>();

    synchronized void add(Logged<Outcome> record) {
        Outcome outcome = record.value();
        Long intentOffset = outcome.intentOffset();
        if (outcome.result().isIntent()) {
            intents.put(record.offset(), record);
        } else if (intentOffset != null && outcome.result() != Result.RESIZED && outcome.result() != Result.UNKNOWN) {
            intents.remove(intentOffset);
        }
        while (!intents.isEmpty()
                && record.timeMillis() - intents.firstEntry().getValue().timeMillis()
                        > Guards.LONGEST_MEMORY.toMillis()) {
            intents.pollFirstEntry();
        }
    }

    /** Why the resizes whose intents precede that offset leave no budget for another, if so. Dry runs have budgets of their own. */
    public synchronized Optional<Refusal> overBudget(
            OwnLimit.Budgets budgets,
            String node,
            boolean dryRun,
            UnreadOutcomes unread,
            long beforeOffset,
            long nowMillis) {
        List<Logged<Outcome>> earlier = intents.headMap(beforeOffset).values().stream()
                .filter(intent -> intent.value().dryRun() == dryRun)
                .toList();
        return spent("cluster", budgets.cluster(), earlier.stream(), unread, nowMillis)
                .or(() -> spent(
                        "node",
                        budgets.node(),
                        earlier.stream().filter(intent -> intent.value().node().equals(node)),
                        unread,
                        nowMillis));
    }

    private static Optional<Refusal> spent(
            String name,
            OwnLimit.Budget budget,
            Stream<Logged<Outcome>> earlier,
            UnreadOutcomes unread,
            long nowMillis) {
        long unreadCount = unread.countWithin(budget.per(), nowMillis);
        long count = earlier.filter(
                        intent -> nowMillis - intent.timeMillis() < budget.per().toMillis())
                .count();
        return count + unreadCount < budget.resizes()
                ? Optional.empty()
                : Optional.of(new Refusal(
                        Result.BUDGET_EXCEEDED,
                        "the " + name + " budget of " + budget.resizes() + " resizes in "
                                + Units.seconds((double) budget.per().toSeconds()) + " is spent"
                                + UnreadOutcomes.mention(unreadCount),
                        true));
    }
}
