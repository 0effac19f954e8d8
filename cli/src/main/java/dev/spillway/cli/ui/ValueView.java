package dev.spillway.cli.ui;

import dev.spillway.cli.audit.Assessment;
import dev.spillway.cli.audit.EpisodeSummary;
import dev.spillway.cli.audit.Total;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What was stopped, what was missed and what it cost, and how much requested memory was never used.
 *
 * @param neverUsedNodes that memory, in nodes of the fleet's mean size
 * @param watchedSeconds over how long the pods' peaks were taken
 */
record ValueView(
        List<Count> counts,
        Total total,
        List<Total> byPool,
        List<Total> byNamespace,
        List<Total> byWorkload,
        long requestedBytes,
        long neverUsedBytes,
        double neverUsedNodes,
        long watchedSeconds) {
    private static final int MAX_GROUPS = 100;

    record Count(Assessment assessment, String label, String meaning, long incidents) {}

    static ValueView of(FleetState fleet, Query query) {
        List<EpisodeSummary.Line> lines = IncidentsView.matching(fleet, query)
                .map(IncidentLog.Entry::line)
                .toList();
        long requestedBytes = 0;
        long neverUsedBytes = 0;
        for (NodeNow node : fleet.nodes()) {
            for (PodUse use : query.takesPool(node.pool()) ? node.pods() : List.<PodUse>of()) {
                if (query.takesNamespace(use.pod()) && (query.finds(node.name()) || query.finds(use.pod()))) {
                    requestedBytes += use.requestBytes();
                    neverUsedBytes += use.neverUsedBytes();
                }
            }
        }
        double nodeBytes = fleet.nodes().stream()
                .filter(node -> query.takesPool(node.pool()))
                .mapToLong(NodeNow::sizeBytes)
                .filter(bytes -> bytes > 0)
                .average()
                .orElse(1);
        Function<Total.By, List<Total>> totals =
                by -> Total.of(by, lines).stream().limit(MAX_GROUPS).toList();
        return new ValueView(
                Stream.of(Assessment.values())
                        .map(each -> new Count(
                                each,
                                each.label(),
                                each.meaning(),
                                lines.stream()
                                        .filter(line -> line.assessment() == each)
                                        .count()))
                        .toList(),
                totals.apply(Total.By.FLEET).get(0),
                totals.apply(Total.By.POOL),
                totals.apply(Total.By.NAMESPACE),
                totals.apply(Total.By.WORKLOAD),
                requestedBytes,
                neverUsedBytes,
                (double) neverUsedBytes / nodeBytes,
                fleet.watchedSeconds());
    }
}
