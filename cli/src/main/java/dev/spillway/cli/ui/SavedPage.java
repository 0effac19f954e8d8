package dev.spillway.cli.ui;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.service.Telemetry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves the page's views of a span as one file, which needs no server and no network. */
public final class SavedPage {
    private static final int MAX_CHARTED_NODES = 20;
    private static final int MAX_CHARTED_INCIDENTS = 50;
    private static final String NOT_SAVED =
            "This copy holds no samples for it. Run spillway report with --node, --since and --until.";

    private final FleetState fleet;
    private final Map<String, Timeline> byNode = new HashMap<>();
    private final Map<String, Timeline> byIncident = new HashMap<>();
    private Optional<Map<String, Advisor.Suggestion>> advice = Optional.empty();

    private SavedPage(History history, Span span, Predicate<AuditRow> selected) {
        fleet = new FleetState(selected);
        fleet.readAudit(history, span);
    }

    /** With no nodes named, it covers those that have incidents, or all if none has. It opens on the incident, if there is just one. */
    public static void writeReport(History history, Span span, Path file) throws IOException {
        SavedPage page = new SavedPage(history, span, row -> true);
        List<IncidentLog.Entry> incidents = page.fleet.incidents().all();
        Set<String> nodes = incidents.stream().map(entry -> entry.line().node()).collect(Collectors.toSet());
        page.readSamples(history, span.nodes().isEmpty() ? new Span(span.fromMillis(), span.toMillis(), nodes) : span);
        if (incidents.isEmpty() && page.fleet.nodes().isEmpty()) {
            throw new BadInputException(
                    "the range has no samples and no decisions to report; check --node, --since and --until");
        }
        String start = incidents.isEmpty() ? "fleet" : "incidents";
        page.write(
                history,
                incidents.size() == 1
                        ? Query.of("incident", incidents.get(0).line().incident())
                        : Query.of(start, ""),
                file);
    }

    /** It reads no samples, so it reaches back as far as decisions are kept. It opens on the Value view. */
    public static void writeScorecard(History history, Span span, Predicate<AuditRow> selected, Path file)
            throws IOException {
        new SavedPage(history, span, selected).write(history, Query.of("value", ""), file);
    }

    private void readSamples(History history, Span span) {
        Map<String, List<IncidentLog.Entry>> charted = fleet.incidents().all().stream()
                .limit(MAX_CHARTED_INCIDENTS)
                .collect(Collectors.groupingBy(entry -> entry.line().node()));
        Advisor advisor = new Advisor(Set.of());
        history.samples(span, sample -> {
            String node = sample.value().node();
            fleet.addSample(sample);
            advisor.add(sample);
            if (byNode.size() < MAX_CHARTED_NODES || byNode.containsKey(node)) {
                byNode.computeIfAbsent(node, first -> new Timeline(Long.MAX_VALUE))
                        .add(sample, fleet.policies());
            }
            for (IncidentLog.Entry entry : charted.getOrDefault(node, List.of())) {
                if (Details.around(entry).has(sample.timeMillis(), node)
                        && Objects.equals(
                                sample.value().bootId(), entry.first().origin().bootId())) {
                    byIncident
                            .computeIfAbsent(entry.line().incident(), first -> new Timeline(Long.MAX_VALUE))
                            .add(sample, fleet.policies());
                }
            }
        });
        advice = Optional.of(advisor.suggestions());
    }

    private void write(History history, Query start, Path file) throws IOException {
        Source source = Source.stored(history, fleet, "Saved by Spillway " + Telemetry.VERSION);
        Query all = Query.of("", "");
        Map<String, Object> views = new TreeMap<>();
        Stream.of(
                        Stream.of("fleet", "incidents", "workloads", "value").map(view -> Query.of(view, "")),
                        FleetView.of(fleet, source, all).rows().stream().map(row -> Query.of("node", row.node())),
                        IncidentsView.of(fleet.incidents().all().stream()).rows().stream()
                                .map(row -> Query.of("incident", row.id())),
                        WorkloadsView.of(fleet, all).rows().stream().map(row -> Query.of("workload", row.id())))
                .flatMap(queries -> queries)
                .forEach(query -> Views.of(fleet, source, query, new Kept())
                        .ifPresent(view -> views.put(query.view() + "/" + query.id(), view)));
        byte[] html = Page.saved(
                Map.of("start", start, "source", source, "banner", Banner.of(fleet, source), "views", views));
        WholeFile.replace(file, out -> out.write(html));
    }

    private final class Kept implements Details {
        @Override
        public Found<Timeline> ofNode(NodeNow node) {
            return found(byNode.get(node.name()));
        }

        @Override
        public Found<Timeline> ofIncident(IncidentLog.Entry incident) {
            return found(byIncident.get(incident.line().incident()));
        }

        @Override
        public Found<Advisor.Suggestion> adviceFor(String workload, List<NodeNow> nodes) {
            return new Found<>(advice.map(known -> known.get(workload)), false, advice.isEmpty() ? NOT_SAVED : "");
        }

        private Found<Timeline> found(@Nullable Timeline timeline) {
            return new Found<>(Optional.ofNullable(timeline), false, timeline == null ? NOT_SAVED : "");
        }
    }
}
