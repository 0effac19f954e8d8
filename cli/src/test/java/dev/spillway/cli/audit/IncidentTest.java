package dev.spillway.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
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
    private static final PodRef REPLACEMENT = new PodRef("uid-2", "apps", "b", "Deployment/a");

    private final EpisodeSummary summary = new EpisodeSummary();
    private Rule rule = Rule.RUNNING_OUT;
    private PodRef pod = POD;
    private PodState state = PodState.RUNNING;
    private boolean dryRun;
    private String episode = "e";
    private Integer numaNode = 0;
    private Long heldSinceMillis;

    private void add(Kind kind, long second, Result... results) {
        heldSinceMillis = kind == Kind.HOLD ? Long.valueOf(1000 * second) : heldSinceMillis;
        List<Remedy> holds = heldSinceMillis == null
                ? List.of()
                : List.of(new Remedy(
                        pod,
                        RemedyKind.HOLD,
                        numaNode,
                        false,
                        Rule.AT_FENCE,
                        1,
                        List.of(),
                        heldSinceMillis,
                        kind == Kind.RELEASE ? 1000 * second : heldSinceMillis,
                        heldSinceMillis,
                        kind == Kind.RELEASE,
                        !dryRun));
        Decision decision = Records.edited(
                Records.evict(episode, "node", 1000 * second, Records.candidate(pod, true)), Decision.class, json -> {
                    json.put("id", episode + second)
                            .put("kind", kind.name())
                            .put("numaNode", numaNode)
                            .put("rule", rule.name());
                    json.set("causes", JsonMapper.shared().valueToTree(List.of(new Cause(pod, 0, 1, null, state))));
                    json.set("remedies", JsonMapper.shared().valueToTree(holds));
                    json.withObject("/origin").put("engineVersion", 3).put("uptimeMillis", 1000 * second);
                    if (kind == Kind.OOM_KILL) {
                        json.put("rule", rule.name().startsWith("OOM_KILL") ? rule.name() : "OOM_KILL")
                                .set("oomKilled", JsonMapper.shared().valueToTree(List.of(pod)));
                    }
                    if (kind == Kind.OOM_KILL || kind == Kind.RELEASE) {
                        json.putNull("episode");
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
                                                pod,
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

    private EpisodeSummary.Line line() {
        assertThat(summary.lines()).hasSize(1);
        return summary.lines().get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "EVICTED, true, true, RUNNING, , FORESEEN, an OOM kill followed",
        "EVICTED, false, true, GONE, , TOO_LATE, an OOM kill followed",
        "BUDGET_EXCEEDED, true, true, RUNNING, , COULD_NOT_HELP, the eviction budget is spent",
        "PROTECTED, true, true, RUNNING, , COULD_NOT_HELP, the pod is protected",
        "EVICTED, true, false, GONE, EVICTED_BY_KUBELET, FORESEEN, the kubelet evicted",
        "EVICTED, true, false, GONE, EXITED, NEEDLESS, the cause exited",
        "EVICTED, true, false, SHRINKING, , NEEDLESS, gave its memory back",
        "EVICTED, true, false, RUNNING, , NEEDLESS, levelled off",
        "EVICTED, true, false, GONE, , UNKNOWN, someone else deleted",
        "BLOCKED_BY_PDB, true, false, RUNNING, , NO_HARM, a disruption budget",
        "EVICTED, false, false, GONE, , UNPROVEN, the shortage ended"
    })
    void whatWasDoneAndWhatFollowedGiveTheAssessment(
            Result result,
            boolean dry,
            boolean killed,
            PodState last,
            Result fate,
            Assessment assessment,
            String words) {
        dryRun = dry;
        add(Kind.EVICT, 10, result);
        state = last;
        if (killed) {
            add(Kind.OOM_KILL, 40);
        }
        add(Kind.RELIEVED, 45, Stream.ofNullable(fate).toArray(Result[]::new));

        assertThat(line().assessment()).isEqualTo(assessment);
        assertThat(line().story()).contains(words);
        assertThat(line().costs().evictions()).isEqualTo(!dry ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource({"true, STOPPED, 25", "false, UNPROVEN, 0"})
    void anEvictionStoppedHarmOnlyIfItsPodPressedOnAFenceInForce(
            boolean fenced, Assessment assessment, long heldSeconds) {
        dryRun = !fenced;
        add(Kind.HOLD, 10, Result.HELD);
        rule = Rule.STUCK;
        if (!fenced) {
            heldSinceMillis = null;
            dryRun = false;
        }
        add(Kind.EVICT, 30, Result.EVICTED);
        add(Kind.RELIEVED, 32);
        add(Kind.RELEASE, 35, Result.RELEASED);

        assertThat(line().assessment()).isEqualTo(assessment);
        assertThat(line().costs()).isEqualTo(new Costs(heldSeconds, 1, 0));
    }

    @Test
    void aHoldAloneClaimsNoGain() {
        add(Kind.HOLD, 10, Result.HELD);
        add(Kind.RELEASE, 17, Result.RELEASED);
        add(Kind.RELIEVED, 45);

        assertThat(line().assessment()).isEqualTo(Assessment.SLOWED);
        assertThat(line().story())
                .isEqualTo(
                        "apps/a left too little memory on node (NUMA 0); Spillway held it for 7 s, and the growth levelled off.");
    }

    @Test
    void aKillAtAWallAfterALongHoldIsACostOfThatIncident() {
        add(Kind.HOLD, 10, Result.HELD);
        add(Kind.EVICT, 30, Result.BLOCKED_BY_PDB);
        rule = Rule.OOM_KILL_AT_WALL;
        add(Kind.OOM_KILL, 600);
        add(Kind.RELEASE, 600, Result.RELEASED);
        add(Kind.RELIEVED, 610);

        assertThat(line().assessment()).isEqualTo(Assessment.CONTAINED);
        assertThat(line().costs()).isEqualTo(new Costs(590, 0, 1));
    }

    @Test
    void anEvictedPodThatDiesAtItsWallWasContainedAndNotStopped() {
        add(Kind.HOLD, 10, Result.HELD);
        add(Kind.EVICT, 30, Result.EVICTED);
        rule = Rule.OOM_KILL_AT_WALL;
        add(Kind.OOM_KILL, 35);
        add(Kind.RELEASE, 35, Result.RELEASED);
        add(Kind.RELIEVED, 45);

        assertThat(line().assessment()).isEqualTo(Assessment.CONTAINED);
    }

    @Test
    void anEvictionAtALimitIsACost() {
        rule = Rule.AT_LIMIT;
        add(Kind.EVICT, 10, Result.BLOCKED_BY_PDB);
        add(Kind.EVICT, 30, Result.EVICTED);

        assertThat(line().assessment()).isEqualTo(Assessment.OWN_LIMIT);
        assertThat(line().costs()).isEqualTo(new Costs(0, 1, 0));
    }

    @Test
    void aReplacementThatReturnedAndWasRefusedNamesItsObstacle() {
        add(Kind.EVICT, 10, Result.EVICTED);
        pod = REPLACEMENT;
        add(Kind.EVICT, 40, Result.BACKED_OFF);
        add(Kind.OOM_KILL, 50);

        assertThat(line().assessment()).isEqualTo(Assessment.COULD_NOT_HELP);
        assertThat(line().obstacle()).isEqualTo("BACKED_OFF");
    }

    @Test
    void aRefusalThatWasOvercomeIsNoObstacle() {
        add(Kind.EVICT, 10, Result.BLOCKED_BY_PDB);
        add(Kind.EVICT, 20, Result.EVICTED);
        add(Kind.EVICT, 30, Result.BUDGET_EXCEEDED);
        add(Kind.OOM_KILL, 50);

        assertThat(line().assessment()).isEqualTo(Assessment.TOO_LATE);
        assertThat(line().obstacle()).isNull();
    }

    @Test
    void oneShortageInTwoScopesCountsOnceFromItsFirstAction() {
        dryRun = true;
        add(Kind.EVICT, 10, Result.EVICTED);
        episode = "machine";
        numaNode = null;
        add(Kind.EVICT, 30, Result.ALREADY_COVERED);
        add(Kind.OOM_KILL, 40);

        assertThat(summary.lines()).hasSize(2);
        assertThat(Total.of(Total.By.WORKLOAD, summary.lines())).singleElement().satisfies(total -> {
            assertThat(total.name()).isEqualTo("apps/Deployment/a");
            assertThat(total.foreseen()).isOne();
            assertThat(total.medianLeadSeconds()).isEqualTo(30);
        });
    }

    @ParameterizedTest
    @CsvSource({"LAST_RESORT, true, NEEDLESS", "THRASHING, true, FORESEEN", "THRASHING, false, STOPPED"})
    void aCloseCallIsNoHarmButThrashingIs(Rule fired, boolean dry, Assessment assessment) {
        rule = fired;
        dryRun = dry;
        add(Kind.EVICT, 10, Result.EVICTED);
        add(Kind.RELIEVED, 45);

        assertThat(line().assessment()).isEqualTo(assessment);
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void anEpisodeThatIsStillOpenIsNeitherAGainNorNeedless(boolean dry) {
        dryRun = dry;
        add(Kind.EVICT, 10, Result.EVICTED);

        assertThat(line().assessment()).isEqualTo(Assessment.OPEN);
    }
}
