package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The leaker's fence stands at 4,170 MiB, and it is held at 4,200. */
class FenceKeeperTest {
    private Rig rig = new Rig(1, "");
    private ModelPod flat = rig.pod("flat", 5000);
    private ModelPod leaker = rig.pod("leaker", 4100);

    private void hold() {
        assertThat(rig.through(leaker, 4100, 4210).held()).containsExactly("leaker");
    }

    private List<HoldEnd> ends() {
        return rig.ended.stream().map(Hold::end).toList();
    }

    @Test
    void aFreePodsFenceRidesAboveItsCacheAndHasNoWall() {
        leaker.holds(0, 1000 * MIB).caches(2500 * MIB);

        assertThat(rig.run(1).limits("leaker"))
                .extracting(PodLimits::highBytes, PodLimits::wallBytes)
                .containsExactly((4170 + 2500) * MIB, null);
    }

    @Test
    void nothingIsWrittenForAPodWhoseLimitFits() {
        flat.guaranteed(5050 * MIB);

        assertThat(rig.run(1).limits("flat")).isNull();
    }

    @Test
    void aHeldPodsFenceDoesNotFollowItsCreepAndItsWallIsAtTheEndOfTheReserve() {
        hold();
        rig.through(leaker, 4300, 4400);

        assertThat(rig.limits("leaker"))
                .extracting(PodLimits::highBytes, PodLimits::wallBytes)
                .containsExactly(4200 * MIB, 4870 * MIB);
    }

    @Test
    void wallsShareOneReserve() {
        rig.run(1);
        flat.holds(0, 5150 * MIB);
        rig.through(leaker, 4250);

        assertThat(rig.held()).containsExactly("flat", "leaker");
        assertThat(rig.limits("flat").wallBytes() + rig.limits("leaker").wallBytes())
                .isEqualTo(9870 * MIB);
    }

    @Test
    void anothersGrowthDoesNotBringAWallDownOnAPodThatStandsStill() {
        hold();
        rig.node.hostHolds(0, 760 * MIB);

        assertThat(rig.run(2).limits("leaker").wallBytes()).isEqualTo(4310 * MIB);
    }

    @Test
    void theWallOfAPodThatOutstaysItsPatienceDoesNotMoveOutAgain() {
        leaker.stalls(0.9);
        hold();
        rig.run(10).node.hostHolds(0, 760 * MIB);
        rig.run(2).node.hostHolds(0, 0);

        assertThat(rig.run(2).limits("leaker").wallBytes()).isEqualTo(4310 * MIB);
    }

    @Test
    void aPodThatGrowsInTmpfsGetsNoWall() {
        rig.run(1);
        leaker.holds(0, 4210 * MIB).grows(1);
        rig.node.advance(1000);
        rig.take(Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/pods/1/grew").put("kind", "SHARED")));

        assertThat(rig.limits("leaker"))
                .extracting(PodLimits::highBytes, PodLimits::wallBytes)
                .containsExactly(4200 * MIB, null);
    }

    @Test
    void itIsReleasedWhenItShrinksWhenRoomReturnsAndWhenItStopsAsking() {
        hold();
        rig.through(leaker, 4000);
        hold();
        rig.through(flat, 4000).through(leaker, 4100).through(flat, 5000);
        hold();
        rig.run(30);

        assertThat(ends()).containsExactly(HoldEnd.SHRANK, HoldEnd.ROOM_RETURNED, HoldEnd.STOPPED_ASKING);
        assertThat(rig.limits("leaker").wallBytes()).isNull();
    }

    @Test
    void aPodThatCannotBeEvictedHasItsFenceLiftedToTheWallAfterABoundedTime() {
        leaker.ownedBy("DaemonSet", "logs").stalls(0.9);
        hold();
        assertThat(rig.run(599).limits("leaker").highBytes()).isEqualTo(4200 * MIB);

        assertThat(rig.run(1).limits("leaker").highBytes())
                .isGreaterThan(rig.limits("leaker").wallBytes());
    }

    @Test
    void aStoppingPodGetsRoomToShutDownTwiceAndNoMore() {
        leaker.stalls(0.9);
        hold();
        leaker.terminating(30);
        assertThat(rig.run(2).limits("leaker").highBytes())
                .as("until its signal has been seen")
                .isEqualTo(4200 * MIB);
        assertThat(rig.run(1).limits("leaker").highBytes()).isEqualTo(4410 * MIB);
        assertThat(rig.through(leaker, 4410).run(12).limits("leaker").highBytes())
                .isEqualTo(4610 * MIB);

        assertThat(rig.through(leaker, 4610).run(10).limits("leaker").highBytes())
                .isEqualTo(4610 * MIB);
        assertThat(rig.limits("leaker").wallBytes()).isGreaterThan(4610 * MIB);
    }

    @Test
    void aPauseTakesWallsAndFreePodsFencesDownAndAHoldRunsToItsEnd() {
        leaker.stalls(0.9);
        hold();
        rig.permit = new Permit(Map.of(), true, uid -> false);

        assertThat(rig.run(1).limits("leaker"))
                .extracting(PodLimits::highBytes, PodLimits::wallBytes)
                .containsExactly(4200 * MIB, null);
        assertThat(rig.limits("flat")).isNull();
        assertThat(rig.run(600).limits("leaker")).isNull();
        assertThat(ends()).containsExactly(HoldEnd.PAUSED);
    }

    @Test
    void aReleaseByHandIsNotUndone() {
        hold();
        rig.permit = new Permit(Map.of(), false, "leaker"::equals);

        assertThat(rig.through(leaker, 4300, 4400, 4500).limits("leaker")).isNull();
        assertThat(ends()).containsExactly(HoldEnd.BY_OPERATOR);
    }

    static Stream<Arguments> pods() {
        return Stream.of(
                fenced(true, "", pod -> pod.ownedBy("DaemonSet", "logs")),
                fenced(true, "", pod -> pod.annotated(Annotations.SAFE_TO_EVICT, "false")),
                fenced(true, "", pod -> pod.annotated(Annotations.DO_NOT_DISRUPT, "true")),
                fenced(false, "", pod -> pod.annotated(Annotations.PROTECT, "true")),
                fenced(false, "", pod -> pod.annotated(Annotations.HOLD, "false")),
                fenced(false, "", pod -> pod.priority(2_000_000_000)),
                fenced(false, "protections: {namespaces: [apps]}", pod -> pod.ownedBy("DaemonSet", "logs")),
                fenced(false, "enforcement: {namespaces: [other]}", pod -> {}),
                fenced(false, "extends: katalyst", pod -> {}));
    }

    private static Arguments fenced(boolean fenced, String policy, Consumer<ModelPod> edit) {
        return Arguments.of(fenced, policy, edit);
    }

    @ParameterizedTest
    @MethodSource("pods")
    void aPodThatIsOnlySparedEvictionIsFencedAndAProtectedOneIsNeverTouched(
            boolean fenced, String policy, Consumer<ModelPod> edit) {
        rig = new Rig(1, policy);
        flat = rig.pod("flat", 5000);
        leaker = rig.pod("leaker", 4100);
        edit.accept(leaker);

        assertThat(rig.through(leaker, 4100, 4300).limits("leaker") != null).isEqualTo(fenced);
    }

    @Test
    void podsThatOnlyShareInUsingUpTheSlackAreSlowedAndGetNoWall() {
        rig.run(1).through(leaker, 4160).through(flat, 5060).through(leaker, 4220);

        assertThat(rig.held()).containsExactly("flat", "leaker");
        assertThat(List.of("flat", "leaker")).allMatch(name -> rig.limits(name).wallBytes() == null);
    }

    @Test
    void whereRefaultsEndTheRoomEarlyTheWallIsStillAtTheEndOfTheHeadroom() {
        flat.holds(0, 2000 * MIB).requests(5000 * MIB).refaults(100 * MIB, false);
        rig.node.cache(0, 10_000 * MIB);

        assertThat(rig.run(3).through(leaker, 4210).limits("leaker").wallBytes())
                .isEqualTo(7870 * MIB);
    }

    @Test
    void aKillThatLeavesTheLeakAliveEndsNoHold() {
        hold();
        leaker.oomKill();

        assertThat(rig.through(leaker, 4220, 4230).held()).containsExactly("leaker");
        assertThat(ends()).isEmpty();
    }

    @Test
    void aHeldPodThatWaitsOnlyForItsCacheIsReleased() {
        hold();
        leaker.fenced(4300 * MIB).stalls(0.9);

        rig.run(31);

        assertThat(ends()).containsExactly(HoldEnd.STOPPED_ASKING);
    }

    @Test
    void aFenceLeavesOutWhatIsSwappedAndIsRewrittenSoonerTheCloserItIs() {
        leaker.holds(0, 1000 * MIB).swapped(500 * MIB, 0);

        assertThat(rig.run(1).limits("leaker")).isEqualTo(new PodLimits(4170 * MIB, 3170 * MIB / 8, null));
    }

    @ParameterizedTest
    @CsvSource({"60, 4260", "500, 4300"})
    void aHeldPodKeepsItsCacheUpToTheSlack(long cache, long high) {
        leaker.caches(cache * MIB);
        hold();

        assertThat(rig.limits("leaker"))
                .extracting(PodLimits::highBytes, PodLimits::toleranceBytes)
                .containsExactly(high * MIB, 100 * MIB / 8);
    }

    @Test
    void aHoldEndsAsKilledOnlyForAKillDuringIt() {
        hold();
        leaker.oomKill();
        rig.through(leaker, 100);
        hold();
        rig.through(leaker, 100);

        assertThat(ends()).containsExactly(HoldEnd.KILLED, HoldEnd.SHRANK);
    }

    @Test
    void aHeapJustPastItsUsualPeakGetsNoWallUntilItsPatienceIsOver() {
        leaker.stalls(0.9);
        rig.through(leaker, 3000, 4100, 3000).run(10).through(leaker, 4100, 3000, 4400);
        assertThat(rig.held()).containsExactly("leaker");
        assertThat(rig.run(9).limits("leaker").wallBytes()).isNull();

        assertThat(rig.run(1).limits("leaker").wallBytes()).isEqualTo(4870 * MIB);
    }

    @Test
    void aWallLeavesRoomForTheCacheThatANeighbourKeepsHot() {
        flat.holds(0, 2000 * MIB).requests(5000 * MIB).caches(500 * MIB, 1).refaults(100 * MIB, false);
        rig.node.cache(0, 10_000 * MIB);

        assertThat(rig.run(3).through(leaker, 4210).limits("leaker").wallBytes())
                .isEqualTo(7370 * MIB);
    }
}
