package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Sample;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LearnerTest {
    private final Rig rig = new Rig(1, "");
    private final ModelPod heap = rig.pod("heap", 1000);

    private long usualMebibytes() {
        return rig.fence("heap").pod().habits().usualPeakBytes() / MIB;
    }

    @Test
    void oneFallIsNoHabitAndTwoAre() {
        assertThat(rig.through(heap, 1000, 1800, 1000, 1000))
                .extracting(done -> usualMebibytes())
                .isEqualTo(0L);
        assertThat(rig.through(heap, 1800, 1000))
                .extracting(done -> usualMebibytes())
                .isEqualTo(1900L);
    }

    @Test
    void aHabitIsForgottenAfterThreeOfItsPeriods() {
        rig.through(heap, 1000, 1800, 1000).run(8).through(heap, 1800, 1000).run(29);
        assertThat(usualMebibytes()).isEqualTo(1900);

        rig.run(1);
        assertThat(usualMebibytes()).isZero();
    }

    @Test
    void aSawtoothOnTopOfALargeHeapIsLearned() {
        rig.through(heap, 0, 5000, 4600, 5000, 4600);

        assertThat(usualMebibytes()).isEqualTo(5050);
    }

    @Test
    void aLeakingHeapGetsNoFurtherThanItsLastPeakThatFitted() {
        for (long floor = 7000; floor < 8600 && rig.held().isEmpty(); floor += 40) {
            rig.through(heap, floor, floor + 400, floor + 800);
        }

        assertThat(rig.held()).containsExactly("heap");
        assertThat(usualMebibytes()).isLessThan(9170 + 100);
    }

    @Test
    void aSizeThatEndedInAKillIsNoPeak() {
        for (int kill = 0; kill < 3; kill++) {
            rig.through(heap, 1000, 5000);
            heap.oomKill();
        }
        rig.through(heap, 1000, 1000);

        assertThat(usualMebibytes()).isZero();
    }

    @Test
    void swappingOutIsNoFall() {
        rig.node.swap(5000 * MIB);
        for (int round = 0; round < 3; round++) {
            rig.through(heap.swapped(0, 0), 3000).through(heap.swapped(2000 * MIB, 0), 1000);
        }

        assertThat(usualMebibytes()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 2000", "2, 1000"})
    void theSwingIsOfThePodsTotal(int lag, long swing) {
        ModelPod other = rig.pod("other", 1000);
        rig.pod("flat", 1000);
        for (int second = 0; second < 22; second++) {
            other.holds(0, (second + lag) % 4 == 0 ? 2000 * MIB : 1000 * MIB);
            rig.through(heap, second % 4 == 0 ? 2000 : 1000);
        }

        assertThat(rig.fence("flat").roomBytes() / MIB).isEqualTo(6170 - swing);
    }

    @Test
    void aUsualPeakIsKeptForItsPodAndALeakThatTakesItsRoomIsHeld() {
        ModelPod leaker = rig.pod("leaker", 6000).grows(20 * MIB);
        for (int round = 0; round < 20; round++) {
            rig.through(heap, 1000, 1000, 1000, 2500);
            leaker.grows(rig.held().isEmpty() ? 20 * MIB : 0);
            assertThat(rig.held()).doesNotContain("heap");
        }

        assertThat(leaker.heldBytes() / MIB).isBetween(6670L, 7070L);
    }

    @Test
    void twoPodsThatTakeTurnsAreNotHeldForEachOthersPeaks() {
        ModelPod other = rig.pod("other", 1000);
        for (int round = 0; round < 4; round++) {
            assertThat(rig.through(heap, 1000, 4000, 7500).held()).isEmpty();
            rig.through(heap, 1000);
            assertThat(rig.through(other, 4000, 7500).held()).isEmpty();
            rig.through(other, 1000);
        }
    }

    @Test
    void theAllowanceOnALargePeakIsAtMostAQuarterOfTheReserve() {
        rig.through(heap, 1000, 9000, 1000, 9000, 1000);

        assertThat(usualMebibytes()).isEqualTo(9200);
    }

    @Test
    void aPodThatStaysAtItsUsualPeakKeepsThatSizeWhenTheHabitLapses() {
        rig.through(heap, 1000, 1500, 1000, 1500, 1000);
        rig.node.hostHolds(0, 8300 * MIB);

        assertThat(rig.run(1).through(heap, 1500).run(20).held()).isEmpty();
        assertThat(usualMebibytes()).isZero();
    }

    @Test
    void aPodThatCannotBeReadForAMomentKeepsItsHabits() {
        ModelPod swinging = rig.pod("swinging", 1000);
        rig.through(swinging, 1000, 1800, 1000, 1800, 1000);
        rig.node.advance(1000);
        rig.take(Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/pods/" + (rig.node.pods().size() - 1)).putNull("usage")));
        assertThat(rig.fences.of("swinging")).isEmpty();

        assertThat(rig.run(1).fence("swinging").pod().habits().usualPeakBytes()).isEqualTo(1900 * MIB);
    }
}
