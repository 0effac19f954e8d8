package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Habits;
import dev.spillway.model.PodSample;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reserve is 800 MiB, and the slack 100. */
class FenceTest {
    private final Rig rig = new Rig(1, "");
    private final ModelPod pod = rig.pod("a", 1000);

    private PodSample sample() {
        return rig.node.sample(true).pods().get(0);
    }

    @ParameterizedTest
    @CsvSource({"1000, 1400, true", "1000, 1401, false", "0, 100, false"})
    void aPodIsNearItsUsualPeakUpToHalfOfTheReserveOverIt(long usualPeak, long size, boolean near) {
        Room room = rig.through(pod, size).fence("a").room();
        PodSample known = sample().withHabits(new Habits(usualPeak * MIB, 0, 0, 0, 0));

        assertThat(new Fence(known, room, 0, 0, false).isNearUsualPeak()).isEqualTo(near);
    }

    @ParameterizedTest
    @CsvSource({"900, true", "899, false"})
    void aPodIsSlightlyOverUpToTheSlack(long kept, boolean slightly) {
        Room room = rig.run(1).fence("a").room();

        assertThat(new Fence(sample(), room, 0, kept * MIB, false).isSlightlyOver())
                .isEqualTo(slightly);
    }

    @ParameterizedTest
    @CsvSource({"399, true", "400, false"})
    void cacheCountsTowardsWhatAPodIsOwed(long cache, boolean within) {
        pod.requests(1400 * MIB).caches(cache * MIB);

        assertThat(Fence.isWithinOwed(sample())).isEqualTo(within);
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 2000, true", "0, 0.1, 1001, true", "0, 0.09, 1001, false", "0, 0.9, 1002, false"})
    void aPodWantsMoreIfItGrowsOrWaitsAtItsFence(long grown, double stallShare, long fence, boolean wants) {
        pod.fenced(fence * MIB);

        assertThat(Fence.wantsMore(sample(), grown * MIB, stallShare)).isEqualTo(wants);
    }
}
