package dev.spillway.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class IncidentTest {
    private static final PodRef POD = new PodRef("uid", "apps", "a", "Deployment/a");

    private final EpisodeSummary summary = new EpisodeSummary();
    private Rule rule = Rule.RUNNING_OUT;

    private void add(
            Kind kind,
            String episode,
            Integer numaNode,
            long second,
            PodState state,
            boolean dryRun,
            Result... results) {
        Decision decision = Records.edited(
                Records.evict(episode, "node", 1000 * second, Records.candidate(POD, true)), Decision.class, json -> {
                    json.put("id", episode + second)
                            .put("kind", kind.name())
                            .put("numaNode", numaNode)
                            .set("causes", JsonMapper.shared().valueToTree(List.of(new Cause(POD, 0, 1, null, state))));
                    json.withObject("/origin").put("engineVersion", 2).put("uptimeMillis", 1000 * second);
                    json.put("rule", rule.name());
                    if (kind == Kind.OOM_KILL) {
                        json.put("rule", "OOM_KILL").putNull("episode");
                    }
                });
        summary.add(
                new AuditRow(
                        decision,
                        Stream.of(results)
                                .map(result -> new Logged<>(
                                        0,
                                        0,
                                        1000 * second,
                                        new Outcome(
                                                decision.id(),
                                                episode,
                                                "node",
                                                numaNode,
                                                result,
                                                dryRun,
                                                POD,
                                                null,
                                                true,
                                                false,
                                                0,
                                                null,
                                                "",
                                                null,
                                                null,
                                                null)))
                                .toList()),
                true);
    }

    @ParameterizedTest
    @CsvSource({
        "EVICTED, true, true, RUNNING, , OOM_KILL, FORESEEN",
        "EVICTED, false, true, GONE, , OOM_KILL, TOO_LATE",
        "BUDGET_EXCEEDED, true, true, RUNNING, , OOM_KILL, COULD_NOT_HELP",
        "PROTECTED, true, true, RUNNING, , OOM_KILL, COULD_NOT_HELP",
        "EVICTED, true, false, GONE, EVICTED_BY_KUBELET, KUBELET, FORESEEN",
        "EVICTED, true, false, GONE, EXITED, OWN_EXIT, NEEDLESS",
        "EVICTED, true, false, SHRINKING, , OWN_EXIT, NEEDLESS",
        "EVICTED, true, false, RUNNING, , LEVELLING_OFF, NEEDLESS",
        "EVICTED, true, false, GONE, , DELETION, UNKNOWN",
        "BLOCKED_BY_PDB, true, false, RUNNING, , LEVELLING_OFF, NO_HARM",
        "EVICTED, false, false, GONE, , SPILLWAY, ACTED"
    })
    void whatWasDoneAndWhatFollowedGiveTheScore(
            Result result, boolean dryRun, boolean killed, PodState state, Result fate, EndedBy endedBy, Score score) {
        add(Kind.EVICT, "e", 0, 10, PodState.RUNNING, dryRun, result);
        if (killed) {
            add(Kind.OOM_KILL, "k", null, 40, state, dryRun);
        }
        add(Kind.RELIEVED, "e", 0, 45, state, dryRun, Stream.ofNullable(fate).toArray(Result[]::new));

        assertThat(summary.lines()).singleElement().satisfies(line -> {
            assertThat(line.endedBy()).isEqualTo(endedBy);
            assertThat(line.score()).isEqualTo(score);
            assertThat(line.ending() == Ending.OOM_KILL_FOLLOWED).isEqualTo(killed && result == Result.EVICTED);
        });
    }

    @Test
    void oneShortageInTwoScopesCountsOnceFromItsFirstAction() {
        add(Kind.EVICT, "numa", 0, 10, PodState.RUNNING, true, Result.EVICTED);
        add(Kind.EVICT, "machine", null, 30, PodState.RUNNING, true, Result.ALREADY_COVERED);
        add(Kind.OOM_KILL, "k", null, 40, PodState.RUNNING, true);

        assertThat(summary.lines()).hasSize(2);
        assertThat(Total.of(Total.By.WORKLOAD, summary.lines())).singleElement().satisfies(total -> {
            assertThat(total.name()).isEqualTo("apps/Deployment/a");
            assertThat(total.foreseen()).isOne();
            assertThat(total.medianLeadSeconds()).isEqualTo(30);
        });
    }

    @ParameterizedTest
    @CsvSource({"LAST_RESORT, NEEDLESS", "THRASHING, FORESEEN"})
    void aCloseCallIsNoHarmButThrashingIs(Rule fired, Score score) {
        rule = fired;
        add(Kind.EVICT, "e", 0, 10, PodState.RUNNING, true, Result.EVICTED);
        add(Kind.RELIEVED, "e", 0, 45, PodState.RUNNING, true);

        assertThat(summary.lines()).extracting(EpisodeSummary.Line::score).containsExactly(score);
    }

    @Test
    void anEpisodeThatIsStillOpenIsNotYetNeedless() {
        add(Kind.EVICT, "e", 0, 10, PodState.RUNNING, true, Result.EVICTED);

        assertThat(summary.lines()).extracting(EpisodeSummary.Line::score).containsExactly(Score.UNKNOWN);
    }
}
