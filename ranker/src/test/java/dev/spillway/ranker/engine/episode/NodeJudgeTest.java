package dev.spillway.ranker.engine.episode;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Decision;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.Kind;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Story;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.api.Test;

class NodeJudgeTest {

    private final Story story = new Story();

    private ModelPod leaker() {
        return story.node.podsLimit(40 * GIB).pod("a").holds(0, 39 * GIB).grows(10 * MIB);
    }

    @Test
    void aLeakIsEvictedAtThePodsLimitThoughTheMachineHasRoom() {
        story.node.podsLimit(40 * GIB).pod("idle").holds(1, 10 * GIB);
        story.node.pod("leaker").holds(0, 28 * GIB).grows(50 * MIB);
        Decision decision = story.untilEviction();
        assertThat(decision)
                .extracting(Decision::numaNode, Decision::podsLimit, Decision::rule)
                .containsExactly(null, true, Rule.STUCK);
        assertThat(decision.summary()).startsWith("The pods' shared limit has no more to lend");
        assertThat(decision.readings().get(1).value()).isEqualTo(128 * MIB + 40 * GIB / 100);
        assertThat(Story.names(decision)).containsExactly("leaker");
    }

    @Test
    void anEpisodeClosesTenSecondsAfterItsLastDecision() {
        ModelPod pod = leaker();
        assertThat(story.untilEviction().summary()).startsWith("The pods' shared limit has no more to lend");
        story.node.pods().remove(pod);
        assertThat(story.run(9).kinds()).containsExactly(Kind.EVICT);
        assertThat(story.run(20).decisions).extracting(Decision::kind).containsExactly(Kind.EVICT, Kind.RELIEVED);
        assertThat(story.decisions.get(1).readings()).extracting(Reading::value).containsExactly(40 * GIB, 10L);
    }

    @Test
    void anEpisodeStaysOpenWhileHalfOfTheReserveIsGoneAndUntilTenSecondsAfterAGap() {
        ModelPod pod = leaker();
        story.untilEviction();
        pod.shrinksTo(0).grows(0);
        story.node.pod("full").requests(40 * GIB).holds(0, 40 * GIB - 100 * MIB);
        assertThat(story.run(15).kinds()).containsExactly(Kind.EVICT);
        story.node.pods().clear();
        story.pass(20_000);
        assertThat(story.run(10).kinds()).containsExactly(Kind.EVICT);
        assertThat(story.run(1).kinds()).containsExactly(Kind.EVICT, Kind.RELIEVED);
    }

    @Test
    void aProtectedCauseIsStillNamedInEveryScopeLongAfterAFullNodeStoppedIt() {
        story.node.pod("idle").boundTo(1).holds(1, 64 * GIB - 200 * MIB);
        story.node.pod("db").requests(30 * GIB).boundTo(0).holds(0, 20 * GIB).stalls(0.5);
        story.node.pod("batch").holds(0, 20 * GIB);
        story.node
                .pod("agent")
                .ownedBy("DaemonSet", "agent")
                .boundTo(0)
                .holds(0, GIB)
                .grows(GIB);
        assertThat(story.run(200).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
        assertThat(story.decisions)
                .allMatch(decision -> decision.summary().contains("The cause is apps/agent"))
                .extracting(Decision::scope)
                .contains("NUMA 0", "machine");
    }

    @Test
    void aHostCgroupIsStillNamedLongAfterAFullNodeStoppedIt() {
        story.node
                .pod("a")
                .requests(120 * GIB)
                .holds(0, 54 * GIB)
                .holds(1, 64 * GIB - 200 * MIB)
                .stalls(0.5);
        story.node.pod("b").holds(0, 2 * GIB - 200 * MIB);
        for (long gibibytes = 0; gibibytes <= 8; gibibytes++) {
            story.node
                    .hostHolds(0, gibibytes * GIB)
                    .hostCgroups(new HostCgroup("system.slice/x", gibibytes * GIB, gibibytes * GIB, 0));
            story.run(1);
        }
        story.node.hostCgroups();
        assertThat(story.run(150).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
        assertThat(story.decisions)
                .hasSizeGreaterThan(2)
                .allMatch(decision -> decision.summary().contains("the cgroup system.slice/x"));
    }

    @Test
    void aWarningWithoutAForecastIsRepeatedHourly() {
        story.node.oldKernel().cache(0, 64 * GIB);
        story.database(40 * GIB).refaults(GIB, false);
        story.run(7).pass(3_590_000);
        assertThat(story.run(9).decisions).hasSize(1);
        assertThat(story.run(1).decisions).hasSize(2);
    }

    @Test
    void aTerminatingVictimHoldsBackTheNextDecision() {
        ModelPod pod = leaker();
        story.untilEviction();
        pod.terminating(30);
        assertThat(story.run(20).decisions).hasSize(1);
        assertThat(story.reasons).contains(Restraint.Reason.VICTIM_TERMINATING);
    }

    @Test
    void aRuleWithNoVictimYieldsToTheNextButOneWhoseVictimIsLeavingDoesNot() {
        Story both =
                new Story("katalyst: {rssOveruse: {enabled: true}, systemPressure: {enabled: true, freeMinimum: 99%}}");
        both.node.pod("over").requests(GIB).holds(0, 9 * GIB);
        assertThat(both.run(1).decisions)
                .extracting(Decision::kind, Decision::rule)
                .containsExactly(tuple(Kind.EVICT, Rule.RSS_OVERUSE));
        both.node.pod("leaving").reclaimed(GIB).holds(0, MIB).terminating(60);
        assertThat(both.run(30).decisions).hasSize(1);
    }

    @Test
    void theGravestRuleWithAVictimDecides() {
        Story both =
                new Story("katalyst: {rssOveruse: {enabled: true}, systemPressure: {enabled: true, freeMinimum: 99%}}");
        both.node.pod("over").requests(GIB).holds(0, 9 * GIB);
        both.node.pod("batch").reclaimed(GIB).holds(0, MIB);
        assertThat(both.untilEviction().rule()).isEqualTo(Rule.SYSTEM_WATERMARK);
    }

    @Test
    void anEpisodeStaysOpenForItsRulesCoolDown() {
        Story katalyst = new Story("{extends: katalyst, katalyst: {systemPressure: {freeMinimum: 99%}}}");
        ModelPod pod = katalyst.node.pod("a").reclaimed(0).holds(0, 9 * GIB);
        katalyst.untilEviction();
        katalyst.node.pods().remove(pod);
        assertThat(katalyst.run(34).kinds()).containsExactly(Kind.EVICT);
        assertThat(katalyst.run(1).kinds()).containsExactly(Kind.EVICT, Kind.RELIEVED);
    }
}
