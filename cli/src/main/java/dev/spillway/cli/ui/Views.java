package dev.spillway.cli.ui;

import java.util.Optional;

/** Finds the view that a query names. The live page and a saved one get the same. */
final class Views {
    private Views() {}

    /** Empty for an unknown view, node, incident or workload. */
    static Optional<?> of(FleetState fleet, Source source, Query query, Details details) {
        return switch (query.view()) {
            case "fleet" -> Optional.of(FleetView.of(fleet, source, query));
            case "node" -> fleet.node(query.id()).map(node -> NodeView.of(node, fleet, source, query, details));
            case "incidents" -> Optional.of(IncidentsView.of(IncidentsView.matching(fleet, query)));
            case "incident" -> fleet.incidents().find(query.id()).map(entry -> IncidentView.of(entry, details));
            case "workloads" -> Optional.of(WorkloadsView.of(fleet, query));
            case "workload" -> WorkloadsView.one(fleet, query.id(), details);
            case "value" -> Optional.of(ValueView.of(fleet, query));
            default -> Optional.empty();
        };
    }
}
