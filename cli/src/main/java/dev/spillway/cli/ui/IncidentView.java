package dev.spillway.cli.ui;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.text.Words;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One incident: a sentence, a chart with its decisions marked, its steps, the ranking, and why each other pod was spared. */
record IncidentView(
        IncidentsView.Row row,
        String meaning,
        List<String> workloads,
        List<String> facts,
        Charts charts,
        boolean pending,
        String problem,
        List<Step> steps,
        int omittedSteps,
        List<Reason> ranking,
        List<Reason> spared) {
    private static final int MAX_STEPS = 60;
    private static final int MAX_CHARTED = 4;

    record Step(String id, long timeMillis, Kind kind, Rule rule, String summary, List<String> outcomes) {}

    record Reason(String pod, String why) {}

    static IncidentView of(IncidentLog.Entry entry, Details details) {
        Details.Found<Timeline> found = details.ofIncident(entry);
        Timeline timeline = found.value().orElseGet(() -> new Timeline(0));
        Origin origin = entry.first().origin();
        long clockOffsetMillis = origin.timeMillis() - origin.uptimeMillis();
        // Where there are too many, repeats make way for evictions, kills and the end.
        Set<AuditRow> kept = entry.rows().stream()
                .sorted(Comparator.comparing(row -> !isTurningPoint(row)))
                .limit(MAX_STEPS)
                .collect(Collectors.toSet());
        List<AuditRow> shown = entry.rows().stream().filter(kept::contains).toList();
        Decision chief = entry.rows().stream()
                .max(Comparator.comparing(IncidentView::evicts)
                        .thenComparing(row -> row.decision().kind() == Kind.EVICT)
                        .thenComparing(row -> !row.decision().passedOver().isEmpty()))
                .orElseThrow()
                .decision();
        return new IncidentView(
                IncidentsView.Row.of(entry),
                entry.line().assessment().meaning(),
                entry.pods().map(Advisor::keyOf).distinct().limit(MAX_CHARTED).toList(),
                Stream.concat(
                                chief.causes().stream().limit(MAX_CHARTED).map(Cause::text),
                                chief.readings().stream().map(Reading::text))
                        .toList(),
                Charts.of(
                        timeline.frames(),
                        clockOffsetMillis,
                        entry.pods().limit(MAX_CHARTED).map(PodRef::path),
                        shown.stream().map(AuditRow::decision)),
                found.pending(),
                found.problem(),
                shown.stream().map(row -> step(row, clockOffsetMillis)).toList(),
                entry.rows().size() - shown.size(),
                chief.candidates().stream()
                        .filter(candidate -> chief.kind() == Kind.EVICT)
                        .map(candidate -> new Reason(candidate.pod().path(), candidate.why()))
                        .toList(),
                chief.passedOver().stream()
                        .map(passed -> new Reason(passed.pod().path(), Words.reason(passed)))
                        .toList());
    }

    private static boolean evicts(AuditRow row) {
        return row.outcomes().stream().anyMatch(outcome -> outcome.value().result() == Result.EVICTED);
    }

    private static boolean isTurningPoint(AuditRow row) {
        return evicts(row)
                || row.decision().kind() == Kind.OOM_KILL
                || row.decision().kind() == Kind.RELIEVED;
    }

    private static Step step(AuditRow row, long clockOffsetMillis) {
        Decision decision = row.decision();
        return new Step(
                decision.id(),
                decision.origin().uptimeMillis() + clockOffsetMillis,
                decision.kind(),
                decision.rule(),
                decision.summary(),
                row.outcomes().stream()
                        .map(Logged::value)
                        .filter(outcome -> outcome.result() != Result.HELD && outcome.result() != Result.RELEASED)
                        .map(Words::outcome)
                        .toList());
    }
}
