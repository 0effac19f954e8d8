package dev.spillway.cli.ui;

import dev.spillway.cli.audit.Assessment;
import dev.spillway.cli.audit.Costs;
import dev.spillway.cli.audit.EpisodeSummary;
import java.util.List;
import java.util.stream.Stream;

/** What happened, the latest first, with one sentence each. */
record IncidentsView(int matching, List<Row> rows) {
    static final int MAX_ROWS = 200;

    record Row(
            String id, long timeMillis, String node, Assessment assessment, String label, String story, Costs costs) {
        static Row of(IncidentLog.Entry entry) {
            EpisodeSummary.Line line = entry.line();
            return new Row(
                    line.incident(),
                    entry.first().origin().timeMillis(),
                    line.node(),
                    line.assessment(),
                    line.assessment().label(),
                    line.story(),
                    line.costs());
        }
    }

    static Stream<IncidentLog.Entry> matching(FleetState fleet, Query query) {
        return fleet.incidents().all().stream()
                .filter(entry -> query.takes(entry.line().node(), entry.line().pool(), entry::pods));
    }

    static IncidentsView of(Stream<IncidentLog.Entry> entries) {
        List<IncidentLog.Entry> all = entries.toList();
        return new IncidentsView(
                all.size(), all.stream().limit(MAX_ROWS).map(Row::of).toList());
    }
}
