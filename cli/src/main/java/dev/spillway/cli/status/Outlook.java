package dev.spillway.cli.status;

import dev.spillway.model.NumaReading;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long a node's headroom lasts at its present rate of fall. It speaks only when headroom fell in each of the last two
 * steps of at least four seconds, and takes the slower of the two, so that one allocation or a heap's sawtooth is no forecast.
 */
public final class Outlook {
    private static final long STEP_MILLIS = 4_000;
    private static final long HORIZON_SECONDS = 1_800;

    /** Headroom is by NUMA node, and then of the pods' limit. */
    private record Mark(long uptimeMillis, List<Long> headroomBytes) {}

    private final List<Mark> marks = new ArrayList<>(4);
    private @Nullable Mark latest;

    /** Takes one node's samples in order. */
    public void add(Sample sample) {
        List<Long> headroomBytes = new ArrayList<>();
        for (NumaReading numa : sample.numaNodes()) {
            Long bytes = numa.headroomBytes();
            if (bytes != null && !numa.deviceMemory()) {
                headroomBytes.add(bytes);
            }
        }
        PodsLimit limit = sample.podsLimit();
        if (limit != null) {
            headroomBytes.add(limit.headroomBytes());
        }
        Mark now = new Mark(sample.uptimeMillis(), headroomBytes);
        if (latest != null
                && (now.uptimeMillis() < latest.uptimeMillis()
                        || latest.headroomBytes().size() != headroomBytes.size())) {
            marks.clear();
        }
        latest = now;
        if (marks.isEmpty() || now.uptimeMillis() - marks.get(marks.size() - 1).uptimeMillis() >= STEP_MILLIS) {
            marks.add(now);
        }
        if (marks.size() > 3) {
            marks.remove(0);
        }
    }

    /** Until the first scope has no headroom; null if none runs out within half an hour. */
    public @Nullable Long secondsLeft() {
        if (latest == null || marks.size() < 3) {
            return null;
        }
        double least = Double.POSITIVE_INFINITY;
        for (int scope = 0; scope < latest.headroomBytes().size(); scope++) {
            double bytesPerSecond = Math.min(fall(0, scope), fall(1, scope));
            if (bytesPerSecond > 0) {
                least = Math.min(
                        least, (double) Math.max(0, latest.headroomBytes().get(scope)) / bytesPerSecond);
            }
        }
        return least <= HORIZON_SECONDS ? Long.valueOf(Math.round(least)) : null;
    }

    private double fall(int step, int scope) {
        Mark from = marks.get(step);
        Mark to = marks.get(step + 1);
        return 1e3
                * (double) (from.headroomBytes().get(scope) - to.headroomBytes().get(scope))
                / (double) (to.uptimeMillis() - from.uptimeMillis());
    }
}
