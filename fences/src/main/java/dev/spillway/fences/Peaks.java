package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Learns one pod's usual peak from its rises and falls. A size is usual once the pod has reached it twice, with a fall between,
 * and stays so for three times as long as that took. So a start-up is no habit, and a heap that rises further after each
 * collection has only its earlier peak.
 *
 * <p>A peak that was reached without room keeps a habit alive, but never raises it.
 *
 * @param lowBytes where the present rise began
 * @param highBytes the top of the present rise
 * @param unfit true when that top was reached without room
 * @param seen earlier peaks, each lower than the one before, with the time at which each is forgotten
 * @param usual the same for the peaks that were repeated
 */
record Peaks(long lowBytes, long highBytes, boolean unfit, List<Peak> seen, List<Peak> usual) {
    private static final long LONGEST_PERIOD_MILLIS = Duration.ofHours(3).toMillis();
    private static final int PERIODS_KEPT = 3;
    private static final int MOST_PEAKS = 8;

    /** A move of less than this, or of less than that part of the pod, is noise. */
    private static final long LEAST_MOVE_BYTES = 4 * MIB;

    private static final int LEAST_MOVE_PART = 32;

    /** No two peaks are quite equal, so a usual one is allowed this part of its rise on top. */
    private static final int TOLERANCE_PART = 8;

    record Peak(long bytes, long untilMillis) {}

    static Peaks startingAt(long bytes) {
        return new Peaks(bytes, bytes, false, List.of(), List.of());
    }

    Peaks next(long uptimeMillis, long bytes, boolean hasRoom, long mostToleranceBytes) {
        long leastMoveBytes = Math.max(LEAST_MOVE_BYTES, highBytes / LEAST_MOVE_PART);
        if (highBytes - lowBytes >= leastMoveBytes && highBytes - bytes >= leastMoveBytes) {
            return afterPeak(uptimeMillis, bytes, mostToleranceBytes);
        }
        if (bytes < lowBytes) {
            return new Peaks(bytes, bytes, false, seen, usual);
        }
        return bytes > highBytes ? new Peaks(lowBytes, bytes, !hasRoom, seen, usual) : this;
    }

    private Peaks afterPeak(long nowMillis, long bytes, long mostToleranceBytes) {
        long riseBytes = highBytes - lowBytes;
        long ceilingBytes = unfit ? usualBytes(nowMillis) : Long.MAX_VALUE;
        List<Peak> habits = usual;
        for (int i = seen.size() - 1; i >= 0; i--) {
            Peak earlier = seen.get(i);
            if (earlier.untilMillis() > nowMillis && earlier.bytes() >= highBytes - riseBytes / 2) {
                long periodMillis = nowMillis - (earlier.untilMillis() - LONGEST_PERIOD_MILLIS);
                long repeatedBytes =
                        Math.min(earlier.bytes(), highBytes) + Math.min(riseBytes / TOLERANCE_PART, mostToleranceBytes);
                habits = with(
                        usual,
                        new Peak(Math.min(repeatedBytes, ceilingBytes), nowMillis + PERIODS_KEPT * periodMillis),
                        nowMillis);
                break;
            }
        }
        Peak peak = new Peak(Math.min(highBytes, ceilingBytes), nowMillis + LONGEST_PERIOD_MILLIS);
        return new Peaks(bytes, bytes, false, with(seen, peak, nowMillis), habits);
    }

    /** Without those that the new one outdoes in both size and time. A full list drops the newest of the old. */
    private static List<Peak> with(List<Peak> peaks, Peak added, long nowMillis) {
        return Stream.concat(
                        peaks.stream()
                                .filter(peak -> peak.untilMillis() > nowMillis
                                        && (peak.bytes() > added.bytes() || peak.untilMillis() > added.untilMillis()))
                                .limit(MOST_PEAKS - 1),
                        Stream.of(added))
                .toList();
    }

    /** 0 without a habit. */
    long usualBytes(long uptimeMillis) {
        return highest(usual, uptimeMillis);
    }

    /** The highest that it has come down from, even if only once. */
    long seenBytes(long uptimeMillis) {
        return Math.max(usualBytes(uptimeMillis), highest(seen, uptimeMillis));
    }

    private static long highest(List<Peak> peaks, long uptimeMillis) {
        long bytes = 0;
        for (Peak peak : peaks) {
            bytes = peak.untilMillis() > uptimeMillis ? Math.max(bytes, peak.bytes()) : bytes;
        }
        return bytes;
    }
}
