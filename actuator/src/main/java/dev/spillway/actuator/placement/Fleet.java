package dev.spillway.actuator.placement;

import dev.spillway.model.Capacity;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The latest capacity record of each node. */
public final class Fleet {
    /** Four missed records. A silent collector's node is no place to send a pod. */
    public static final Duration FRESH_FOR = Duration.ofMinutes(2);

    private static final int MAX_NODES = 50_000;
    private static final int MAX_EXAMPLES = 5;

    private final Map<String, Logged<Capacity>> capacities = new ConcurrentHashMap<>();

    public void add(Logged<Capacity> record) {
        if (capacities.size() >= MAX_NODES) {
            capacities.values().removeIf(old -> record.timeMillis() - old.timeMillis() > FRESH_FOR.toMillis());
        }
        if (capacities.size() < MAX_NODES && record.value().numaNodes().size() <= Sample.MAX_NUMA_NODES) {
            capacities.put(record.value().node(), record);
        }
    }

    /** True when that node's collector has reported lately. */
    public boolean hasHeardFrom(String node, long nowMillis) {
        Logged<Capacity> record = capacities.get(node);
        return record != null && nowMillis - record.timeMillis() <= FRESH_FOR.toMillis();
    }

    /** Every node's fit: those that fit first, roomiest first. */
    public List<Fit> fits(Demand pod, Collection<NodeView> nodes, long nowMillis) {
        return nodes.stream()
                .map(node -> fit(pod, node, nowMillis))
                .sorted(Comparator.comparing((Fit fit) -> !fit.fits())
                        .thenComparing(fit -> -fit.copies())
                        .thenComparing(Fit::node))
                .toList();
    }

    private Fit fit(Demand pod, NodeView node, long nowMillis) {
        Logged<Capacity> record = capacities.get(node.name());
        return Fit.of(
                pod,
                node,
                record == null || nowMillis - record.timeMillis() > FRESH_FOR.toMillis() ? null : record.value());
    }

    /** It stops at the first node that fits, since an eviction is waiting. */
    public boolean fitsElsewhere(Demand pod, String ownNode, Collection<NodeView> nodes, long nowMillis) {
        return nodes.stream()
                .anyMatch(node -> !node.name().equals(ownNode)
                        && fit(pod, node, nowMillis).fits());
    }

    public FitSummary elsewhere(Demand pod, String ownNode, Collection<NodeView> nodes, long nowMillis) {
        List<Fit> judged = fits(pod, nodes, nowMillis).stream()
                .filter(fit ->
                        !fit.node().equals(ownNode) && !fit.obstacles().contains(Fit.Obstacle.NO_CAPACITY_RECORD))
                .toList();
        List<String> fitting = judged.stream().filter(Fit::fits).map(Fit::node).toList();
        return new FitSummary(
                judged.size(),
                fitting.size(),
                fitting.stream().limit(MAX_EXAMPLES).toList());
    }
}
