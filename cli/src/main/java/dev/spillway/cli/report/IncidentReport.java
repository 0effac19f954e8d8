package dev.spillway.cli.report;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.history.Elapsed;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.cli.text.Html;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Reading;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Units;
import dev.spillway.platform.service.Telemetry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the report for the nodes of a span. With no nodes named, it covers those that have decisions, or all if none has. */
public final class IncidentReport {
    private static final int MAX_NODES = 20;
    private static final int MAX_DECISIONS_PER_NODE = 200;

    record NodeSection(
            String name,
            String range,
            List<ScopeCharts> scopes,
            List<DecisionCard> decisions,
            @Nullable Integer omitted) {}

    record DecisionCard(
            String id,
            Kind kind,
            String style,
            String when,
            String scope,
            Rule rule,
            String summary,
            List<String> readings,
            List<Ranked> ranking,
            boolean hasRanking,
            List<Passed> passedOver,
            boolean hasPassedOver,
            List<String> outcomes) {}

    record Ranked(int rank, String pod, String workload, boolean cause, String frees, String why) {}

    record Passed(String pod, String reason) {}

    private final Map<String, List<Logged<Outcome>>> outcomes;
    private final Map<String, Timeline> timelines = new TreeMap<>();
    private final Map<String, Long> elapsedMillisByDecision = new HashMap<>();
    private final Map<String, List<Decision>> decisionsByNode;
    private final boolean recording;

    private IncidentReport(History history, Span span) {
        recording = history instanceof TraceHistory;
        outcomes = history.outcomesByDecision(span);
        decisionsByNode = history.decisionList(span).stream()
                .filter(decision -> decision.kind() != Kind.POLICY)
                .collect(Collectors.groupingBy(Decision::node));
        Map<String, List<Decision>> bySample = decisionsByNode.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(decision ->
                        decision.origin().partition() + "/" + decision.origin().offset()));
        decisionsByNode.keySet().forEach(this::timelineOf);
        Elapsed elapsed = new Elapsed();
        history.samples(
                span.nodes().isEmpty() ? new Span(span.fromMillis(), span.toMillis(), decisionsByNode.keySet()) : span,
                sample -> {
                    long elapsedMillis = elapsed.millisAt(sample);
                    timelineOf(sample.value().node()).add(sample, elapsedMillis);
                    bySample.getOrDefault(sample.partition() + "/" + sample.offset(), List.of())
                            .forEach(decision -> elapsedMillisByDecision.put(decision.id(), elapsedMillis));
                });
    }

    public static void write(History history, Span span, Path file) throws IOException {
        IncidentReport report = new IncidentReport(history, span);
        if (report.timelines.isEmpty()) {
            throw new BadInputException(
                    "the range has no samples and no decisions to report; check --node, --since and --until");
        }
        Map<String, Object> page = Map.of(
                "recording",
                report.recording,
                "version",
                Telemetry.VERSION,
                "nodes",
                report.timelines.keySet().stream().map(report::section).toList());
        WholeFile.replace(file, out -> Html.write(IncidentReport.class, "report.mustache", page, out));
    }

    private Timeline timelineOf(String node) {
        if (timelines.size() == MAX_NODES && !timelines.containsKey(node)) {
            throw new BadInputException("a report covers at most " + MAX_NODES + " nodes; choose them with --node");
        }
        return timelines.computeIfAbsent(node, name -> new Timeline());
    }

    private NodeSection section(String node) {
        List<Timeline.Frame> frames = timelineOf(node).frames();
        List<Decision> all = decisionsByNode.getOrDefault(node, List.of());
        // Where there are too many, repeats make way for evictions and kills.
        List<Decision> shown = all.stream()
                .sorted(Comparator.comparing(decision -> !isEviction(decision) && decision.kind() != Kind.OOM_KILL))
                .limit(MAX_DECISIONS_PER_NODE)
                .sorted(Comparator.comparingLong(decision -> decision.origin().offset()))
                .toList();
        Integer omitted = all.size() > shown.size() ? all.size() - shown.size() : null;
        List<DecisionCard> cards = shown.stream().map(this::card).toList();
        if (frames.isEmpty()) {
            return new NodeSection(node, "Its samples are no longer kept.", List.of(), cards, omitted);
        }
        String range = frames.size() + " points"
                + (recording
                        ? ""
                        : " from " + Times.format(frames.get(0).timeMillis()) + " to "
                                + Times.format(frames.get(frames.size() - 1).timeMillis()))
                + ".";
        List<ScopeCharts> charts = new ArrayList<>();
        frames.get(0).numaNodes().stream()
                .filter(numa -> !numa.deviceMemory())
                .forEach(numa ->
                        charts.add(ScopeCharts.of(numa.id(), frames, events(shown, new ScopeId(numa.id(), false)))));
        if (frames.stream().anyMatch(frame -> frame.podsLimit() != null)) {
            charts.add(ScopeCharts.ofPodsLimit(frames, events(shown, ScopeId.PODS_LIMIT)));
        }
        return new NodeSection(node, range, charts, cards, omitted);
    }

    private List<Chart.Event> events(List<Decision> decisions, ScopeId scope) {
        return decisions.stream()
                .filter(decision -> elapsedMillisByDecision.containsKey(decision.id())
                        && scope.overlaps(ScopeId.of(decision))
                        && (scope.podsLimit() || !decision.podsLimit()))
                .map(decision -> new Chart.Event(
                        requireNonNull(elapsedMillisByDecision.get(decision.id())),
                        style(decision),
                        decision.kind() + " " + Words.subject(decision)))
                .toList();
    }

    private boolean isEviction(Decision decision) {
        return outcomes.getOrDefault(decision.id(), List.of()).stream()
                .anyMatch(outcome -> outcome.value().result() == Result.EVICTED
                        && !outcome.value().dryRun());
    }

    private String style(Decision decision) {
        return switch (decision.kind()) {
            case EVICT -> isEviction(decision) ? "evicted" : "decided";
            case OOM_KILL -> "killed";
            case RELIEVED -> "relieved";
            case HOLD, MOVE, RESIZE -> "remedied";
            case RELEASE -> "released";
            case WARN, NO_USEFUL_VICTIM, POLICY, UNKNOWN -> "warned";
        };
    }

    private DecisionCard card(Decision decision) {
        Long elapsedMillis = elapsedMillisByDecision.get(decision.id());
        String when = (elapsedMillis == null ? "" : "+" + Units.seconds(elapsedMillis / 1e3) + " ")
                + (recording ? "" : Times.format(decision.origin().timeMillis()));
        List<Ranked> ranking = new ArrayList<>();
        decision.candidates()
                .forEach(candidate -> ranking.add(new Ranked(
                        ranking.size() + 1,
                        candidate.pod().path(),
                        candidate.pod().workload(),
                        candidate.cause(),
                        decision.kind() == Kind.HOLD || decision.kind() == Kind.RELEASE
                                ? "-"
                                : Units.bytes((double) candidate.freesBytes()),
                        candidate.why())));
        List<Passed> passed = decision.passedOver().stream()
                .map(each -> new Passed(each.pod().path(), Words.reason(each)))
                .toList();
        return new DecisionCard(
                decision.id(),
                decision.kind(),
                style(decision),
                when,
                decision.scope(),
                decision.rule(),
                decision.summary(),
                Stream.concat(
                                decision.readings().stream().map(Reading::text),
                                decision.causes().stream().limit(3).map(Cause::text))
                        .toList(),
                ranking,
                !ranking.isEmpty(),
                passed,
                !passed.isEmpty(),
                outcomes.getOrDefault(decision.id(), List.of()).stream()
                        .map(outcome -> Words.outcome(outcome.value()))
                        .toList());
    }
}
