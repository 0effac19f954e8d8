package dev.spillway.ranker.engine.episode;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Hold;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.Story;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OomKillsTest {

    private final Scene scene = new Scene(1);

    @ParameterizedTest
    @CsvSource({
        "true, 1000, OOM_KILL_AT_LIMIT",
        "false, 1000, OOM_KILL",
        "true, 99600, OOM_KILL",
        "true, 99500, OOM_KILL_AT_LIMIT"
    })
    void aKillIsAtThePodsOwnLimitOnlyWhenTheMachineHadRoom(boolean atLimit, long held, Rule rule) {
        ModelPod pod = scene.pod("a", held).refaults(0, atLimit);
        scene.pod("b", 0);
        scene.run(1);
        pod.oomKill();
        pod.holds(0, 0);
        scene.node.oomKill();
        Decision decision = OomKills.find(new NodePods(scene.run(1).current())).orElseThrow();
        assertThat(decision.rule()).isEqualTo(rule);
        assertThat(decision.oomKilled()).extracting(PodRef::name).containsExactly("a");
        assertThat(decision.readings()).extracting(Reading::value).containsExactly(1L, (99_700 - held) * MIB);
        assertThat(decision.summary())
                .isEqualTo("The kernel's OOM killer struck in apps/a"
                        + (rule == Rule.OOM_KILL ? "." : ", at the pod's own limit."));
        assertThat(OomKills.find(new NodePods(scene.run(1).current()))).isEmpty();
    }

    @Test
    void aKillThatEndsAStarvingNodesSilenceIsRecordedOnce() {
        ModelPod pod = scene.pod("a", 99_600);
        scene.run(2).node.advance(20_000);
        pod.oomKill();
        pod.holds(0, 0);
        scene.node.oomKill();

        assertThat(OomKills.find(new NodePods(scene.run(1).current()))
                        .orElseThrow()
                        .oomKilled())
                .extracting(PodRef::name)
                .containsExactly("a");
        assertThat(OomKills.find(new NodePods(scene.run(1).current()))).isEmpty();
    }

    @Test
    void aKillBetweenTheReadingsOfTheMachineAndThePodsNamesItsPodOnce() {
        ModelPod pod = scene.pod("a", 1000);
        scene.run(2);
        pod.oomKill();
        scene.run(1).node.oomKill();

        assertThat(OomKills.find(new NodePods(scene.run(1).current()))
                        .orElseThrow()
                        .oomKilled())
                .extracting(PodRef::name)
                .containsExactly("a");
        scene.node.oomKill();
        assertThat(OomKills.find(new NodePods(scene.run(1).current()))
                        .orElseThrow()
                        .oomKilled())
                .isEmpty();
    }

    @Test
    void aKillOutsideThePodsNamesNone() {
        scene.run(1).node.oomKill();
        assertThat(OomKills.find(new NodePods(scene.run(1).current()))
                        .orElseThrow()
                        .summary())
                .isEqualTo("The kernel's OOM killer struck.");
    }

    @Test
    void oneFullNumaNodeDoesNotOverruleThePodsOwnLimit() {
        Scene wide = new Scene(2);
        ModelPod pod = wide.pod("a", 99_700).refaults(0, true);
        wide.run(1).node.oomKill();
        pod.oomKill();
        Decision decision = OomKills.find(new NodePods(wide.run(1).current())).orElseThrow();
        assertThat(decision.rule()).isEqualTo(Rule.OOM_KILL_AT_LIMIT);
        assertThat(decision.readings()).extracting(Reading::value).containsExactly(1L, 0L, 99_700 * MIB);
    }

    @Test
    void aKillAtAWallSaysThatSpillwayPutItUp() {
        Story story = new Story().withRemedies(true);
        story.node
                .pod("shipper")
                .ownedBy("DaemonSet", "logs")
                .boundTo(0)
                .holds(0, 62 * GIB)
                .grows(100 * MIB);

        Decision kill = story.until(Kind.OOM_KILL);

        assertThat(kill.rule()).isEqualTo(Rule.OOM_KILL_AT_WALL);
        assertThat(kill.summary()).contains("apps/shipper, at the wall of");
        assertThat(story.of(Kind.RELEASE))
                .singleElement()
                .extracting(Decision::summary)
                .asString()
                .contains("the kernel killed");
    }

    @Test
    void aWallIsNotCreditedWhenANeighbourDiesToo() {
        Story story = new Story();
        ModelPod walled = story.node.pod("walled").holds(0, GIB).refaults(0, true);
        ModelPod neighbour = story.node.pod("neighbour").holds(0, GIB).refaults(0, true);
        Hold hold = new Hold(walled.facts().ref(), 0, false, GIB, 2 * GIB, story.node.uptimeMillis(), null, null);
        story.run(2);
        walled.oomKill();
        neighbour.oomKill();
        story.node.oomKill();
        story.run(1, 1000, sample -> sample.withHolds(List.of(hold)));

        assertThat(story.of(Kind.OOM_KILL)).singleElement().satisfies(kill -> {
            assertThat(kill.oomKilled()).hasSize(2);
            assertThat(kill.rule()).isNotEqualTo(Rule.OOM_KILL_AT_WALL);
        });
    }
}
