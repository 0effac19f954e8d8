package dev.spillway.cli.ui;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.cli.history.Span;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the views of one node, incident or workload need of the samples, which are too many to keep for the whole fleet. */
interface Details {
    /** {@code problem} says why the samples could not be read, and is empty if they could. */
    record Found<T>(Optional<T> value, boolean pending, String problem) {}

    Found<Timeline> ofNode(NodeNow node);

    Found<Timeline> ofIncident(IncidentLog.Entry incident);

    /** {@code nodes} are those that run the workload, the most telling first. */
    Found<Advisor.Suggestion> adviceFor(String workload, List<NodeNow> nodes);

    /** An incident's chart begins five minutes before it, and ends a minute after its latest decision, or within six hours. */
    static Span around(IncidentLog.Entry incident) {
        long fromMillis = incident.first().origin().timeMillis();
        long toMillis = Math.min(
                incident.last().origin().timeMillis(),
                fromMillis + Duration.ofHours(6).toMillis());
        return new Span(fromMillis, toMillis, Set.of(incident.line().node()))
                .widened(Duration.ofMinutes(5), Duration.ofMinutes(1));
    }
}
