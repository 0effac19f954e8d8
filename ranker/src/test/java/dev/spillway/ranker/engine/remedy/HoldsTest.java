package dev.spillway.ranker.engine.remedy;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.Kind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Rule;
import dev.spillway.model.Support;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The audit says only what the node reported. */
class HoldsTest {
    private final Story story = new Story();
    private final ModelPod pod =
            story.node.remedies(RemedySupport.READY).pod("a").holds(0, GIB);

    private Hold hold(long sinceMillis) {
        return new Hold(pod.facts().ref(), 0, false, GIB, null, sinceMillis, null, null);
    }

    private void report(boolean withPods, long delayMillis, Hold... holds) {
        story.pass(1000);
        story.deliver(story.node.sample(withPods).withHolds(List.of(holds)), delayMillis);
    }

    private List<Kind> kinds() {
        return story.decisions.stream().map(Decision::kind).toList();
    }

    @Test
    void aHoldAndItsEndAreEachRecordedOnceHoweverOftenTheyAreReported() {
        Hold ended = hold(600_500).endedAt(602_500, HoldEnd.BY_OPERATOR);
        report(true, 0, hold(600_500));
        report(true, 0, hold(600_500));
        report(true, 0, ended);
        report(true, 0, ended);

        assertThat(kinds()).containsExactly(Kind.HOLD, Kind.RELEASE);
        assertThat(story.decisions.get(0).summary())
                .isEqualTo(
                        "NUMA node 0 has no more to lend. apps/a reached its fence of 1024 MiB, and the kernel slows it down.");
        assertThat(story.decisions.get(1).summary()).isEqualTo("apps/a is released: an operator released it.");
    }

    @Test
    void whatHappenedWhileTheBrokerWasAwayIsRecordedAfterwardsInOrder() {
        report(true, 0);
        story.pass(120_000);
        report(
                true,
                0,
                hold(610_000).endedAt(620_000, HoldEnd.SHRANK),
                hold(650_000).endedAt(660_000, HoldEnd.ROOM_RETURNED),
                hold(700_000));

        assertThat(kinds()).containsExactly(Kind.HOLD, Kind.RELEASE, Kind.HOLD, Kind.RELEASE, Kind.HOLD);
        assertThat(story.decisions).extracting(Decision::id).doesNotHaveDuplicates();
        assertThat(story.decisions.get(1).summary()).contains("it gave memory back (102 s before this report)");
    }

    @Test
    void aReportCountsInALateSampleAndInOneWithoutPods() {
        report(true, 0);
        report(true, 8000, hold(601_500));
        report(false, 0, hold(601_500).endedAt(602_500, HoldEnd.GONE));

        assertThat(kinds()).containsExactly(Kind.HOLD, Kind.RELEASE);
    }

    @Test
    void aHoldThatARestartedCollectorNoLongerReportsIsReleased() {
        report(true, 0, hold(600_500));
        report(true, 0);

        assertThat(story.of(Kind.RELEASE))
                .singleElement()
                .extracting(Decision::summary)
                .asString()
                .contains("no longer in force");
    }

    @Test
    void aPodWithAFenceInForceIsNeitherCalledHeldNorEvictedUnlessItsNodeSaysSo() {
        pod.boundTo(0).holds(0, 63 * GIB).fenced(100 * GIB).grows(10 * MIB);

        assertThat(story.run(40).decisions).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"READY", "PAUSED", "NO_ORDERS", "ASSUMED"})
    void whereNoFenceIsInForceTheAuditSaysWouldAndNoGracePeriodIsCut(Support support) {
        story.node.remedies(new RemedySupport(support, support));
        pod.boundTo(0).holds(0, 63 * GIB).grows(10 * MIB);

        Decision eviction = story.until(Kind.EVICT);

        assertThat(story.of(Kind.HOLD))
                .singleElement()
                .extracting(Decision::summary)
                .asString()
                .contains("would be slowed down", "no fence is in force");
        assertThat(eviction.summary()).contains("where its fence would stand");
        assertThat(eviction)
                .extracting(Decision::urgent, Decision::graceCapSeconds)
                .containsExactly(false, null);
        assertThat(eviction.remedies()).singleElement().matches(hold -> !hold.reported());
    }

    @Test
    void aPodThatHasJustDiedIsNotStuckThoughItsNodeStillReportsTheHold() {
        pod.boundTo(0).holds(0, 63 * GIB).fenced(63 * GIB).grows(20 * MIB).stalls(0.9);
        for (int second = 0; second < 9; second++) {
            report(true, 0, hold(600_500));
        }
        story.node.hostHolds(0, pod.heldBytes());
        pod.shrinksTo(0).grows(0);
        report(true, 0, hold(600_500));
        report(true, 0, hold(600_500));

        assertThat(story.decisions).extracting(Decision::rule).doesNotContain(Rule.STUCK);
    }

    @Test
    void manyHoldsAtOnceNameTheThreeLargestBorrowersFirst() {
        Hold[] holds = IntStream.rangeClosed(2, 5)
                .mapToObj(size -> story.node
                        .pod("p" + size)
                        .holds(0, size * GIB)
                        .requests(size == 5 ? 4 * GIB : 0)
                        .facts()
                        .ref())
                .map(ref -> new Hold(ref, 0, false, GIB, null, 600_500, null, null))
                .toArray(Hold[]::new);
        report(true, 0, holds);

        Decision decision = story.decisions.get(0);
        assertThat(Story.names(decision)).containsExactly("p4", "p3", "p2", "p5");
        assertThat(decision.summary()).endsWith("It concerns 4 pods.").doesNotContain("p5");
        assertThat(decision.episode().causeUids()).hasSize(4);
    }

    @Test
    void aNewHoldEndsAnEarlierOneWhoseEndWasNeverReported() {
        report(true, 0, hold(600_500));
        report(true, 0, hold(601_500));

        assertThat(kinds()).containsExactly(Kind.HOLD, Kind.RELEASE, Kind.HOLD);
        assertThat(story.decisions.get(1).summary()).contains(HoldEnd.FENCE_LOST.text());
    }
}
