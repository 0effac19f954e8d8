package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.LimitReport;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.Policy;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pod's limit is 1,024 MiB, so its fence stands at 952. */
class LimitFencesTest {
    private static final long LIMIT_BYTES = 1024 * MIB;
    private static final Policy POLICY = PolicyFiles.parse(
                    "ownLimit: {resizeNamespaces: [apps], evictNamespaces: [apps]}", "policy")
            .base();

    private final Rig rig = new Rig(1, "");
    private final ModelPod pod = rig.pod("a", 500).guaranteed(LIMIT_BYTES);

    private Map<String, Long> fences(Permit permit, LimitReport... reports) {
        return LimitFences.of(rig.node.sample(true).withLimits(List.of(reports)), POLICY, permit);
    }

    private static LimitReport fencedFor(long millis) {
        return new LimitReport("a", "main", LIMIT_BYTES, 950 * MIB, 0, 0, null, true, false, millis, millis);
    }

    @ParameterizedTest
    @CsvSource({"100, 88", "1024, 952", "65536, 63569"})
    void theGapUnderALimitIsFromTwelvePercentOfASmallOneToThreeOfALargeOne(long limit, long fence) {
        assertThat(LimitFences.fenceBytes(limit * MIB)).isEqualTo(fence * MIB);
    }

    @ParameterizedTest
    @CsvSource({"900, false, false", "901, true, false", "941, true, false", "942, true, true"})
    void aContainerIsNearItsFenceWellBeforeItIsSlowed(long held, boolean near, boolean atFence) {
        assertThat(LimitFences.isNear(held * MIB, LIMIT_BYTES)).isEqualTo(near);
        assertThat(LimitFences.isAtFence(held * MIB, LIMIT_BYTES)).isEqualTo(atFence);
    }

    @ParameterizedTest
    @CsvSource({
        "spillway.dev/memory-ceiling, 2Gi, apps, true",
        "spillway.dev/at-limit, evict, apps, true",
        "spillway.dev/memory-ceiling, 1Gi, apps, false",
        "spillway.dev/at-limit, evict, other, false",
        "other, evict, apps, false"
    })
    void aContainerIsFencedOnlyIfAResizeOrAnEvictionCouldFollow(
            String key, String value, String namespace, boolean fenced) {
        pod.annotated(key, value).in(namespace);

        assertThat(fences(Permit.FULL)).isEqualTo(fenced ? Map.of("a/main", 952 * MIB) : Map.of());
    }

    @Test
    void aPauseAReleaseAndTheEndOfTheHoldEachLiftIt() {
        pod.annotated(Annotations.AT_LIMIT, "evict");

        assertThat(fences(Permit.FULL, fencedFor(119_999))).hasSize(1);
        assertThat(fences(Permit.FULL, fencedFor(120_000))).isEmpty();
        assertThat(fences(new Permit(Map.of(), true, uid -> false))).isEmpty();
        assertThat(fences(new Permit(Map.of(), false, "a"::equals))).isEmpty();
    }

    @Test
    void itIsLiftedOnceAStoppingPodHasSeenItsSignal() {
        pod.annotated(Annotations.AT_LIMIT, "evict").terminating(30);
        assertThat(fences(Permit.FULL)).hasSize(1);

        rig.node.advance(2000);
        assertThat(fences(Permit.FULL)).isEmpty();
    }
}
