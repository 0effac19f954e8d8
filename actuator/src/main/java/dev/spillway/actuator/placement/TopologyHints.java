package dev.spillway.actuator.placement;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.NumaCapacity;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.ToIntFunction;

/** The sets of NUMA nodes with enough free exclusive CPUs, in the kubelet's order: by size, then by id. */
public final class TopologyHints {
    /** Preferred means that no narrower set could hold the request even on an idle machine. */
    public record Hint(List<Integer> numaNodes, boolean preferred) {}

    private final List<NumaCapacity> nodes;
    private final int limit;
    private final List<Hint> hints = new ArrayList<>();

    /** The most free CPUs that any [count] nodes from position [first] on have together. */
    private final long[][] best;

    private TopologyHints(List<NumaCapacity> nodes, int limit) {
        this.nodes = nodes;
        this.limit = limit;
        best = new long[nodes.size() + 1][];
        Arrays.setAll(best, first -> runningTotals(nodes.subList(first, nodes.size()), TopologyHints::free));
    }

    /** The first {@code limit} hints. The search never enters a branch without one, so its cost follows the limit and not 2^n. */
    static List<Hint> of(List<NumaCapacity> numaNodes, long cpus, int limit) {
        TopologyHints search = new TopologyHints(numaNodes, limit);
        long narrowest = Arrays.stream(runningTotals(numaNodes, NumaCapacity::cpus))
                .filter(total -> total < cpus)
                .count();
        for (int size = 1; size <= numaNodes.size(); size++) {
            search.extend(new ArrayDeque<>(), 0, size, cpus, size == narrowest);
        }
        return List.copyOf(search.hints);
    }

    private void extend(Deque<Integer> chosen, int first, int missing, long cpus, boolean preferred) {
        if (hints.size() >= limit || missing >= best[first].length || best[first][missing] < cpus) {
            return;
        }
        if (missing == 0) {
            hints.add(new Hint(List.copyOf(chosen), preferred));
            return;
        }
        chosen.addLast(nodes.get(first).id());
        extend(chosen, first + 1, missing - 1, cpus - free(nodes.get(first)), preferred);
        chosen.removeLast();
        extend(chosen, first + 1, missing, cpus, preferred);
    }

    /** The sums of the 0, 1, 2, ... largest. */
    private static long[] runningTotals(List<NumaCapacity> nodes, ToIntFunction<NumaCapacity> count) {
        int[] ascending = nodes.stream().mapToInt(count).sorted().toArray();
        long[] totals = new long[ascending.length + 1];
        for (int i = 1; i < totals.length; i++) {
            totals[i] = totals[i - 1] + ascending[ascending.length - i];
        }
        return totals;
    }

    private static int free(NumaCapacity node) {
        return requireNonNullElse(node.freeCpus(), 0);
    }
}
