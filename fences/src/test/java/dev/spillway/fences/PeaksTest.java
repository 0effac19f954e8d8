package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeaksTest {
    private static final long THREE_HOURS_MILLIS = Duration.ofHours(3).toMillis();

    /** The sizes are a second apart, from uptime 0. */
    private static Peaks through(long... mebibytes) {
        Peaks peaks = Peaks.startingAt(mebibytes[0] * MIB);
        for (int second = 1; second < mebibytes.length; second++) {
            peaks = peaks.next(1000L * second, mebibytes[second] * MIB, true, 0);
        }
        return peaks;
    }

    @ParameterizedTest
    @CsvSource({"3100, 3100, 3200", "3101, 3000, 0", "3000, 3101, 0"})
    void aRiseOrAFallOfUnderAThirtySecondIsNoise(long before, long after, long seen) {
        assertThat(through(before, 3200, after).seenBytes(3000)).isEqualTo(seen * MIB);
    }

    @ParameterizedTest
    @CsvSource({"550, 550", "549, 0"})
    void aPeakRepeatsOneThatCameAtLeastHalfwayUpItsRise(long first, long usual) {
        assertThat(through(100, first, 100, 1000, 100).usualBytes(5000)).isEqualTo(usual * MIB);
    }

    @ParameterizedTest
    @CsvSource({"false, true, 400", "true, false, 0"})
    void onlyTheRoomAtItsTopSaysWhetherAPeakFitted(boolean roomOnTheWay, boolean roomAtTheTop, long usual) {
        Peaks peaks = through(100, 400, 100)
                .next(3000, 300 * MIB, roomOnTheWay, 0)
                .next(4000, 400 * MIB, roomAtTheTop, 0)
                .next(5000, 100 * MIB, true, 0);

        assertThat(peaks.usualBytes(5000)).isEqualTo(usual * MIB);
    }

    @Test
    void aLowerPeakOutlastsAnEarlierHigherOne() {
        Peaks peaks = through(100, 1000, 100, 300, 100);

        assertThat(peaks.seenBytes(THREE_HOURS_MILLIS + 1999)).isEqualTo(1000 * MIB);
        assertThat(peaks.seenBytes(THREE_HOURS_MILLIS + 2000)).isEqualTo(300 * MIB);
    }

    @Test
    void peaksThatANewOneOutdoesAreDroppedAndEightAreKeptAtMost() {
        assertThat(through(100, 300, 100, 300, 100, 1000, 100).seen())
                .map(Peaks.Peak::bytes)
                .containsExactly(1000 * MIB);
        assertThat(through(LongStream.range(0, 41)
                                .map(step -> step % 2 == 0 ? 100 : 1000 - step)
                                .toArray())
                        .seen())
                .hasSize(8);
    }
}
