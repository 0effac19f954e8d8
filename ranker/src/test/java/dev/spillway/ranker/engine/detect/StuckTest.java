package dev.spillway.ranker.engine.detect;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PassReason;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database has 10 of NUMA node 0's 64 GiB. The reserve there is 783 MiB. */
class StuckTest {
    private Story story = new Story();

    private ModelPod leaker(long mebibytesPerSecond) {
        story.database(10 * GIB);
        story.node.pod("idle").reclaimed(0).boundTo(0).holds(0, 45 * GIB);
        return story.node
                .pod("leaker")
                .requests(GIB)
                .priority(500)
                .boundTo(0)
                .holds(0, 7 * GIB)
                .grows(mebibytesPerSecond * MIB);
    }

    private static long secondsBetween(Decision first, Decision second) {
        return (second.origin().uptimeMillis() - first.origin().uptimeMillis()) / 1000;
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 100, 2000})
    void aLeakAtAnySpeedIsHeldBeforeTheReserveIsGoneAndThenEvicted(long mebibytesPerSecond) {
        story.withRemedies(true);
        leaker(mebibytesPerSecond).holds(0, 6 * GIB + Math.max(0, 2 * GIB - 200 * mebibytesPerSecond * MIB));
        story.run(1, 10, UnaryOperator.identity());

        Decision hold = story.until(Kind.HOLD);
        Decision eviction = story.until(Kind.EVICT);

        assertThat(Story.names(hold)).containsExactly("leaker");
        assertThat(hold.readings().get(0).value()).isBetween(391 * MIB, 783 * MIB);
        assertThat(secondsBetween(hold, eviction)).isEqualTo(10);
        assertThat(eviction)
                .extracting(Decision::rule, Decision::urgent, Decision::graceCapSeconds)
                .containsExactly(Rule.STUCK, false, null);
        assertThat(eviction.holdOf(hold.candidates().get(0).pod().uid())).get().matches(Remedy::reported);
        assertThat(Story.names(eviction)).containsExactly("leaker");
        assertThat(Story.passed(eviction, "idle").reason()).isEqualTo(PassReason.NOT_THE_CAUSE);
        assertThat(Story.passed(eviction, "db").reason()).isEqualTo(PassReason.WITHIN_OWED);
    }

    @ParameterizedTest
    @ValueSource(longs = {500, 1000, 2000, 5000})
    void withNoFenceAPodIsEvictedAsItPassesTheSameLineWithTheGraceThatIsLeft(long stepMillis) {
        leaker(20);

        Decision decision =
                story.run(75, stepMillis, UnaryOperator.identity()).evictions().get(0);

        assertThat(story.of(Kind.HOLD)).isEmpty();
        assertThat(Story.names(decision)).containsExactly("leaker");
        assertThat(decision.readings().get(0).value()).isBetween(560 * MIB, 783 * MIB);
        assertThat(decision.graceCapSeconds())
                .isCloseTo(
                        decision.readings().get(0).value() / (20 * MIB) - 5,
                        org.assertj.core.api.Assertions.within(1L));
    }

    @Test
    void whateverFitsAboveTheReserveIsNeverTouched() {
        story.withRemedies(true);
        ModelPod burst = story.node.pod("burst").boundTo(0).holds(0, 0).grows(9 * GIB);

        story.run(7);
        burst.grows(0);

        assertThat(story.run(90).decisions).isEmpty();
    }

    @Test
    void aPodThatStopsAtItsFenceIsReleasedAndNotEvicted() {
        story.withRemedies(false);
        ModelPod leaker = leaker(20);
        story.until(Kind.HOLD);
        leaker.grows(0);

        assertThat(story.until(Kind.RELEASE).summary()).contains("would be released: it stopped asking");
        assertThat(story.run(30).kinds()).containsExactly(Kind.HOLD, Kind.RELEASE, Kind.RELIEVED);
    }

    @Test
    void aHoldWhoseFenceTheKernelDoesNotShowEvictsNobody() {
        story.withRemedies(true);
        leaker(20);
        story.until(Kind.HOLD);

        story.run(
                20,
                1000,
                sample -> sample.withPods(
                        sample.pods().stream().map(StuckTest::withoutFence).toList()));

        assertThat(story.evictions()).isEmpty();
        assertThat(Story.names(story.until(Kind.EVICT))).containsExactly("leaker");
    }

    private static PodSample withoutFence(PodSample pod) {
        return new PodSample(
                pod.facts(),
                pod.binding(),
                pod.boundNumaNodes(),
                pod.terminatingSinceUptimeMillis(),
                pod.usage(),
                pod.numa(),
                pod.growth(),
                pod.unannotated(),
                null,
                pod.movedTo(),
                pod.containers(),
                pod.grew(),
                pod.habits());
    }

    @Test
    void aDryRunDoesNotWaitOutItsPatienceOnceHalfOfTheReserveIsGone() {
        story.withRemedies(false);
        leaker(100);

        Decision hold = story.until(Kind.HOLD);

        assertThat(hold.summary()).contains("would be slowed down");
        assertThat(secondsBetween(hold, story.until(Kind.EVICT))).isBetween(1L, 4L);
    }

    @Test
    void aDaemonSetsPodIsHeldAndNamedAndNobodyGoesInItsPlace() {
        story.withRemedies(true);
        leaker(20).ownedBy("DaemonSet", "logs");

        assertThat(story.until(Kind.NO_USEFUL_VICTIM).summary())
                .contains("The cause is apps/leaker, which is protected (DaemonSet pod)");
        assertThat(story.run(60).kinds()).containsExactly(Kind.HOLD, Kind.NO_USEFUL_VICTIM);
    }

    @Test
    void aHeldPodDoesNotGoForTheGrowthOfAProtectedOne() {
        story.withRemedies(true);
        leaker(20).annotated(Annotations.PROTECT, "true");
        story.node.pod("slight").boundTo(0).holds(0, 0).grows(3 * MIB);

        story.run(120);

        assertThat(story.evictions()).isEmpty();
        assertThat(story.of(Kind.NO_USEFUL_VICTIM))
                .isNotEmpty()
                .allMatch(decision -> decision.summary().contains("The cause is apps/leaker"));
    }

    @Test
    void aHeldPodDoesNotGoForWhatAnotherHasJustTakenAndTheDecisionSaysWhy() {
        story.withRemedies(true);
        story.database(10 * GIB);
        ModelPod batch = story.node.pod("batch").boundTo(0).holds(0, GIB);
        ModelPod slight = story.node.pod("slight").boundTo(0).requests(GIB).holds(0, GIB);
        story.run(5);
        batch.holds(0, 51 * GIB);
        story.run(5);
        slight.grows(200 * MIB);

        Decision decision = story.until(Kind.NO_USEFUL_VICTIM);

        assertThat(decision.summary())
                .contains("apps/slight has been held", "apps/batch, which is not stuck at a fence");
        assertThat(Story.passed(decision, "slight").detail()).endsWith("has taken far less than the cause");
        assertThat(story.evictions()).isEmpty();
    }

    @Test
    void ofTwoLeaksOneGoesAndThenTheRoomIsMeasuredAgain() {
        story.withRemedies(true);
        ModelPod first = leaker(20);
        story.node.pod("second").boundTo(0).holds(0, 0).grows(15 * MIB);

        Decision eviction = story.until(Kind.EVICT);
        ModelPod victim = story.node.pods().stream()
                .filter(pod ->
                        pod.uid().equals(eviction.candidates().get(0).pod().uid()))
                .findFirst()
                .orElseThrow();
        victim.terminating(30).grows(0);
        story.run(25).node.pods().remove(first);

        assertThat(eviction.maxVictims()).isOne();
        assertThat(story.run(20).evictions()).hasSize(1);
        assertThat(story.of(Kind.RELEASE))
                .extracting(Decision::summary)
                .anyMatch(summary -> summary.contains("there is room again"));
    }

    @Test
    void aCauseThatDrainsForAnHourGetsAShorterGracePeriodOnce() {
        story.withRemedies(false);
        leaker(10).terminating(3600);

        assertThat(story.until(Kind.EVICT).candidates()).singleElement().matches(Candidate::shortenGrace);
        assertThat(story.run(25).evictions()).hasSize(1);
    }

    @Test
    void aBystanderThatDrainsForAnHourNeitherHidesTheCauseNorLosesItsGrace() {
        leaker(20);
        story.node.pods().get(1).terminating(3600);

        assertThat(Story.names(story.untilEviction())).containsExactly("leaker");
    }

    @Test
    void aCauseThatPrefersToStayGoesAfterOtherCauses() {
        leaker(20).annotated(Annotations.PREFER_NO_EVICTION, "");
        story.node.pod("slower").boundTo(0).holds(0, 0).grows(19 * MIB);
        story.withRemedies(false).until(Kind.HOLD);

        assertThat(Story.names(story.run(12).evictions().get(0))).containsExactly("slower", "leaker");
    }

    @Test
    void anEvictionThatIsStillNeededIsAskedForAgainBeforeItExpires() {
        story.withRemedies(true);
        leaker(20);
        story.until(Kind.EVICT);

        List<Decision> evictions = story.run(120).evictions();

        assertThat(evictions).hasSizeGreaterThan(4);
        assertThat(IntStream.range(1, evictions.size()))
                .allMatch(i -> evictions.get(i).origin().timeMillis()
                        < evictions.get(i - 1).expiresAtMillis());
    }

    @Test
    void aNodePoolHasItsOwnReserve() {
        story = new Story("pools: [{name: a, nodeSelector: {matchLabels: {pool: a}}, policy: {reserve: 1Gi}}]");
        story.node.facts(new NodeFacts(Map.of("pool", "a"), null, null));
        leaker(20);

        assertThat(story.untilEviction().readings()).contains(new Reading("reserve", GIB, null, Unit.BYTES));
    }
}
