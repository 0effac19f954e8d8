package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Growth;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.window.NumaTable;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopeTest {

    private final Scene scene = new Scene(1);

    @Test
    void thePodsLimitIsAThirdScopeWithItsOwnSizeAndHeadroom() {
        scene.node.podsLimit(50_000 * MIB);
        scene.pod("a", 20_000);
        scene.run(1);
        assertThat(Scope.all(scene.current()))
                .extracting(Scope::id)
                .containsExactly(Scene.NUMA_0, ScopeId.MACHINE, ScopeId.PODS_LIMIT);
        Scope limit = scene.scope(ScopeId.PODS_LIMIT);
        assertThat(limit.headroomBytes()).isEqualTo(30_000.0 * MIB);
        assertThat(limit.marginBytes()).isEqualTo(1500 * MIB);
        assertThat(limit.watermarkHeadroomBytes()).isEqualTo(500 * MIB);
        assertThat(limit.matters()).isTrue();
        assertThat(limit.isMachine()).isFalse();
        assertThat(scene.machine().headroomBytes()).isEqualTo(79_700.0 * MIB);
        assertThat(scene.machine().watermarkHeadroomBytes()).isEqualTo(100 * MIB);
    }

    @Test
    void aNodeThatIsAllHugePagesIsNoScope() {
        scene.node.hugePages(100_000 * MIB);
        assertThat(Scope.all(scene.run(1).current())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"200, 2000, true", "200, 2001, false", "1000, 6000, true", "1000, 6001, false"})
    void aScopeIsFullWithinAFiftiethOrThreeHighWatermarks(long min, long free, boolean full) {
        scene.node.minWatermark(min * MIB);
        scene.pod("a", 100_000 - free);
        assertThat(scene.run(1).machine().isFull(scene.current().window().now()))
                .isEqualTo(full);
    }

    @ParameterizedTest
    @CsvSource({"9000, 500, 1500", "9000, 8000, 5000", "700, 8000, 700", "0, 8000, 0"})
    void swapRoomIsWhatEachPodMayUseAndHoldsWithinTheFreeSwap(long swap, long room, long expected) {
        scene.node.swap(swap * MIB);
        scene.pod("a", 4000).swapped(0, room * MIB);
        scene.pod("b", 1000).swapped(0, 5000 * MIB);
        scene.pod("no-swap", 1000);
        scene.pod("unknown", 1000).swapped(0, 5000 * MIB).unreadable();
        assertThat(scene.run(1).machine().swapRoomBytes()).isEqualTo(expected * MIB);
    }

    @ParameterizedTest
    @CsvSource({
        "99000, 0, 0.2, 0, 0",
        "99000, 0, 0.09, 0, 5000",
        "9000, 0, 0.2, 0, 5000",
        "9000, 1, 0.2, 0, 0",
        "9000, 1, 0, 20, 0",
        "9000, 1, 0, 19, 5000",
        "99000, 0, 0, 50, 5000"
    })
    void swapIsHeadroomUntilAPodStallsOrRefaultsOnIt(
            long held, long swapped, double stall, long refaults, long expected) {
        scene.node.swap(9000 * MIB);
        scene.pod("a", held).swapped(swapped * MIB, 5000 * MIB).stalls(stall).refaults(refaults * MIB, false);
        assertThat(scene.run(7).machine().swapRoomBytes()).isEqualTo(expected * MIB);
    }

    @ParameterizedTest
    @CsvSource({"99000, 100", "9000, 0"})
    void whatAFullScopePushesIntoSwapIsPartOfItsFall(long held, double fall) {
        scene.node.swap(9000 * MIB);
        ModelPod pod = scene.pod("a", held);
        scene.run(7, second -> pod.swapped(second * 100 * MIB, 0));
        assertThat(scene.machine().fall().bytesPerSecond()).isEqualTo(fall * MIB);
    }

    @ParameterizedTest
    @CsvSource({"100, 110", "20, 578", "19, Infinity"})
    void timeLeftIsHeadroomAndSwapOverTheFall(long rate, double seconds) {
        scene.node.swap(1700 * MIB);
        scene.pod("a", 89_700).swapped(0, 9000 * MIB).grows(rate * MIB);
        assertThat(scene.run(7).machine().secondsLeft()).isEqualTo(seconds);
    }

    @Test
    void aShortTrendEndsWithItsLatestStep() {
        ModelPod pod = scene.pod("a", 0).grows(100 * MIB);
        assertThat(scene.run(7).machine().fall()).isEqualTo(new Scope.Fall(100 * MIB, 6000));
        pod.grows(5 * MIB);
        assertThat(scene.run(1).machine().fall().bytesPerSecond()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "20, 0, 0, false, true",
        "19, 0, 0, false, false",
        "0, 20, 0, false, true",
        "0, 19, 0, false, false",
        "0, 0, 0.11, false, true",
        "0, 0, 0.09, false, false",
        "0, 50, 0.5, true, false"
    })
    void aNumaNodeMattersWhenABoundPodNeedsMoreThanItsLimitExplains(
            long growth, long refaults, double stall, boolean atLimit, boolean matters) {
        scene.pod("bound", 1000)
                .requests(9000 * MIB)
                .boundTo(0)
                .grows(growth * MIB)
                .refaults(refaults * MIB, atLimit)
                .stalls(stall);
        scene.pod("unbound", 0).requests(9000 * MIB).grows(100 * MIB);
        assertThat(scene.run(7).scope(Scene.NUMA_0).matters()).isEqualTo(matters);
    }

    @ParameterizedTest
    @CsvSource({"9700, false", "9699, true"})
    void aPodWithinThreePercentOfItsLimitRefaultsAgainstIt(long held, boolean matters) {
        scene.pod("a", held).guaranteed(10_000 * MIB).boundTo(0).refaults(50 * MIB, false);
        assertThat(scene.run(7).scope(Scene.NUMA_0).matters()).isEqualTo(matters);
    }

    @ParameterizedTest
    @CsvSource({"6000, true", "6001, false"})
    void aPodBoundToSeveralNodesIsConfinedWhenAllAreShort(long otherHeadroom, boolean confined) {
        Scene wide = new Scene(3);
        wide.node.hostHolds(1, (99_700 - otherHeadroom) * MIB);
        wide.pod("a", 1000).boundTo(0, 1);
        assertThat(wide.run(1).suspect(Scene.NUMA_0, "a").pod().confined()).isEqualTo(confined);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 1000", "2000, 0, 300", "1700, 0, 1000", "0, 2200, 500"})
    void growthIsExpectedToStopAtTheRequestOrTheEarlierPeak(long request, long peak, long expected) {
        scene.pod("a", 1000).requests(request * MIB).longTerm(Scene.peak(peak)).grows(100 * MIB);
        ScopedPod pod = scene.run(7).machine().pods().get(0);
        assertThat(pod.projectedBytes(10)).isEqualTo(expected * MIB);
        assertThat(pod.isUnderPeak()).isEqualTo(peak > 0);
    }

    @Test
    void aPodAtItsLimitIsNotExpectedToGrow() {
        scene.pod("a", 1000).guaranteed(1700 * MIB).grows(100 * MIB);
        assertThat(scene.run(7).machine().pods().get(0).projectedBytes(10)).isZero();
    }

    @Test
    void swappedPagesCountAgainstTheRequestButAreNotHeld() {
        scene.node.swap(9000 * MIB);
        ModelPod pod = scene.pod("a", 1000).requests(1200 * MIB);
        scene.run(7, second -> pod.swapped(second * 100 * MIB, 0));
        assertThat(scene.machine().pods().get(0))
                .extracting(ScopedPod::heldBytes, ScopedPod::pastRequestBytes, ScopedPod::growthBytesPerSecond)
                .containsExactly(1000 * MIB, 400 * MIB, 100.0 * MIB);
    }

    @ParameterizedTest
    @CsvSource({
        "100, 2400, 0, 2400",
        "99, 2400, 0, 0",
        "1440, 2400, 0, 2400",
        "1441, 2400, 0, 0",
        "0, 2400, 7200, 2400",
        "0, 2400, 7199, 0",
        "20, 100, 0, 0",
        "20, 101, 0, 101",
        "20000, 100000, 0, 100000",
        "20000, 100001, 0, 0"
    })
    void aStepOrNoiseIsNoLeak(long tenMinutes, long hour, long sixHours, long expected) {
        assertThat(LeakRate.bytesPerHour(
                        new Growth(tenMinutes * MIB, hour * MIB, sixHours * MIB, null, null, null),
                        scene.run(1).machine()))
                .isEqualTo(expected * MIB);
    }

    @ParameterizedTest
    @CsvSource({"false, 100000, 2", "true, 200000, 3"})
    void deviceMemoryCountsOnlyByPolicy(boolean included, long machine, int scopes) {
        Scene wide = new Scene(2).policy("includeDeviceMemory: " + included);
        wide.deliver(Records.edited(
                wide.node.sample(true),
                Sample.class,
                json -> json.withObject("/numaNodes/1").put("deviceMemory", true)));
        assertThat(Scope.all(wide.current())).hasSize(scopes);
        assertThat(wide.machine().machineBytes()).isEqualTo(machine * MIB);
    }

    @Test
    void thePodsLimitHasItsOwnFreeMemoryAndRefaults() {
        scene.node.podsLimit(50_000 * MIB);
        scene.pod("a", 49_000);
        scene.deliver(Records.edited(
                scene.node.sample(true),
                Sample.class,
                json -> json.withObject("/podsLimit").put("refaultPages", 256)));
        Scope limit = scene.scope(ScopeId.PODS_LIMIT);
        NumaTable now = scene.current().window().now();
        assertThat(limit.isFull(now)).isTrue();
        assertThat(limit.refaultBytes(now)).isEqualTo((double) MIB);
    }

    @Test
    void refaultsCountOnlyOnTheNumaNodeWhereTheyHappen() {
        Scene wide = new Scene(2);
        wide.pod("a", 1000).boundTo(0, 1).refaults(50 * MIB, false);
        wide.run(7);
        assertThat(List.of(Scene.NUMA_0, Scene.NUMA_1))
                .map(id -> wide.suspect(id, "a").pod().refaultBytesPerSecond())
                .containsExactly(50.0 * MIB, 0.0);
    }

    @Test
    void refaultsThatTheKernelDoesNotSplitAreOnThePodsOwnNodes() {
        Scene wide = new Scene(2);
        wide.pod("a", 1000).boundTo(0).refaults(50 * MIB, false);
        for (int second = 0; second < 7; second++) {
            wide.node.advance(1000);
            wide.deliver(Records.edited(wide.node.sample(true), Sample.class, json -> {
                json.withObject("/pods/0/numa/0").putNull("refaultPages");
                json.withObject("/pods/0/numa/1").putNull("refaultPages");
            }));
        }
        assertThat(List.of(Scene.NUMA_0, Scene.NUMA_1))
                .map(id -> wide.suspect(id, "a").pod().refaultBytesPerSecond())
                .containsExactly(50.0 * MIB, 0.0);
    }

    @Test
    void aLimitThatWasHitBeforeTheTrendExplainsNoRefaults() {
        ModelPod pod = scene.pod("a", 1000).boundTo(0).refaults(50 * MIB, true);
        scene.run(3);
        pod.refaults(50 * MIB, false);
        assertThat(scene.run(7).scope(Scene.NUMA_0).matters()).isTrue();
    }

    @Test
    void aPodAtItsPeakIsNotUnderIt() {
        scene.pod("a", 1000).requests(400 * MIB).longTerm(Scene.peak(1000));
        assertThat(scene.run(1).machine().pods().get(0).isUnderPeak()).isFalse();
    }

    @Test
    void anEvenFallIsJudgedByTheShortTrend() {
        scene.pod("a", 0).grows(100 * MIB);
        assertThat(scene.run(50).machine().fall()).isEqualTo(new Scope.Fall(100 * MIB, 6000));
    }

    @Test
    void reclaimableSlabThatGrowsIsNeitherAFallNorTheHosts() {
        Scene dentries = new Scene(1);
        dentries.pod("a", 50_000);
        dentries.run(10, second -> dentries.node.reclaimableSlab(second * 1000 * MIB));
        assertThat(dentries.machine().fall().bytesPerSecond()).isZero();
        assertThat(new HostShare(dentries.machine()).ofLevel()).isEqualTo(Attribution.PODS);
    }

    @Test
    void aFullScopeWithNothingInSwapHasNoFallFromWhatWasThere() {
        Scene full = new Scene(1);
        full.node.swap(9000 * MIB);
        ModelPod pod = full.pod("a", 99_000);
        full.run(7, second -> pod.holds(0, (99_000 + 50L * second) * MIB).swapped(second < 6 ? 1000 * MIB : 0, 0));
        assertThat(full.machine().fall().bytesPerSecond()).isEqualTo(50.0 * MIB);
    }
}
