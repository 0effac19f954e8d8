package dev.spillway.actuator.guard;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Guards;
import dev.spillway.policy.Remedies;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The holds and moves that the outcomes topic records. A remedy costs its budgets once, from its first intent, unless that is refused. */
public final class RemedyLedger {
    /** One remedy, through all its renewals. Dry-run ones are apart. */
    private record Id(String key, long sinceUptimeMillis, boolean dryRun) {
        static Id of(Order order, boolean dryRun) {
            return new Id(order.key(), order.sinceUptimeMillis(), dryRun);
        }
    }

    /** {@code untilMillis} is when its latest published order dies; null while none is published. */
    private record Entry(
            String node,
            long firstOffset,
            long firstMillis,
            @Nullable Long untilMillis,
            boolean released) {}

    /** How far a remedy has come. */
    public enum Standing {
        NEW,
        IN_FORCE,
        RELEASED
    }

    /** In the order of their latest records, so that forgetting looks only at the oldest. */
    private final Map<Id, Entry> entries = new LinkedHashMap<>();

    synchronized void add(Logged<Outcome> record, Order order) {
        Outcome outcome = record.value();
        Entry first = new Entry(outcome.node(), record.offset(), record.timeMillis(), null, false);
        Id id = Id.of(order, outcome.dryRun());
        Entry known = entries.remove(id);
        Entry entry = requireNonNullElse(known, first);
        Entry next = switch (outcome.result()) {
            case ORDER_INTENT -> entry;
            case HELD, MOVED ->
                new Entry(entry.node(), entry.firstOffset(), entry.firstMillis(), order.expiresAtMillis(), false);
            case RELEASED ->
                known == null
                        ? null
                        : new Entry(entry.node(), entry.firstOffset(), entry.firstMillis(), entry.untilMillis(), true);
            // A write that went unanswered may have landed.
            case UNKNOWN -> known;
            default -> known == null || known.untilMillis() == null ? null : known;
        };
        if (next != null) {
            entries.put(id, next);
        }
        for (Iterator<Entry> oldest = entries.values().iterator();
                oldest.hasNext() && isForgotten(oldest.next(), record.timeMillis()); ) {
            oldest.remove();
        }
    }

    private static boolean isForgotten(Entry entry, long nowMillis) {
        return nowMillis - requireNonNullElse(entry.untilMillis(), entry.firstMillis())
                > Guards.LONGEST_MEMORY.toMillis();
    }

    public synchronized Standing standing(Order order, boolean dryRun, long nowMillis) {
        Entry entry = entries.get(Id.of(order, dryRun));
        if (entry != null && entry.released()) {
            return Standing.RELEASED;
        }
        return entry != null && isInForce(entry, nowMillis) ? Standing.IN_FORCE : Standing.NEW;
    }

    public synchronized boolean isHeld(String uid, boolean dryRun, long nowMillis) {
        String key = Order.key(RemedyKind.HOLD, uid);
        return entries.entrySet().stream()
                .anyMatch(entry -> entry.getKey().key().equals(key)
                        && entry.getKey().dryRun() == dryRun
                        && isInForce(entry.getValue(), nowMillis));
    }

    private static boolean isInForce(Entry entry, long nowMillis) {
        return !entry.released() && requireNonNullElse(entry.untilMillis(), Long.MIN_VALUE) > nowMillis;
    }

    /** Why the other remedies, whose first intents precede that offset, leave no budget for this one, if so. */
    public synchronized Optional<Refusal> overBudget(
            Remedies.Budgets budgets,
            String node,
            Order order,
            boolean dryRun,
            UnreadOutcomes unread,
            long beforeOffset,
            long nowMillis) {
        List<Entry> others = entries.entrySet().stream()
                .filter(entry -> entry.getKey().dryRun() == dryRun
                        && entry.getKey().key().startsWith(Order.key(RemedyKind.MOVE, ""))
                        && !entry.getKey().equals(Id.of(order, dryRun))
                        && entry.getValue().firstOffset() < beforeOffset)
                .map(Map.Entry::getValue)
                .toList();
        return spent("cluster", budgets.cluster(), others.stream(), unread, nowMillis)
                .or(() -> spent(
                        "node",
                        budgets.node(),
                        others.stream().filter(entry -> entry.node().equals(node)),
                        unread,
                        nowMillis));
    }

    private static Optional<Refusal> spent(
            String name, Remedies.Budget budget, Stream<Entry> entries, UnreadOutcomes unread, long nowMillis) {
        long unreadCount = unread.countWithin(budget.per(), nowMillis);
        return entries.filter(entry -> nowMillis - entry.firstMillis()
                                                < budget.per().toMillis())
                                        .count()
                                + unreadCount
                        < budget.remedies()
                ? Optional.empty()
                : Optional.of(new Refusal(
                        Result.BUDGET_EXCEEDED,
                        "the " + name + " budget of " + budget.remedies() + " remedies in "
                                + Units.seconds((double) budget.per().toSeconds()) + " is spent"
                                + UnreadOutcomes.mention(unreadCount),
                        false));
    }
}
