package dev.spillway.ranker.engine.katalyst;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Episode;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodSample;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.detect.Detector;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.Threshold;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import dev.spillway.ranker.engine.victim.VictimSelector;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Katalyst's watermark is a thousandth of the memory here: 100 MiB. */
class KatalystDetectorsTest {

    private final Scene scene = new Scene(1).policy("extends: katalyst");

    private KatalystState polls = KatalystState.EMPTY;

    private void run(int seconds) {
        for (int i = 0; i < seconds; i++) {
            WindowedSample current = scene.run(1).current();
            polls = polls.with(current.policy().katalyst(), current.sample());
        }
    }

    private Optional<Shortage> shortage(Detector detector, ScopeId id) {
        Scope scope = scene.scope(id);
        return detector.check(scope, Threshold.ENTER) instanceof Finding.Breach breach
                ? Optional.of(VictimSelector.choose(
                        scope, breach, new Episode("", 0, 0, 0, null, false, List.of(), List.of(), List.of(), null)))
                : Optional.empty();
    }

    private String victims(Detector detector, ScopeId id) {
        return shortage(detector, id)
                .map(shortage -> shortage.covered()
                        ? "waits"
                        : shortage.expectedVictimUids().toString())
                .orElse("calm");
    }

    @ParameterizedTest
    @CsvSource({"100, 15, calm", "99, 14, []", "99, 15, [shared]"})
    void anyPodMayGoFromTheFourthPollUnderTheNumaWatermark(long free, int seconds, String expected) {
        scene.pod("shared", 100_000 - free);
        run(seconds);
        assertThat(victims(new NumaWatermark(polls), Scene.NUMA_0)).isEqualTo(expected);
        assertThat(victims(new NumaWatermark(polls), ScopeId.MACHINE)).isEqualTo("calm");
    }

    @ParameterizedTest
    @CsvSource({"100, [batch]", "99, []"})
    void aNumaVictimHoldsTheMinimumShare(long held, String expected) {
        scene.pod("shared", 99_950 - held);
        scene.pod("batch", held).reclaimed(0);
        run(1);
        assertThat(victims(new NumaWatermark(polls), Scene.NUMA_0)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"99, 100", "100, 99"})
    void aWatermarkNeedsBothThePollAndTheLatestSample(long freeAtPoll, long freeNow) {
        ModelPod pod = scene.pod("batch", 100_000 - freeAtPoll).reclaimed(0);
        run(1);
        pod.holds(0, (100_000 - freeNow) * MIB);
        run(1);
        assertThat(victims(new NumaWatermark(polls), Scene.NUMA_0)).isEqualTo("calm");
        assertThat(victims(new SystemWatermark(polls), ScopeId.MACHINE)).isEqualTo("calm");
    }

    @ParameterizedTest
    @CsvSource({"0, 99, [batch]", "1000Mi, 999, [batch]", "1000Mi, 1000, calm"})
    void theSystemWatermarkOrTheFreeMinimumTakesOnlyReclaimedPods(String minimum, long free, String expected) {
        scene.policy("{extends: katalyst, katalyst: {systemPressure: {freeMinimum: " + minimum + "}}}");
        scene.pod("shared", 99_000 - free);
        scene.pod("batch", 1000).reclaimed(0);
        run(1);
        assertThat(victims(new SystemWatermark(polls), ScopeId.MACHINE)).isEqualTo(expected);
        assertThat(victims(new SystemWatermark(polls), Scene.NUMA_0)).isEqualTo("calm");
        assertThat(victims(new KswapdSteal(polls), ScopeId.MACHINE)).isEqualTo("calm");
    }

    @ParameterizedTest
    @CsvSource({"2000, 150, [a]", "2000, 149, calm", "1999, 150, calm"})
    void kswapdMustKeepItsRateForTwoMinutesOfPolls(long rate, int seconds, String expected) {
        scene.node.kswapd(rate);
        scene.pod("a", 1000);
        run(seconds);
        assertThat(victims(new KswapdSteal(polls), ScopeId.MACHINE)).isEqualTo(expected);
        assertThat(victims(new KswapdSteal(polls), Scene.NUMA_0)).isEqualTo("calm");
    }

    @Test
    void bothSystemRulesCoolDownFor35Seconds() {
        run(1);
        assertThat(List.<Detector>of(new KswapdSteal(polls), new SystemWatermark(polls)))
                .map(rule -> rule.coolDownMillis(scene.current().policy()))
                .containsOnly(35_000L);
    }

    @Test
    void aFailedNumaReadingKeepsTheCountAndAllowsNobody() {
        run(1);
        assertThat(new NumaPolls(3, KatalystAction.RECLAIMED_ONLY)
                        .poll(scene.current().policy().katalyst().numaWatermark(), null, GIB, 10L))
                .isEqualTo(new NumaPolls(3, KatalystAction.NONE));
    }

    @ParameterizedTest
    @CsvSource({"1049, , calm", "1051, , [a]", "1051, 2, calm", "2001, 2, [a]", "9000, 0, calm", "9000, many, calm"})
    void anonymousMemoryIsHeldToTheRatioOrThePodsOwnOverride(long anon, String override, String expected) {
        scene.policy("katalyst: {rssOveruse: {enabled: true}}");
        ModelPod pod = scene.pod("a", 0)
                .holds(0, anon * MIB * 128 / 127)
                .requests(600 * MIB)
                .reclaimed(400 * MIB);
        scene.pod("no-request", 9000).reclaimed(0);
        if (override != null) {
            pod.annotated(Annotations.RSS_OVERUSE_THRESHOLD, override);
        }
        run(1);
        assertThat(victims(new RssOveruse(), ScopeId.MACHINE)).isEqualTo(expected);
        assertThat(victims(new RssOveruse(), Scene.NUMA_0)).isEqualTo("calm");
    }

    @ParameterizedTest
    @CsvSource({
        "1000, 4800, '', calm",
        "1000, 4801, '', [large]",
        "1000, 5000, nonZeroDefaults: false, calm",
        "0, 300, '', [large]",
        "0, 300, skipZeroAllocatable: true, calm",
        "0, 300, enabled: false, calm"
    })
    void reclaimedRequestsPastFiveTimesAllocatableCostTheLargestRequester(
            long allocatable, long request, String keys, String expected) {
        scene.policy("{extends: katalyst, katalyst: {reclaimedOvercommit: {" + keys + "}}}")
                .node
                .facts(new NodeFacts(Map.of(), allocatable * MIB, null));
        scene.pod("large", 1).reclaimed(request * MIB);
        scene.pod("default", 1).reclaimed(0);
        scene.pod("shared", 9000);
        run(1);
        assertThat(victims(ReclaimedOvercommit.MEMORY, ScopeId.MACHINE)).isEqualTo(expected);
        assertThat(victims(ReclaimedOvercommit.MEMORY, Scene.NUMA_0)).isEqualTo("calm");
        assertThat(victims(ReclaimedOvercommit.CPU, ScopeId.MACHINE)).isEqualTo("calm");
    }

    @ParameterizedTest
    @CsvSource({"20, calm", "19, [a]"})
    void reclaimedCpuCountsOnlyPodsThatAreStaying(long allocatable, String expected) {
        scene.node.facts(new NodeFacts(Map.of(), null, allocatable));
        scene.pod("a", 1).reclaimed(0);
        scene.pod("leaving", 1).reclaimed(0).terminating(30);
        scene.pod("shared", 1);
        run(1);
        assertThat(victims(ReclaimedOvercommit.CPU, ScopeId.MACHINE)).isEqualTo(expected);
        shortage(ReclaimedOvercommit.CPU, ScopeId.MACHINE)
                .ifPresent(shortage -> assertThat(shortage.candidates()).hasSize(1));
    }

    @ParameterizedTest
    @CsvSource({"1, 11, waits", "2, 11, [b]", "1, 12, [b]", "2, 12, '[b, c]'"})
    void aTerminatingPodKeepsItsPlaceUntilItIsOverdue(int topN, int secondsPastGrace, String expected) {
        scene.policy("{extends: katalyst, katalyst: {topN: " + topN + ", systemPressure: {freeMinimum: 99%}}}");
        scene.pod("protected", 9000).reclaimed(0).annotated(Annotations.PROTECT, "true");
        scene.pod("a", 3000).reclaimed(0).terminating(1);
        scene.pod("b", 2000).reclaimed(0);
        scene.pod("c", 1000).reclaimed(0);
        scene.pod("d", 500).reclaimed(0);
        run(1 + secondsPastGrace);
        assertThat(victims(new SystemWatermark(polls), ScopeId.MACHINE)).isEqualTo(expected);
    }

    @Test
    void twentyPodsStandByAndTheRestAreAccountedFor() {
        scene.policy("{extends: katalyst, katalyst: {systemPressure: {freeMinimum: 99%}}}");
        IntStream.range(0, 21).forEach(i -> scene.pod("pod-" + i, 1000).reclaimed(0));
        run(1);
        Shortage shortage =
                shortage(new SystemWatermark(polls), ScopeId.MACHINE).orElseThrow();
        assertThat(shortage.candidates()).hasSize(20);
        assertThat(shortage.passedOver().get()).extracting(PassedOver::reason).containsExactly(PassReason.RANKED_LOWER);
    }

    @Test
    void aSharedPodNeverGoesForTheSystemWatermark() {
        scene.pod("shared", 99_950);
        run(1);
        assertThat(victims(new SystemWatermark(polls), ScopeId.MACHINE)).isEqualTo("[]");
    }

    @Test
    void aPodWithNoReadingOnTheNodeIsUnknownAndAnEmptyOneIsNot() {
        scene.pod("a", 0);
        PodSample pod = scene.run(1).current().pods().get(0);
        assertThat(KatalystFilters.pressure(pod, KatalystAction.ALL_PODS, 7, 0)).contains(PassReason.UNKNOWN_READINGS);
        assertThat(KatalystFilters.pressure(pod, KatalystAction.ALL_PODS, 0, 0)).isEmpty();
    }

    @Test
    void anonymousMemoryExactlyAtTheRatioIsAllowed() {
        scene.policy("katalyst: {rssOveruse: {enabled: true, ratio: 2}}");
        ModelPod pod = scene.pod("a", 2048).requests(1016 * MIB);
        run(1);
        assertThat(scene.current().pods().get(0).usage().anonBytes()).isEqualTo(2032 * MIB);
        assertThat(victims(new RssOveruse(), ScopeId.MACHINE)).isEqualTo("calm");
        pod.requests(1015 * MIB);
        run(1);
        assertThat(victims(new RssOveruse(), ScopeId.MACHINE)).isEqualTo("[a]");
    }

    @Test
    void overOwedRanksByUsagePastTheRequest() {
        scene.policy("{extends: katalyst, katalyst: {systemPressure: {freeMinimum: 99%, ranking: [over-owed]}}}");
        scene.pod("a", 4000).reclaimed(3000 * MIB);
        scene.pod("b", 3000).reclaimed(500 * MIB);
        run(1);
        assertThat(victims(new SystemWatermark(polls), ScopeId.MACHINE)).isEqualTo("[b]");
    }
}
