package dev.spillway.cli.explain;

import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.replay.ReplayRange;
import dev.spillway.cli.replay.Replayer;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Outcome;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.scope.Restraint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why nothing was evicted on a node in the minute before some moment, found by judging those samples again.
 *
 * @param stretches each rule's reason, for as long as it held
 * @param recorded the decisions of the ten minutes before, which may show that the actuator held back
 * @param missing what the history lacks for that minute
 * @param spike true when the kernel killed a pod in that minute, and no reading shortly before showed a pod at its fence
 */
public record Inaction(
        String node,
        long samples,
        List<NumaReading> lastReadings,
        List<Stretch> stretches,
        List<AuditRow> recorded,
        List<String> missing,
        boolean spike) {
    /** A calm node reads its pods this often. */
    private static final long CALM_SECONDS = 10;

    /** Times are seconds before the moment. With no rule, the reason concerns whole samples. */
    public record Stretch(
            String scope,
            @Nullable Rule rule,
            Restraint.Reason reason,
            String why,
            long fromSecondsBefore,
            long toSecondsBefore) {}

    public static Inaction at(History history, String node, long timeMillis) {
        // Times are printed to the second, so a time copied from an audit must take in that whole second.
        long endMillis = timeMillis + 999;
        Span minute = new Span(Math.max(0, timeMillis - 60_000), endMillis, Set.of(node));
        Map<String, List<Stretch>> tracks = new TreeMap<>();
        List<List<NumaReading>> readings = new ArrayList<>();
        PolicySet standard = PolicyFiles.load("default");
        ReplayRange range = ReplayRange.of(history, minute, standard);
        SampleGaps gaps = new SampleGaps();
        new Replayer(history, range.span(), standard, true).run(null, (sample, elapsedMillis, step) -> {
            gaps.add(sample);
            readings.add(sample.value().numaNodes());
            long before = (endMillis - sample.timeMillis()) / 1000;
            for (Restraint restraint : step.restraints()) {
                String scope = restraint.rule() == null
                        ? "sample"
                        : new ScopeId(restraint.numaNode(), restraint.podsLimit()).label();
                List<Stretch> track = tracks.computeIfAbsent(scope + " " + restraint.rule(), key -> new ArrayList<>());
                Restraint.Reason reason = restraint.reason() == Restraint.Reason.NO_POD_SECTION
                                && sample.value().lostItsPods()
                        ? Restraint.Reason.BROKEN_CHAIN
                        : restraint.reason();
                boolean goesOn = !track.isEmpty() && track.get(track.size() - 1).reason() == reason;
                long from = goesOn ? track.remove(track.size() - 1).fromSecondsBefore() : before;
                track.add(new Stretch(scope, restraint.rule(), reason, reason.text(), from, before));
            }
        });
        Span recent = minute.widened(Duration.ofMinutes(9), Duration.ZERO);
        Map<String, List<Logged<Outcome>>> outcomes = history.outcomesByDecision(recent);
        List<AuditRow> recorded = history.decisionList(recent).stream()
                .filter(decision -> decision.kind() != Kind.POLICY)
                .map(decision -> new AuditRow(decision, outcomes.getOrDefault(decision.id(), List.of())))
                .toList();
        List<Stretch> stretches = tracks.values().stream().flatMap(List::stream).toList();
        return new Inaction(
                node,
                readings.size(),
                readings.isEmpty() ? List.of() : readings.get(readings.size() - 1),
                stretches,
                recorded,
                Stream.concat(Stream.ofNullable(range.leftOut()), gaps.lines(endMillis).stream())
                        .toList(),
                isSpike(stretches, recorded, endMillis));
    }

    private static boolean isSpike(List<Stretch> stretches, List<AuditRow> recorded, long endMillis) {
        if (recorded.isEmpty()
                || recorded.stream()
                        .anyMatch(row -> row.decision().rule() != Rule.OOM_KILL
                                || row.decision().oomKilled().isEmpty())) {
            return false;
        }
        long killSeconds = (endMillis
                        - recorded.get(recorded.size() - 1).decision().origin().timeMillis())
                / 1000;
        List<Stretch> ofFences = stretches.stream()
                .filter(stretch -> stretch.rule() == Rule.STUCK)
                .toList();
        return ofFences.stream().allMatch(stretch -> stretch.reason() == Restraint.Reason.NOBODY_AT_FENCE)
                && ofFences.stream()
                        .anyMatch(stretch -> stretch.fromSecondsBefore() > killSeconds
                                && stretch.toSecondsBefore() <= killSeconds + CALM_SECONDS);
    }

    public void print(Output output) {
        if (spike) {
            output.line("No pod had reached its fence before the kill, so the memory ran out between two samples."
                    + " Only a fence that is in force, or a memory limit, stops such a spike.");
        }
        if (samples == 0) {
            output.line(
                    node
                            + " has no samples in the minute before. Check its name; else its collector was silent, or the samples are no longer kept.");
        } else {
            output.line(node + " has " + samples + " samples in the minute before. Headroom in the last: "
                    + lastReadings.stream()
                            .map(numa -> Table.bytes(numa.headroomBytes()) + " on NUMA " + numa.id())
                            .collect(Collectors.joining(", "))
                    + ".");
            Table table = new Table("SCOPE", "RULE", "SECONDS BEFORE", "WHY IT DID NOT ACT");
            stretches.forEach(stretch -> table.add(
                    stretch.rule() == null ? "all" : stretch.scope(),
                    stretch.rule() == null ? "all" : stretch.rule(),
                    stretch.fromSecondsBefore()
                            + (stretch.fromSecondsBefore() == stretch.toSecondsBefore()
                                    ? ""
                                    : " to " + stretch.toSecondsBefore()),
                    stretch.why()));
            table.print(output.out());
        }
        missing.forEach(output::line);
        output.line(
                recorded.isEmpty()
                        ? "No decision is recorded in the ten minutes before."
                        : "Recorded in the ten minutes before:");
        for (AuditRow row : recorded) {
            output.line("  " + Times.format(row.decision().origin().timeMillis()) + " "
                    + row.decision().kind() + " " + row.decision().id() + " "
                    + row.decision().summary());
            row.outcomes().forEach(outcome -> output.line("    " + Words.outcome(outcome.value())));
        }
    }
}
