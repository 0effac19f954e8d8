package dev.spillway.ranker.engine;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators of other systems have suffered. */
class FieldReportsTest {
    private final Story story = new Story();

    /** Leaves NUMA node 0 with 40 MiB free, and the database refaulting and stalling. */
    private ModelPod starvedDatabase(long othersBytes) {
        return story.database(64 * GIB - 40 * MIB - othersBytes)
                .guaranteed(70 * GIB)
                .refaults(50 * MIB, false)
                .stalls(0.5);
    }

    /** A pod within its request that waits for memory. */
    private void sufferer() {
        story.node.pod("owed").requests(GIB).stalls(0.5);
    }

    private Story wholeMachine(long freeBytesPerNode) {
        story.node.pod("a").holds(0, 64 * GIB - freeBytesPerNode);
        story.node.pod("b").holds(1, 64 * GIB - freeBytesPerNode);
        return story;
    }

    @Test
    void theOccupantOfAShortNodeGoesOnlyWhenABoundPodNeedsMore() {
        story.node.pod("batch").holds(0, 20 * GIB);
        ModelPod db = starvedDatabase(20 * GIB).refaults(0, false).stalls(0);
        assertThat(story.run(60).decisions).isEmpty();
        db.refaults(50 * MIB, false).stalls(0.5);
        Decision decision = story.untilEviction();
        assertThat(decision)
                .extracting(Decision::numaNode, Decision::rule, Decision::urgent)
                .containsExactly(0, Rule.THRASHING, true);
        assertThat(Story.names(decision)).containsExactly("batch");
        assertThat(decision.episode().victimUids()).hasSize(1);
    }

    @Test
    void pageCacheIsNotPressureButTheSameBytesHeldAre() {
        sufferer();
        wholeMachine(27 * GIB).node.cache(0, 27 * GIB).cache(1, 27 * GIB);
        assertThat(story.run(60).decisions).isEmpty();
        story.node.pod("tmpfs").holds(0, 27 * GIB - 200 * MIB).holds(1, 27 * GIB - 200 * MIB);
        assertThat(Story.names(story.untilEviction())).startsWith("tmpfs");
    }

    @Test
    void aHugePagePoolIsNeitherHeadroomNorSubtractedTwice() {
        sufferer();
        story.node.hugePages(60 * GIB).minWatermark(64 * MIB);
        ModelPod pod = story.node.pod("a").holds(0, 2 * GIB).holds(1, 2 * GIB);
        assertThat(story.run(60).decisions).isEmpty();
        pod.holds(0, 4 * GIB - 50 * MIB).holds(1, 4 * GIB - 50 * MIB);
        assertThat(story.untilEviction().rule()).isEqualTo(Rule.STUCK);
    }

    @Test
    void thresholdsFollowTheKernelsWatermarks() {
        sufferer();
        wholeMachine(900 * MIB).node.minWatermark(64 * MIB);
        assertThat(story.run(60).decisions).isEmpty();
        story.node.minWatermark(GIB);
        assertThat(story.untilEviction().rule()).isEqualTo(Rule.THRASHING);
    }

    @Test
    void aLateSampleTriggersNothingAndADecisionExpires() {
        story.run(5);
        sufferer();
        wholeMachine(40 * MIB);
        for (int i = 0; i < 20; i++) {
            story.pass(1000);
            story.deliver(story.node.sample(true), 8000);
        }
        assertThat(story.decisions).isEmpty();
        Decision decision = story.untilEviction();
        assertThat(decision.expiresAtMillis() - decision.origin().timeMillis()).isEqualTo(30_000);
    }

    @Test
    void unknownIsNeitherZeroNorGuilty() {
        story.node.pod("a").holds(0, 3 * GIB).unreadable();
        story.node.pod("b").priority(100).holds(0, 2 * GIB);
        starvedDatabase(5 * GIB);
        Decision decision = story.untilEviction();
        assertThat(Story.names(decision)).startsWith("b").doesNotContain("a");
        assertThat(Story.passed(decision, "a").reason()).isEqualTo(PassReason.UNKNOWN_READINGS);
    }

    @ParameterizedTest
    @ValueSource(longs = {-2_100_000_000_000_000L, 1L << 40})
    void anImpossibleReadingIsRejected(long freeBytes) {
        wholeMachine(40 * MIB)
                .run(
                        30,
                        1000,
                        sample -> Records.edited(
                                sample,
                                Sample.class,
                                json -> json.withObject("/numaNodes/0").put("freeBytes", freeBytes)));
        assertThat(story.decisions).isEmpty();
        assertThat(story.reasons).containsExactly(Restraint.Reason.IMPOSSIBLE_READING);
    }

    @Test
    void aVictimMustHoldMemoryOnTheShortNode() {
        story.node.pod("a").holds(0, 4 * MIB).holds(1, 30 * GIB);
        ModelPod b = story.node.pod("b").requests(GIB).holds(0, 6 * GIB);
        starvedDatabase(6 * GIB).annotated(Annotations.PROTECT, "true");
        assertThat(Story.names(story.untilEviction())).containsExactly("b");
        story.node.hostHolds(0, 6 * GIB).pods().remove(b);
        assertThat(story.run(40).kinds()).containsExactly(Kind.EVICT, Kind.NO_USEFUL_VICTIM);
    }

    @Test
    void aTerminatingVictimIsCreditedUntilItsDeadline() {
        ModelPod victim = story.node.pod("victim").grace(60).holds(0, 3 * GIB);
        story.node.pod("next").priority(10).holds(0, 3 * GIB);
        starvedDatabase(6 * GIB);
        story.untilEviction();
        victim.terminating(60);
        assertThat(story.run(60, 5000, UnaryOperator.identity()).evictions()).hasSize(1);
        Decision second = story.untilEviction();
        assertThat(Story.names(second)).startsWith("next");
        assertThat(Story.passed(second, "victim").reason()).isEqualTo(PassReason.OVERDUE);
    }

    @Test
    void theRecordNamesTheHogsProtection() {
        story.node.pod("hog").ownedBy("DaemonSet", "agent").holds(0, 43 * GIB);
        story.node.pod("second").holds(0, 15 * GIB);
        starvedDatabase(58 * GIB);
        Decision decision = story.untilEviction();
        assertThat(Story.names(decision)).startsWith("second");
        assertThat(Story.passed(decision, "hog"))
                .extracting(PassedOver::reason, PassedOver::detail)
                .containsExactly(PassReason.PROTECTED, "DaemonSet pod");
    }

    @Test
    void psiAloneTriggersNothing() {
        wholeMachine(32 * GIB);
        for (int second = 0; second < 60; second++) {
            story.run(1).node.stall(600_000);
        }
        assertThat(story.decisions).isEmpty();
    }

    @Test
    void kswapdAndOneLowSampleTriggerNothing() {
        wholeMachine(2560 * MIB).node.kswapd(500_000);
        story.run(200).node.hostHolds(0, 2520 * MIB).hostHolds(1, 2520 * MIB);
        story.run(1).node.hostHolds(0, 0).hostHolds(1, 0);
        assertThat(story.run(60).decisions).isEmpty();
    }

    @Test
    void nobodyGoesForMemoryThatPodsDoNotHold() {
        story.node
                .hostHolds(0, 64 * GIB - 400 * MIB)
                .hostHolds(1, 64 * GIB - 100 * MIB)
                .pod("small")
                .holds(0, 300 * MIB);
        assertThat(story.run(60).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
        assertThat(story.decisions.get(0).readings())
                .anyMatch(reading -> reading.name().equals("unattributed") && reading.value() > 120 * GIB);
    }

    @Test
    void aSmallBorrowerDoesNotGoForAProtectedHog() {
        story.node.pod("hog").ownedBy("DaemonSet", "agent").holds(0, 43 * GIB);
        story.node.pod("small").holds(0, 5 * GIB);
        starvedDatabase(48 * GIB);

        Decision decision = story.until(Kind.NO_USEFUL_VICTIM);

        assertThat(decision.summary()).contains("The largest borrower is apps/hog, which is protected");
        assertThat(Story.passed(decision, "small").reason()).isEqualTo(PassReason.TOO_SMALL);
        assertThat(story.run(60).evictions()).isEmpty();
    }
}
