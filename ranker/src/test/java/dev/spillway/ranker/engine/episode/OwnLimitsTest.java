package dev.spillway.ranker.engine.episode;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Hold;
import dev.spillway.model.Kind;
import dev.spillway.model.LimitReport;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.Resize;
import dev.spillway.model.Rule;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One container with a limit of 1000 MiB, which has gained 600 MiB in ten minutes. */
class OwnLimitsTest {
    private final Story story = new Story("ownLimit: {resizeNamespaces: [apps], evictNamespaces: [apps]}");
    private final ModelPod pod = story.node.pod("web").guaranteed(1000 * MIB).holds(0, 940 * MIB);
    private long startMillis = story.node.uptimeMillis() + 1000;

    private LimitReport report(boolean killed, @Nullable Long nearMillis) {
        return new LimitReport(
                pod.uid(),
                "main",
                1000 * MIB,
                940 * MIB,
                600 * MIB,
                600_000,
                MemoryKind.ANONYMOUS,
                !killed,
                killed,
                nearMillis,
                nearMillis);
    }

    private void atItsFence(int seconds) {
        story.run(
                seconds,
                1000,
                sample -> sample.withLimits(List.of(report(false, sample.uptimeMillis() - startMillis))));
    }

    private List<Long> secondsOf(Kind kind) {
        return story.of(kind).stream()
                .map(decision -> (decision.origin().uptimeMillis() - startMillis) / 1000)
                .toList();
    }

    @Test
    void withoutAnOptInItIsOnlyWarnedOfAndAgainWhenTheForecastIsWellPast() {
        atItsFence(200);

        assertThat(story.kinds()).containsExactly(Kind.WARN);
        assertThat(secondsOf(Kind.WARN)).containsExactly(0L, 165L);
        assertThat(story.decisions.get(0).summary())
                .isEqualTo("The container main of apps/web will reach its limit in about 60 s.");
    }

    @Test
    void aKillSaysWhatGrewAndHowFast() {
        pod.refaults(0, true);
        story.run(2);
        pod.oomKill();
        story.node.oomKill();
        story.run(1, 1000, sample -> sample.withLimits(List.of(report(true, null))));

        assertThat(story.decisions)
                .extracting(Decision::summary)
                .containsExactly(
                        "The kernel's OOM killer struck in apps/web, at the pod's own limit. The container main reached"
                                + " 1000 MiB: its heap or other anonymous memory grew by 600 MiB in 10 min, or 1.0 MiB/s.");
    }

    @Test
    void withACeilingItIsResizedByAStepAndAskedForAgainAtGrowingGaps() {
        pod.annotated(Annotations.MEMORY_CEILING, "2Gi");
        atItsFence(100);

        assertThat(story.kinds()).containsExactly(Kind.RESIZE);
        assertThat(story.decisions.get(0).resize()).isEqualTo(new Resize("main", 1000 * MIB, 1250 * MIB));
        assertThat(secondsOf(Kind.RESIZE)).containsExactly(0L, 10L, 20L, 40L, 80L);

        startMillis = story.node.uptimeMillis() + 1000;
        atItsFence(1);
        assertThat(secondsOf(Kind.RESIZE)).as("near its next limit").endsWith(0L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apps  | 1000Mi | spillway.dev/other    | it has reached its ceiling of 1000 MiB
            apps  | lots   | spillway.dev/other    | gives it no ceiling
            other | 2Gi    | spillway.dev/other    | not in the policy's ownLimit.resizeNamespaces
            apps  | 2Gi    | vpaObservedContainers | a VerticalPodAutoscaler manages it
            apps  | 2Gi    | spillway.dev/protect  | it is protected
            """)
    void aWarningSaysWhyThereIsNoResize(String namespace, String ceiling, String annotation, String why) {
        pod.in(namespace).annotated(Annotations.MEMORY_CEILING, ceiling).annotated(annotation, "true");
        atItsFence(30);

        assertThat(story.decisions).singleElement().matches(decision -> decision.kind() == Kind.WARN);
        assertThat(story.decisions.get(0).summary()).contains(why);
    }

    @Test
    void aStepThatTheNodeHasNoRoomForIsNotTaken() {
        pod.annotated(Annotations.MEMORY_CEILING, "2Gi").boundTo(0);
        story.node.hostHolds(0, 64 * GIB - 2000 * MIB);
        atItsFence(5);

        assertThat(story.kinds()).containsExactly(Kind.WARN);
        assertThat(story.decisions.get(0).summary()).contains("its node has no room to lend");
    }

    @Test
    void aHeldPodIsNotResized() {
        pod.annotated(Annotations.MEMORY_CEILING, "2Gi");
        Hold hold = new Hold(pod.facts().ref(), 0, false, 940 * MIB, 960 * MIB, startMillis, null, null);
        story.run(1, 1000, sample -> sample.withHolds(List.of(hold)).withLimits(List.of(report(false, 0L))));

        assertThat(story.kinds()).contains(Kind.WARN).doesNotContain(Kind.RESIZE);
    }

    @ParameterizedTest
    @CsvSource({"1000Mi, 3", "2Gi, 20"})
    void anEvictionComesSoonAtTheCeilingAndBelowItOnlyWhenNoResizeIsGranted(String ceiling, long seconds) {
        pod.annotated(Annotations.MEMORY_CEILING, ceiling).annotated(Annotations.AT_LIMIT, "evict");
        atItsFence((int) seconds + 1);
        pod.terminating(30);
        atItsFence(30);

        assertThat(secondsOf(Kind.EVICT)).containsExactly(seconds);
        assertThat(story.evictions().get(0).rule()).isEqualTo(Rule.AT_LIMIT);
        assertThat(Story.names(story.evictions().get(0))).containsExactly("web");
    }

    @Test
    void belowTheCeilingEveryEvictionComesBehindAFreshResize() {
        pod.annotated(Annotations.MEMORY_CEILING, "2Gi").annotated(Annotations.AT_LIMIT, "evict");
        atItsFence(100);

        assertThat(secondsOf(Kind.EVICT)).hasSizeGreaterThan(1).isSubsetOf(secondsOf(Kind.RESIZE));
        assertThat(story.decisions.get(story.decisions.size() - 1).kind()).isEqualTo(Kind.EVICT);
    }

    @Test
    void twoContainersOfOnePodAreResizedEachInItsOwnTime() {
        pod.annotated(Annotations.MEMORY_CEILING, "2Gi");
        LimitReport other = new LimitReport(pod.uid(), "proxy", 100 * MIB, 94 * MIB, 0, 0, null, false, false, 0L, 0L);
        story.run(1, 1000, sample -> sample.withLimits(List.of(report(false, 0L), other)));

        assertThat(story.of(Kind.RESIZE))
                .extracting(decision -> decision.resize().container())
                .containsExactly("main", "proxy");
        assertThat(story.decisions).extracting(Decision::id).doesNotHaveDuplicates();
    }

    @Test
    void anEvictionNeedsTheOperatorsConsentToo() {
        pod.in("other").annotated(Annotations.AT_LIMIT, "evict");
        atItsFence(30);

        assertThat(story.kinds()).containsExactly(Kind.WARN);
        assertThat(story.decisions.get(0).summary()).contains("ownLimit.evictNamespaces");
    }
}
