package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Growth;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CulpritsTest {

    private final Scene scene = new Scene(1);

    private Map<String, Long> blame(boolean pastGrowthCounts) {
        return new Culprits(scene.machine())
                .blame(new BlameRules(pastGrowthCounts, false)).entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().bytes()));
    }

    @ParameterizedTest
    @CsvSource({"21, 1", "20, 1", "19, 0"})
    void onePodIsACauseFromTheGrowthThreshold(long rate, int causes) {
        scene.pod("a", 1000).grows(rate * MIB);
        scene.pod("flat", 50_000);
        scene.run(7);
        assertThat(blame(false)).hasSize(causes).doesNotContainKey("flat");
    }

    @ParameterizedTest
    @CsvSource({"0, 600", "1500, 200", "1600, 100", "1601,", "1700,", "9000,"})
    void blameIsTheGrowthPastTheRequestUnlessThatIsNoise(long request, Long expected) {
        scene.pod("a", 1000).requests(request * MIB).grows(100 * MIB);
        scene.run(7);
        assertThat(blame(false).get("a")).isEqualTo(expected == null ? null : expected * MIB);
    }

    @ParameterizedTest
    @CsvSource({"100, true", "99, false"})
    void aCauseMakesUpAFifthOfThePodsGrowth(long rate, boolean cause) {
        scene.pod("within", 0).requests(50_000 * MIB).grows(400 * MIB);
        scene.pod("a", 1000).grows(rate * MIB);
        scene.run(7);
        assertThat(blame(false).containsKey("a")).isEqualTo(cause);
    }

    @Test
    void aSawtoothIsNeitherBlamedNorHidesASlowerCause() {
        scene.pod("heap", 1000).longTerm(Scene.peak(30_000)).grows(1000 * MIB);
        scene.pod("a", 1000).grows(30 * MIB);
        scene.run(7);
        assertThat(blame(true)).containsOnlyKeys("a");
    }

    @ParameterizedTest
    @CsvSource({"1400, true", "1401, false"})
    void aRiseCountsOnlyWhenHalfOfItIsPastTheEarlierPeak(long peak, boolean cause) {
        scene.pod("a", 1000).longTerm(Scene.peak(peak)).grows(100 * MIB);
        scene.run(7);
        assertThat(blame(false).containsKey("a")).isEqualTo(cause);
    }

    @ParameterizedTest
    @CsvSource({"1300, false", "1299, true"})
    void aRiseIsJitterUntilItIsTwiceTheDeepestDip(long top, boolean cause) {
        scene.node.swap(9000 * MIB);
        ModelPod pod = scene.pod("a", 1000).swapped(500 * MIB, 0);
        scene.run(1);
        pod.holds(0, top * MIB);
        scene.run(1);
        pod.holds(0, 1000 * MIB);
        scene.run(1);
        pod.grows(100 * MIB);
        scene.run(6);
        assertThat(blame(false).containsKey("a")).isEqualTo(cause);
    }

    @Test
    void aWorkloadIsBlamedTogetherWithoutItsNearlyFlatMember() {
        for (String name : List.of("a", "b", "c")) {
            scene.pod(name, 1000).ownedBy("Job", "job").grows(8 * MIB);
        }
        scene.pod("nearly-flat", 1000).ownedBy("Job", "job").grows(MIB);
        scene.pod("within", 0).requests(1000 * MIB).ownedBy("Job", "job").grows(8 * MIB);
        scene.run(7);
        assertThat(blame(false)).isEqualTo(Map.of("a", 48 * MIB, "b", 48 * MIB, "c", 48 * MIB));
        assertThat(scene.suspect(ScopeId.MACHINE, "a").pod().distress().needsMore())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"16, 4, 2", "17, 4, 0", "10, 10, 2", "10, 9, 0"})
    void unrelatedPodsAreBlamedTogetherWhenEachHasAQuarterOfTheTypicalGain(long first, long second, int causes) {
        scene.pod("a", 1000).grows(first * MIB);
        scene.pod("b", 1000).grows(second * MIB);
        scene.run(7);
        assertThat(blame(false)).hasSize(causes);
    }

    @ParameterizedTest
    @CsvSource({"1020, 2", "1021, 0"})
    void aGroupThatIsPastItsRequestsOnlyByNoiseIsNotBlamed(long request, int causes) {
        scene.pod("a", 1000).requests(request * MIB).grows(10 * MIB);
        scene.pod("b", 1000).requests(request * MIB).grows(10 * MIB);
        scene.run(7);
        assertThat(blame(false)).hasSize(causes);
    }

    @Test
    void aMemberThatHasOnlyReachedItsRequestIsLeftOut() {
        scene.pod("a", 1000).grows(15 * MIB);
        scene.pod("b", 1000).grows(15 * MIB);
        scene.pod("at-request", 1000).requests(1105 * MIB).grows(15 * MIB);
        scene.run(7);
        assertThat(blame(false)).containsOnlyKeys("a", "b");
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 4"})
    void smallGrowersBesideALargerCauseAreBlamedOnlyAsOneWorkload(boolean oneWorkload, int causes) {
        scene.pod("large", 1000).grows(100 * MIB);
        for (String name : List.of("a", "b", "c")) {
            scene.pod(name, 1000).ownedBy("Job", oneWorkload ? "job" : name).grows(15 * MIB);
        }
        scene.run(7);
        assertThat(blame(false)).hasSize(causes).containsKey("large");
    }

    @Test
    void podsThatArriveInStepsAreBlamedAndAFlatNeighbourIsNot() {
        scene.pod("service", 30_000);
        scene.run(7, second -> {
            if (second % 2 == 1) {
                scene.pod("job-" + second, 600);
            }
        });
        assertThat(blame(false)).containsOnlyKeys("job-1", "job-3", "job-5");
        assertThat(scene.suspect(ScopeId.MACHINE, "job-1").pod().growthBytesPerSecond())
                .isEqualTo(100.0 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"0, 60, 200", "0, 1440, 2400", "8000, 720, 2000", "9900, 60, 100", "9901, 60,"})
    void aSteadyLeakPastTheRequestIsBlamedForWhatItTookInUpToTwelveHours(long request, long minutes, Long expected) {
        scene.pod("a", 10_000).requests(request * MIB).longTerm(Scene.leak(200, minutes));
        scene.run(1);
        assertThat(blame(false).get("a")).isEqualTo(expected == null ? null : expected * MIB);
    }

    @ParameterizedTest
    @CsvSource({
        "3000, 0, 0, true",
        "2999, 0, 0, false",
        "3000, 3900, 0, true",
        "3000, 3901, 0, false",
        "3000, 0, 9000, true",
        "2999, 0, 9000, false",
        "3000, 3900, 9000, true",
        "3000, 3901, 9000, false"
    })
    void growthThatHasStoppedCountsOnlyAsPastGrowthOfAMargin(long step, long request, long peak, boolean cause) {
        ModelPod pod = scene.pod("a", 1000).requests(request * MIB).longTerm(Scene.peak(peak));
        scene.run(2);
        pod.holds(0, (1000 + step) * MIB);
        scene.run(7);
        assertThat(blame(true).containsKey("a")).isEqualTo(cause);
        assertThat(blame(false)).isEmpty();
    }

    @Test
    void podsPastTheirRequestsThatTookAMarginTogetherShareThePastBlame() {
        scene.run(2);
        scene.pod("a", 1500);
        scene.pod("b", 1500);
        scene.pod("tiny", 200);
        scene.pod("at-request", 1500).requests(1500 * MIB);
        scene.run(7);
        assertThat(blame(true)).isEqualTo(Map.of("a", 1500 * MIB, "b", 1500 * MIB));
    }

    @Test
    void pastGrowthIsNotBlamedWhileAnotherPodGrows() {
        scene.pod("a", 1000).grows(100 * MIB);
        scene.run(2);
        scene.pod("starter", 9000).longTerm(new Growth(9000 * MIB, null, null, null, null, null));
        scene.run(7);
        assertThat(blame(true)).containsOnlyKeys("a");
    }

    @ParameterizedTest
    @CsvSource({"3000, 0, 3000", "0, 4000, 4000", "2999, 2999,"})
    void aRiseOfAMarginWithinTheHourIsPastGrowth(long tenMinutes, long hour, Long expected) {
        scene.pod("a", 10_000)
                .requests(2000 * MIB)
                .longTerm(new Growth(tenMinutes * MIB, hour * MIB, null, null, 0L, 0L));
        scene.run(1);
        assertThat(blame(true).get("a")).isEqualTo(expected == null ? null : expected * MIB);
        assertThat(blame(false)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"600, true", "601, false"})
    void aPodUnderItsPeakIsACauseOnlyAsHalfOfTheGrowth(long othersRate, boolean cause) {
        scene.pod("a", 1000).longTerm(Scene.peak(30_000)).grows(600 * MIB);
        scene.pod("within", 0).requests(50_000 * MIB).grows(othersRate * MIB);
        scene.run(7);
        assertThat(blame(false).containsKey("a")).isEqualTo(cause);
    }

    @Test
    void aSmallGrowerDoesNotShareTheBlameOfAnUnrelatedCause() {
        scene.pod("within", 0).requests(50_000 * MIB).grows(300 * MIB);
        scene.pod("a", 1000).grows(100 * MIB);
        scene.pod("small", 1000).grows(30 * MIB);
        scene.run(7);
        assertThat(blame(false)).containsOnlyKeys("a");
    }

    @Test
    void aNoisyPodAndANearlyFlatOneMakeNoGroup() {
        scene.pod("noisy", 1000).longTerm(Scene.peak(1500)).grows(100 * MIB);
        scene.pod("flat", 1000).grows(MIB);
        scene.run(7);
        assertThat(blame(false)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1750, false", "1751, true"})
    void theTypicalGainIsTheOneThatSplitsTheWholeInHalf(long middle, boolean smallIsBlamed) {
        scene.run(1);
        scene.pod("a", 4000);
        scene.pod("b", middle);
        scene.pod("c", middle);
        scene.pod("small", 500);
        scene.run(1);
        assertThat(blame(true).containsKey("small")).isEqualTo(smallIsBlamed);
    }

    @ParameterizedTest
    @CsvSource({"1450, 2", "1451, 0"})
    void pastGrowthThatEndsWithinNoiseOfTheRequestsIsNotBlamed(long request, int causes) {
        scene.run(1);
        scene.pod("a", 1500).requests(request * MIB);
        scene.pod("b", 1500).requests(request * MIB);
        scene.run(1);
        assertThat(blame(true)).hasSize(causes);
    }

    @Test
    void aMemberThatTookAStepEarlierAndIsNowNearlyFlatIsLeftOut() {
        scene.run(1);
        scene.pod("settled", 1000).grows(MIB);
        ModelPod first = scene.pod("a", 1000);
        ModelPod second = scene.pod("b", 1000);
        scene.run(1);
        first.grows(15 * MIB);
        second.grows(15 * MIB);
        scene.run(6);
        assertThat(blame(false)).containsOnlyKeys("a", "b");
    }

    @Test
    void growthIsMeasuredFromARestart() {
        ModelPod pod = scene.pod("a", 50_000);
        scene.run(2);
        pod.holds(0, 1000 * MIB).grows(100 * MIB);
        scene.run(7);
        assertThat(blame(false)).isEqualTo(Map.of("a", 600 * MIB));
    }

    @ParameterizedTest
    @CsvSource({"1299, true", "1300, false"})
    void aLeakIsBlamedBesideAGrowerOnlyWhenItHasTakenMoreThanTheGrowerIsPastItsRequest(
            long growerHolds, boolean blamed) {
        scene.pod("leak", 20_000).longTerm(Scene.leak(1000, 180));
        scene.pod("grower", growerHolds + 1000).grows(100 * MIB);
        scene.run(7);
        assertThat(blame(false)).containsKey("grower");
        assertThat(blame(false).containsKey("leak")).isEqualTo(blamed);
    }

    @ParameterizedTest
    @CsvSource({"180, 100, true", "179, 100, false", "179, 19, true"})
    void aLeakBesideFasterGrowthWithinARequestMustHaveTakenAMargin(long minutes, long rate, boolean blamed) {
        scene.pod("leak", 20_000).longTerm(Scene.leak(1000, minutes));
        scene.pod("within", 0).requests(50_000 * MIB).grows(rate * MIB);
        scene.run(7);
        assertThat(blame(false).containsKey("leak")).isEqualTo(blamed);
    }

    @ParameterizedTest
    @CsvSource({"30, step", "720, leak"})
    void aLeakAndAStepAreWeighedByWhatTheyTook(long minutes, String expected) {
        scene.pod("leak", 20_000).longTerm(Scene.leak(1000, minutes));
        scene.run(2);
        scene.pod("step", 9000);
        scene.run(7);
        assertThat(blame(true)).containsOnlyKeys(expected);
    }

    @Test
    void aSlightRiserDoesNotShareTheBlameOfALargeLeak() {
        scene.pod("leak", 20_000).longTerm(Scene.leak(1000, 600));
        scene.pod("slight", 20_000).longTerm(Scene.leak(200, 600));
        scene.run(1);
        assertThat(blame(true)).containsOnlyKeys("leak");
    }

    @Test
    void aRiseOverSixHoursCountsWhereNothingLaterDoes() {
        scene.pod("uneven", 20_000).longTerm(new Growth(300 * MIB, 2000 * MIB, 12_000 * MIB, null, 0L, 0L));
        scene.pod("flat", 40_000);
        scene.run(1);
        assertThat(blame(true)).isEqualTo(Map.of("uneven", 12_000 * MIB));
    }

    @ParameterizedTest
    @CsvSource({"125, true", "124, false"})
    void theOnlyGrowerIsTheCauseUnderItsPeakOnceItHasRegainedAQuarterOfAMargin(long rate, boolean blamed) {
        scene.pod("a", 1000).longTerm(Scene.peak(30_000)).grows(rate * MIB);
        scene.pod("flat", 40_000);
        scene.run(7);
        assertThat(blame(true).keySet()).isEqualTo(blamed ? Set.of("a") : Set.of());
    }

    @ParameterizedTest
    @CsvSource({"200, 0, step", "1000, 0, step", "200, 50000,"})
    void aStepIsBlamedForTheRoomThatAHeapPastItsRequestReturnsTo(long rate, long request, String blamed) {
        ModelPod step = scene.pod("step", 1000);
        ModelPod heap = scene.pod("heap", 1000).requests(request * MIB).longTerm(Scene.peak(30_000));
        scene.run(3);
        step.holds(0, 20_000 * MIB);
        scene.run(20);
        heap.grows(rate * MIB);
        scene.run(7);
        assertThat(blame(false).keySet()).isEqualTo(blamed == null ? Set.of() : Set.of(blamed));
    }

    @Test
    void aFreshReplicaThatIsFlatIsNotBlamedWithItsLeakingSibling() {
        scene.pod("leaking", 1000).ownedBy("Deployment", "app").grows(500 * MIB);
        scene.run(4);
        scene.pod("fresh", 8000).ownedBy("Deployment", "app");
        scene.run(3);
        assertThat(blame(false)).containsOnlyKeys("leaking");
    }

    @Test
    void aPodUnderItsPeakIsNoMemberOfAGroup() {
        scene.pod("a", 1000).grows(15 * MIB);
        scene.pod("heap", 1000).longTerm(Scene.peak(30_000)).grows(15 * MIB);
        scene.run(7);
        assertThat(blame(false)).isEmpty();
    }
}
