package dev.spillway.cli.ui;

import dev.spillway.model.Support;
import dev.spillway.policy.PolicySet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What every view says at its top: the mode, the silent nodes, and the choices of the filters. */
record Banner(
        Mode mode,
        String modeText,
        int nodes,
        int silentNodes,
        List<String> someSilent,
        List<String> namespaces,
        List<String> pools,
        long droppedUntilMillis) {
    private static final int MAX_NAMED = 5;
    private static final int MAX_NAMESPACES = 1000;

    enum Mode {
        DRY_RUN,
        FENCES_ONLY,
        /** Fences are in force, and nothing shows yet whether the actuator evicts. */
        FENCES,
        ENFORCING,
        PAUSED,
        UNKNOWN
    }

    static Banner of(FleetState fleet, Source source) {
        List<String> silent = fleet.nodes().stream()
                .filter(source::findsSilent)
                .map(NodeNow::name)
                .sorted()
                .toList();
        Map<Support, Long> fencing = fleet.nodes().stream()
                .filter(node -> !source.findsSilent(node))
                .collect(Collectors.groupingBy(NodeNow::fencing, Collectors.counting()));
        long fenced = fencing.getOrDefault(Support.READY, 0L);
        Mode mode = modeOf(fleet, fencing, source.evicts() != null ? source.evicts() : fleet.evicts());
        String fences = fenced == 0
                ? "No node keeps fences. "
                : "Fences are in force on " + fenced + " of " + fleet.nodes().size() + " nodes. ";
        String text = switch (mode) {
            case DRY_RUN -> "Spillway only records what it would do.";
            case FENCES_ONLY -> fences + "Nobody is evicted.";
            case FENCES -> fences + "No eviction shows yet whether the actuator enforces.";
            case ENFORCING -> fences + "Pods are evicted where the policy allows it.";
            case PAUSED -> "Nobody is evicted until someone runs spillway resume.";
            case UNKNOWN -> "No node has said whether it keeps fences.";
        };
        Set<String> namespaces = new HashSet<>();
        fleet.nodes()
                .forEach(node ->
                        node.pods().forEach(use -> namespaces.add(use.pod().namespace())));
        return new Banner(
                mode,
                text,
                fleet.nodes().size(),
                silent.size(),
                silent.stream().limit(MAX_NAMED).toList(),
                namespaces.stream().sorted().limit(MAX_NAMESPACES).toList(),
                fleet.policies().pools().stream().map(PolicySet.Pool::name).toList(),
                fleet.incidents().droppedUntilMillis());
    }

    private static Mode modeOf(FleetState fleet, Map<Support, Long> fencing, @Nullable Boolean evicts) {
        if (fencing.containsKey(Support.PAUSED)) {
            return Mode.PAUSED;
        }
        if (fleet.policies().enforcesNowhere()) {
            return Mode.DRY_RUN;
        }
        if (Boolean.TRUE.equals(evicts)) {
            return Mode.ENFORCING;
        }
        if (fencing.containsKey(Support.READY)) {
            return evicts == null ? Mode.FENCES : Mode.FENCES_ONLY;
        }
        return evicts == null && Set.of(Support.UNKNOWN).containsAll(fencing.keySet()) ? Mode.UNKNOWN : Mode.DRY_RUN;
    }
}
