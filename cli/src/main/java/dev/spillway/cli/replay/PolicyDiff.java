package dev.spillway.cli.replay;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the evictions of two policies. Repeats that name the same pod within an episode count once. */
public final class PolicyDiff {
    /** Evictions further apart than this are not for the same shortage. */
    private static final long SAME_SHORTAGE_MILLIS = 600_000;

    /** What the other policy does about one eviction. */
    public enum Change {
        SAME,
        EARLIER,
        LATER,
        OTHER_VICTIM,
        ADDED,
        DROPPED
    }

    /**
     * One eviction under either policy or both.
     *
     * @param historyValid false after the first difference on the node: the samples from then on would have been others
     */
    public record Row(
            Change change,
            String node,
            long timeMillis,
            @Nullable Double shiftSeconds,
            @Nullable Side before,
            @Nullable Side after,
            boolean historyValid) {}

    public record Side(
            String decisionId, Rule rule, @Nullable Integer numaNode, String victim) {}

    private PolicyDiff() {}

    public static List<Row> of(List<Decision> before, List<Decision> after) {
        Map<String, List<Decision>> old = evictionsByNode(before);
        Map<String, List<Decision>> fresh = evictionsByNode(after);
        return Stream.concat(old.keySet().stream(), fresh.keySet().stream())
                .distinct()
                .sorted()
                .flatMap(
                        node -> ofNode(old.getOrDefault(node, List.of()), fresh.getOrDefault(node, List.of())).stream())
                .toList();
    }

    private static Map<String, List<Decision>> evictionsByNode(List<Decision> decisions) {
        Set<String> seen = new HashSet<>();
        return decisions.stream()
                .filter(decision -> decision.kind() == Kind.EVICT
                        && !decision.candidates().isEmpty()
                        && seen.add(decision.episodeId() + victim(decision).uid()))
                .collect(Collectors.groupingBy(Decision::node));
    }

    private static List<Row> ofNode(List<Decision> before, List<Decision> after) {
        List<Decision> oldLeft = new ArrayList<>(before);
        List<Decision> freshLeft = new ArrayList<>(after);
        List<Row> rows = new ArrayList<>();
        for (boolean sameVictim : List.of(true, false)) {
            for (Decision old : List.copyOf(oldLeft)) {
                freshLeft.stream()
                        .filter(fresh -> Math.abs(millis(fresh) - millis(old)) <= SAME_SHORTAGE_MILLIS
                                && victim(fresh).equals(victim(old)) == sameVictim)
                        .min(Comparator.comparingLong(fresh -> Math.abs(millis(fresh) - millis(old))))
                        .ifPresent(fresh -> {
                            oldLeft.remove(old);
                            freshLeft.remove(fresh);
                            rows.add(pair(old, fresh, sameVictim));
                        });
            }
        }
        oldLeft.forEach(old -> rows.add(new Row(Change.DROPPED, old.node(), millis(old), null, side(old), null, true)));
        freshLeft.forEach(
                fresh -> rows.add(new Row(Change.ADDED, fresh.node(), millis(fresh), null, null, side(fresh), true)));
        long validUntilMillis = rows.stream()
                .filter(row -> row.change() != Change.SAME)
                .mapToLong(Row::timeMillis)
                .min()
                .orElse(Long.MAX_VALUE);
        return rows.stream()
                .sorted(Comparator.comparingLong(Row::timeMillis))
                .map(row -> new Row(
                        row.change(),
                        row.node(),
                        row.timeMillis(),
                        row.shiftSeconds(),
                        row.before(),
                        row.after(),
                        row.timeMillis() <= validUntilMillis))
                .toList();
    }

    private static Row pair(Decision old, Decision fresh, boolean sameVictim) {
        long shiftMillis = fresh.origin().uptimeMillis() - old.origin().uptimeMillis();
        Change timing = shiftMillis < 0 ? Change.EARLIER : Change.LATER;
        Change change = !sameVictim ? Change.OTHER_VICTIM : shiftMillis == 0 ? Change.SAME : timing;
        return new Row(
                change,
                old.node(),
                Math.min(millis(old), millis(fresh)),
                shiftMillis / 1e3,
                side(old),
                side(fresh),
                true);
    }

    private static Side side(Decision decision) {
        return new Side(
                decision.id(),
                decision.rule(),
                decision.numaNode(),
                victim(decision).path());
    }

    private static PodRef victim(Decision decision) {
        return decision.candidates().get(0).pod();
    }

    private static long millis(Decision decision) {
        return decision.origin().timeMillis();
    }
}
