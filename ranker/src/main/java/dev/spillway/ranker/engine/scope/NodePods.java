package dev.spillway.ranker.engine.scope;

import dev.spillway.ranker.engine.window.PodHistories;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import java.util.List;

/** The pods of one sample through the window. All its scopes share this, and it is worked out only when a rule asks. */
final class NodePods {
    /** Old tables are ten seconds apart, so three steps of the long trend can just overshoot the window. This always fits. */
    private static final long SHORTER_LONG_TREND_MILLIS = 30_000;

    /** A rise is more than noise, or a sawtooth, once it is this many times the deepest dip on its way. */
    private static final int RISE_TO_DIP = 2;

    /** A rise with less than this part past the earlier peak is a return to that peak. */
    private static final int LEAST_NEW_PART = 4;

    /**
     * One pod.
     *
     * @param riseBytes how far it is above its lowest in the window
     * @param newGroundBytes how far it is past the most that it had in the ten minutes before the window
     */
    record Pod(PodHistory history, long riseBytes, long newGroundBytes) {
        /** The part of its new ground that lies in a scope where it has risen by that much. */
        long newGroundBytes(long riseHereBytes) {
            return Math.min(
                    riseHereBytes,
                    Math.round((double) newGroundBytes
                            * Math.min(1, (double) riseHereBytes / (double) Math.max(1, riseBytes))));
        }

        /** True when little of its rise is new ground: a heap at the top of its sawtooth passes its last peak by a hair now and then. */
        boolean onlyRegains() {
            return newGroundBytes < riseBytes / LEAST_NEW_PART;
        }
    }

    private final List<Pod> pods;
    private final List<Trend> growthTrends;
    private final Trend sustain;
    private final UnplacedMemory unplaced;

    NodePods(WindowedSample current) {
        List<PodTable> tables = current.window().podTables();
        pods = current.pods().stream()
                .sorted(Ranking.BY_IDENTITY)
                .map(new PodHistories(tables)::of)
                .map(NodePods::measure)
                .toList();
        growthTrends = List.of(
                Trend.over(tables, current.trendMillis()),
                Trend.over(tables, Scope.LONG_TREND_MILLIS, SHORTER_LONG_TREND_MILLIS));
        sustain = Trend.over(tables, current.policy().thrashing().sustain().toMillis());
        unplaced = new UnplacedMemory(current);
    }

    /** From its lowest point, so that a leaker that was killed and restarted within the window is still seen to grow. */
    private static Pod measure(PodHistory pod) {
        double earlierPeakBytes = Double.POSITIVE_INFINITY;
        double lowestBytes = Double.POSITIVE_INFINITY;
        double highestBytes = 0;
        double dipBytes = 0;
        for (int table = 0; table < pod.size(); table++) {
            double bytes = pod.at(table, PodTable.FOOTPRINT_BYTES);
            if (bytes < lowestBytes) {
                lowestBytes = bytes;
                highestBytes = bytes;
                dipBytes = 0;
            }
            if (!Double.isNaN(bytes)) {
                earlierPeakBytes = Math.min(earlierPeakBytes, pod.at(table, PodTable.PEAK_BYTES));
                highestBytes = Math.max(highestBytes, bytes);
                dipBytes = Math.max(dipBytes, highestBytes - bytes);
            }
        }
        double riseBytes = pod.now(PodTable.FOOTPRINT_BYTES) - earlierPeakBytes;
        return new Pod(
                pod,
                (long) (pod.now(PodTable.FOOTPRINT_BYTES) - lowestBytes),
                riseBytes > RISE_TO_DIP * dipBytes ? (long) riseBytes : 0);
    }

    /** By namespace, name and UID, so that no sum or choice depends on the order in the sample. */
    List<Pod> pods() {
        return pods;
    }

    /** The short one, then the long one. */
    List<Trend> growthTrends() {
        return growthTrends;
    }

    Trend sustain() {
        return sustain;
    }

    UnplacedMemory unplaced() {
        return unplaced;
    }
}
