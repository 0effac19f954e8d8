package dev.spillway.cli.explain;

import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.audit.EpisodeSummary;
import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.collector.trace.Trace;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ExplanationTest {
    private static Explanation recorded;
    private static PodRef victim;

    @BeforeAll
    static void readAnEviction() throws IOException {
        try (Bundle bundle = new Bundle(BUNDLE)) {
            recorded = Explanation.find(bundle, Span.ALL, "bf91").orElseThrow();
        }
        victim = recorded.row().decision().candidates().get(0).pod();
    }

    @ParameterizedTest
    @CsvSource({
        "EVICTED, was evicted by this decision, It did not help in time",
        "PRESUMED_EVICTED, may have been evicted, Whether a pod was evicted for it is not known",
        "UNKNOWN, may have been evicted, Whether a pod was evicted for it is not known",
        "NOT_EVICTED, was not evicted by Spillway in the range read, Nothing was evicted for it"
    })
    void theAnswerIsNoSurerThanTheLastOutcome(Result result, String verdict, String aftermath) {
        Explanation explanation = with(List.of(outcome(result)));

        assertThat(explanation.verdictOn(victim.path())).contains(verdict);
        assertThat(explanation.aftermath()).startsWith(aftermath);
    }

    @Test
    void aDecisionWhoseOutcomesLieOutsideTheRangeMayHaveEvicted() {
        assertThat(with(List.of()).verdictOn(victim.path())).contains("may have been evicted");
    }

    @Test
    void findingThePodGoneDoesNotUndoAPresumedEviction() {
        Explanation explanation = with(List.of(outcome(Result.PRESUMED_EVICTED), outcome(Result.ALREADY_GONE)));

        assertThat(explanation.verdictOn(victim.path())).contains("may have been evicted");
    }

    @Test
    void theSummaryDoesNotCallAPresumedEvictionUnaided() {
        EpisodeSummary summary = new EpisodeSummary();
        summary.add(with(List.of(outcome(Result.PRESUMED_EVICTED))).row(), true);
        recorded.later().stream()
                .filter(row -> row.decision().kind() == Kind.RELIEVED)
                .forEach(relief -> summary.add(relief, true));

        assertThat(summary.lines()).singleElement().satisfies(line -> {
            assertThat(line.story()).contains("probably evicted");
            assertThat(line.costs().evictions()).isOne();
            assertThat(line.victims()).containsExactly(victim.path());
        });
    }

    @Test
    void onARecordingTheHoldComesBeforeTheEvictionAndNothingActed() throws IOException {
        try (History trace = new TraceHistory(Trace.open(Inputs.ARCHIVE), PolicyFiles.load("gentle"), Map.of())) {
            Explanation explanation =
                    Explanation.find(trace, Span.ALL, "lab/leaker").orElseThrow();

            assertThat(explanation.verdictOn("lab/leaker")).contains("Nothing acts on a recording");
            assertThat(explanation.lines())
                    .anyMatch(line -> line.matches("HOLD \\w+ came .* earlier: .*lab/leaker would be slowed down.*"));
        }
    }

    @Test
    void aKillAtItsOwnLimitAnswersWhyAPodWasOomKilled() {
        Decision kill = Records.edited(recorded.row().decision(), Decision.class, json -> {
            json.put("kind", "OOM_KILL").put("rule", "OOM_KILL_AT_LIMIT").putNull("episode");
            json.putArray("candidates");
            json.putArray("oomKilled").add(JsonMapper.shared().<JsonNode>valueToTree(victim));
        });
        Explanation explanation =
                new Explanation(new AuditRow(kill, List.of()), List.of(), List.of(), false, List.of());

        assertThat(explanation.verdictOn(victim.path())).contains("was OOMKilled at its own memory limit");
        assertThat(explanation.aftermath()).contains("raise resources.limits.memory");
    }

    private static Explanation with(List<Logged<Outcome>> outcomes) {
        return new Explanation(
                new AuditRow(recorded.row().decision(), outcomes), List.of(), recorded.later(), false, List.of());
    }

    private static Logged<Outcome> outcome(Result result) {
        Decision decision = recorded.row().decision();
        Outcome outcome = new Outcome(
                decision.id(),
                decision.episodeId(),
                decision.node(),
                null,
                result,
                false,
                victim,
                0L,
                true,
                false,
                0,
                null,
                "",
                null,
                null,
                null);
        return new Logged<>(0, 1, decision.origin().timeMillis(), outcome);
    }
}
