package dev.spillway.ranker.engine.detect;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.Kind;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Story;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.api.Test;

class RunningOutTest {
    private final Story story = new Story();

    @Test
    void aPodGrowingWithinItsRequestIsOwedItAndTheSquatterGoesWhileAGracePeriodIsLeft() {
        story.database(5 * GIB).grows(300 * MIB);
        story.node.pod("service").requests(34 * GIB).priority(5000).cpusOn(0).holds(0, 32 * GIB);

        Decision decision = story.untilEviction();

        assertThat(decision.rule()).isEqualTo(Rule.RUNNING_OUT);
        assertThat(decision.candidates())
                .extracting(candidate -> candidate.pod().name(), Candidate::cause)
                .containsExactly(org.assertj.core.api.Assertions.tuple("service", false));
        assertThat(decision.readings().get(0).value()).isBetween(30 * 300 * MIB, 30 * 300 * MIB + 783 * MIB);
        assertThat(decision.graceCapSeconds()).isBetween(25L, 28L);
    }

    @Test
    void aBorrowerGoesBeforeASquatterWithinItsRequest() {
        story.database(5 * GIB).grows(300 * MIB);
        story.node.pod("service").requests(34 * GIB).holds(0, 26 * GIB);
        story.node.pod("hoarder").requests(GIB).priority(9000).boundTo(0).holds(0, 6 * GIB);

        assertThat(Story.names(story.untilEviction())).containsExactly("hoarder");
    }

    @Test
    void aBoundPodWithinItsRequestNeverGoes() {
        story.database(5 * GIB).grows(300 * MIB);
        story.node.pod("other").requests(34 * GIB).boundTo(0).holds(0, 32 * GIB);

        assertThat(story.run(100).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
    }

    @Test
    void growthThatItsRequestWillStopIsHealthyEvenOnATightNode() {
        story.node.pod("batch").boundTo(0).holds(0, 52 * GIB);
        ModelPod starter = story.node
                .pod("starter")
                .requests(10 * GIB)
                .boundTo(0)
                .holds(0, 0)
                .grows(GIB);

        story.run(9);
        starter.grows(0);

        assertThat(story.run(60).decisions).isEmpty();
        assertThat(story.reasons).contains(Restraint.Reason.GROWTH_BOUNDED);
    }

    @Test
    void verySlowOwedGrowthIsStillSeenBeforeTheEnd() {
        story.database(20 * GIB).grows(MIB);
        story.node.pod("batch").holds(0, 44 * GIB - 650 * MIB);

        assertThat(story.untilEviction().readings().get(0).value()).isBetween(380 * MIB, 392 * MIB);
    }

    @Test
    void unboundAndCpuOnlyPodsSpillOver() {
        story.database(10 * GIB);
        story.node.pod("batch").cpusOn(0).holds(0, 20 * GIB).grows(600 * MIB);

        assertThat(story.run(90).decisions).isEmpty();
    }

    @Test
    void swapThatPodsMayUseIsHeadroom() {
        story.node.swap(40 * GIB).pod("batch").holds(0, 32 * GIB).swapped(0, 30 * GIB);
        story.database(20 * GIB).grows(300 * MIB);

        assertThat(story.run(30).decisions).isEmpty();
    }

    @Test
    void aLeakOutsidePodsIsNamedAndCostsNobodyAnEviction() {
        story.node.pod("batch").holds(0, 20 * GIB).grows(10 * MIB);
        for (long second = 0; second < 50; second++) {
            story.node
                    .hostHolds(0, Math.min(43 * GIB, second * GIB))
                    .hostHolds(1, Math.min(64 * GIB, 20 * GIB + second * GIB))
                    .hostCgroups(new HostCgroup("system.slice/x", second * GIB, second * GIB, second * GIB));
            story.run(1);
        }

        assertThat(story.run(120).decisions)
                .isNotEmpty()
                .allMatch(decision -> decision.kind() == Kind.NO_USEFUL_VICTIM
                        && decision.summary().contains("system.slice/x"));
    }

    @Test
    void aPodBoundToSeveralNodesHasOneScopeWhichGoesByTheNodeWhereTheVictimHoldsMost() {
        ModelNode wide = new ModelNode("n", 4, 64 * GIB);
        wide.pod("job").holds(0, 10 * GIB).holds(1, 30 * GIB);
        wide.pod("db").guaranteed(120 * GIB).boundTo(0, 1).holds(0, 40 * GIB).grows(500 * MIB);
        while (story.evictions().isEmpty() && wide.uptimeMillis() < 700_000) {
            wide.advance(1000);
            story.pass(1000);
            story.deliver(wide.sample(true), 0);
        }

        assertThat(story.decisions).singleElement().satisfies(decision -> {
            assertThat(decision.numaNode()).isOne();
            assertThat(Story.names(decision)).containsExactly("job");
            assertThat(decision.readings().get(0).value())
                    .as("it spills between the two first")
                    .isLessThan(17 * GIB);
        });
    }

    @Test
    void aGrowingPoolOfHugePagesIsNamedAndCostsNobodyAnEviction() {
        story.node.pod("batch").holds(0, 40 * GIB).holds(1, 40 * GIB).grows(10 * MIB);
        for (long mebibytes = 20_000; mebibytes < 24_000; mebibytes += 100) {
            story.node.hugePages(mebibytes * MIB);
            story.run(1);
        }

        assertThat(story.kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
        assertThat(story.decisions.get(0).summary()).contains("The pool of hugepages grew by");
    }
}
