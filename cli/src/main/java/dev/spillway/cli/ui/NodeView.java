package dev.spillway.cli.ui;

import java.util.List;
import java.util.stream.Stream;

/** One node: its scopes as bars, its pods, and their sizes over time. */
record NodeView(
        FleetView.Row row,
        List<Timeline.PodRow> pods,
        Charts charts,
        boolean pending,
        String problem,
        List<IncidentsView.Row> incidents) {
    private static final int CHARTED_PODS = 6;

    static NodeView of(NodeNow node, FleetState fleet, Source source, Query query, Details details) {
        Details.Found<Timeline> found = details.ofNode(node);
        Timeline timeline = found.value().orElseGet(() -> new Timeline(0));
        List<Timeline.PodRow> pods = timeline.pods();
        return new NodeView(
                FleetView.row(node, fleet, source),
                pods,
                Charts.of(
                        timeline.frames(),
                        timeline.clockOffsetMillis(),
                        Stream.concat(
                                pods.stream().limit(CHARTED_PODS).map(Timeline.PodRow::path), Stream.of(query.pod())),
                        fleet.incidents().decisionsOn(node.name()).stream()
                                .filter(decision ->
                                        timeline.isOfBoot(decision.origin().bootId()))),
                found.pending(),
                found.problem(),
                IncidentsView.of(fleet.incidents().on(node.name()).stream()).rows());
    }
}
