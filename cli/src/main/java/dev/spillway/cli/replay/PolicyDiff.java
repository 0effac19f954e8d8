package dev.spillway.cli.replay;

import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Rule;
import dev.spillway.policy.Guards;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares what two policies do to pods: evictions, holds and moves. Evictions that name the same pod within an episode count
 * once, and so does a hold or a move until its pod is released.
 */
final class PolicyDiff {
    /** Actions further apart than this are not for the same shortage. */
    private static final long SAME_SHORTAGE_MILLIS = 600_000;

    private static final List<Kind> KINDS = List.of(Kind.HOLD, Kind.MOVE, Kind.EVICT);

    /** What the other policy does about one action. */
    enum Change {
        SAME,
        EARLIER,
        LATER,
        OTHER_VICTIM,
        ADDED,
        DROPPED,
        /** The same pod, but only the other policy's enforcement covers it. */
        NOW_ENFORCED,
        /** The same pod, which the other policy's enforcement leaves in dry-run. */
        NOW_DRY_RUN
    }

    /** A decision, with what says whether it may be carried out. */
    record Judged(Decision decision, Guards.Enforcement enforcement, Map<String, String> nodeLabels) {}

    /**
     * One action under either policy or both.
     *
     * @param historyValid false after the first difference on the node: the samples from then on would have been others
     */
    record Row(
            Kind kind,
            Change change,
            String node,
            long timeMillis,
            @Nullable Double shiftSeconds,
            @Nullable Side before,
            @Nullable Side after,
            boolean historyValid) {
        Row validUntil(long untilMillis) {
            return new Row(kind, change, node, timeMillis, shiftSeconds, before, after, timeMillis <= untilMillis);
        }
    }

    /** {@code enforceable} is true when the policy's enforcement covers the pod, whether or not the services ran with it on. */
    record Side(String decisionId, Rule rule, @Nullable Integer numaNode, String victim, boolean enforceable) {}

    private record Action(Decision decision, PodRef pod, boolean enforceable) {
        long timeMillis() {
            return decision.origin().timeMillis();
        }

        Side side() {
            return new Side(decision.id(), decision.rule(), decision.numaNode(), pod.path(), enforceable);
        }
    }

    private PolicyDiff() {}

    /** Takes each node's decisions in order. */
    static List<Row> of(List<Judged> before, List<Judged> after) {
        Map<String, List<Action>> old = actionsByNode(before);
        Map<String, List<Action>> fresh = actionsByNode(after);
        return Stream.concat(old.keySet().stream(), fresh.keySet().stream())
                .distinct()
                .sorted()
                .flatMap(node -> ofNode(old.getOrDefault(node, List.of()), fresh.getOrDefault(node, List.of())))
                .toList();
    }

    private static Map<String, List<Action>> actionsByNode(List<Judged> decisions) {
        Set<List<Object>> counted = new HashSet<>();
        List<Action> actions = new ArrayList<>();
        for (Judged judged : decisions) {
            Decision decision = judged.decision();
            boolean evicts = decision.kind() == Kind.EVICT;
            for (PodRef pod : decision.candidates().stream()
                    .map(Candidate::pod)
                    .limit(evicts ? 1 : Long.MAX_VALUE)
                    .toList()) {
                if (decision.kind() == Kind.RELEASE) {
                    KINDS.forEach(kind -> counted.remove(List.of(kind, pod.uid())));
                } else if (KINDS.contains(decision.kind())
                        && counted.add(List.of(evicts ? decision.episodeId() : decision.kind(), pod.uid()))) {
                    actions.add(new Action(
                            decision, pod, judged.enforcement().covers(pod.namespace(), judged.nodeLabels())));
                }
            }
        }
        return actions.stream()
                .collect(Collectors.groupingBy(action -> action.decision().node()));
    }

    private static Stream<Row> ofNode(List<Action> before, List<Action> after) {
        List<Action> oldLeft = new ArrayList<>(before);
        List<Action> freshLeft = new ArrayList<>(after);
        List<Row> rows = new ArrayList<>();
        for (boolean samePod : List.of(true, false)) {
            for (Action old : List.copyOf(oldLeft)) {
                freshLeft.stream()
                        .filter(fresh ->
                                fresh.decision().kind() == old.decision().kind()
                                        && Math.abs(fresh.timeMillis() - old.timeMillis()) <= SAME_SHORTAGE_MILLIS
                                        && fresh.pod().equals(old.pod()) == samePod)
                        .min(Comparator.comparingLong(fresh -> Math.abs(fresh.timeMillis() - old.timeMillis())))
                        .ifPresent(fresh -> {
                            oldLeft.remove(old);
                            freshLeft.remove(fresh);
                            rows.add(pair(old, fresh));
                        });
            }
        }
        oldLeft.forEach(old -> rows.add(new Row(
                old.decision().kind(),
                Change.DROPPED,
                old.decision().node(),
                old.timeMillis(),
                null,
                old.side(),
                null,
                true)));
        freshLeft.forEach(fresh -> rows.add(new Row(
                fresh.decision().kind(),
                Change.ADDED,
                fresh.decision().node(),
                fresh.timeMillis(),
                null,
                null,
                fresh.side(),
                true)));
        long validUntilMillis = rows.stream()
                .filter(row -> row.change() != Change.SAME)
                .mapToLong(Row::timeMillis)
                .min()
                .orElse(Long.MAX_VALUE);
        return rows.stream()
                .sorted(Comparator.comparingLong(Row::timeMillis))
                .map(row -> row.validUntil(validUntilMillis));
    }

    private static Row pair(Action old, Action fresh) {
        long shiftMillis = fresh.decision().origin().uptimeMillis()
                - old.decision().origin().uptimeMillis();
        return new Row(
                old.decision().kind(),
                change(old, fresh, shiftMillis),
                old.decision().node(),
                Math.min(old.timeMillis(), fresh.timeMillis()),
                shiftMillis / 1e3,
                old.side(),
                fresh.side(),
                true);
    }

    private static Change change(Action old, Action fresh, long shiftMillis) {
        if (!fresh.pod().equals(old.pod())) {
            return Change.OTHER_VICTIM;
        }
        if (fresh.enforceable() != old.enforceable()) {
            return fresh.enforceable() ? Change.NOW_ENFORCED : Change.NOW_DRY_RUN;
        }
        if (shiftMillis == 0) {
            return Change.SAME;
        }
        return shiftMillis < 0 ? Change.EARLIER : Change.LATER;
    }
}
