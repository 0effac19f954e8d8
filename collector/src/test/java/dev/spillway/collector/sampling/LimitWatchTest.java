package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.LimitReport;
import dev.spillway.model.MemoryKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

/** One container with a limit of 1000 MiB, read every second. */
class LimitWatchTest {
    private final LimitWatch watch = new LimitWatch("uid");
    private long nowMillis;
    private long limitMebibytes = 1000;
    private long kills;
    private boolean optedIn;

    private List<LimitReport> run(int seconds, IntToLongFunction mebibytes) {
        List<LimitReport> reports = new ArrayList<>();
        for (int second = 0; second < seconds; second++) {
            nowMillis += 1000;
            reports.addAll(
                    watch.next(nowMillis, List.of(usage("main", mebibytes.applyAsLong(second))), kills, optedIn));
        }
        return reports;
    }

    private LimitWatch.Usage usage(String name, long mebibytes) {
        return new LimitWatch.Usage(name, name + kills, limitMebibytes * MIB, mebibytes * MIB, MemoryKind.SHARED);
    }

    @Test
    void aLeakIsOnCourseBeforeItsKillWhichTellsWhatGrewAndHowFast() {
        List<LimitReport> before = run(900, second -> 100 + second);
        assertThat(before).isNotEmpty().allMatch(report -> report.onCourse() && report.nearMillis() == null);
        assertThat(before.get(0).heldBytes() / MIB).isBetween(900L, 950L);
        assertThat(watch.isUrgent()).isTrue();

        kills++;
        List<LimitReport> after = run(60, second -> 100);
        assertThat(after).hasSize(21).allMatch(LimitReport::killed);
        assertThat(after.get(0).growthText())
                .startsWith("its tmpfs files or shared memory grew by")
                .endsWith("1.0 MiB/s");
        assertThat(watch.isUrgent()).isFalse();
    }

    @Test
    void aFlatHeapNearItsLimitIsNot() {
        assertThat(run(3600, second -> Math.min(100L * second, 975 + second % 7)))
                .isEmpty();
    }

    @Test
    void aSawtoothIsNot() {
        assertThat(run(3600, second -> 300 + second % 120 * 5L)).isEmpty();
    }

    @Test
    void aJumpAfterAFlatHourIsTimedFromTheEndOfThatHour() {
        run(3600, second -> 200);
        kills++;
        LimitReport kill = run(1, second -> 0).get(0);
        assertThat(kill.grownBytes()).isEqualTo(800 * MIB);
        assertThat(kill.grownMillis()).isEqualTo(1000);
    }

    @Test
    void ofTwoContainersTheVictimIsTheOneThatLostItsMemory() {
        watch.next(1000, List.of(usage("flat", 980), usage("spike", 700)), 0, false);
        assertThat(watch.next(2000, List.of(usage("flat", 980)), 1, false))
                .extracting(LimitReport::container)
                .containsExactly("spike");
    }

    @Test
    void withAnOptInItIsNearAndThenAtItsFenceUntilItsLimitIsRaised() {
        optedIn = true;
        assertThat(run(5, second -> 870)).isEmpty();
        assertThat(run(5, second -> 890)).hasSize(5).allMatch(report -> report.fencedMillis() == null);
        LimitReport fenced = run(5, second -> 930).get(4);
        assertThat(fenced.nearMillis()).isEqualTo(9000);
        assertThat(fenced.fencedMillis()).isEqualTo(4000);
        limitMebibytes = 1250;
        assertThat(run(5, second -> 930)).isEmpty();
        assertThat(run(1, second -> 1150).get(0).nearMillis()).isZero();
    }
}
