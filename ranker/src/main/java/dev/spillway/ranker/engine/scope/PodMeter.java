package dev.spillway.ranker.engine.scope;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.fences.Room;
import dev.spillway.model.Growth;
import dev.spillway.model.Habits;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Remedy;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** Measures pods against one scope, from the window's pod tables. */
final class PodMeter {
    /** Old tables are ten seconds apart, so three steps of the long trend can just overshoot the window. This always fits. */
    private static final long SHORTER_LONG_TREND_MILLIS = 30_000;

    /** Reclaim keeps a pod that is at its limit within a few batches of pages of it. */
    private static final double AT_LIMIT_SHARE = 0.97;

    /** A usual peak ends by itself. So where such peaks are most of what is borrowed, suffering must also show in each third of this time. */
    private static final long USUAL_PEAK_MILLIS = 15_000;

    private final Scope scope;
    private final NodePods node;
    private final List<PodTable> tables;
    private final Trend shortTrend;
    private final Trend longTrend;
    private final Trend sustain;
    private final Trend longSustain;

    PodMeter(Scope scope, NodePods node) {
        this.scope = scope;
        this.node = node;
        tables = scope.current().window().podTables();
        shortTrend = Trend.over(tables, scope.policy().runningOut().trend().toMillis());
        longTrend = Trend.over(tables, Scope.LONG_TREND_MILLIS, SHORTER_LONG_TREND_MILLIS);
        sustain = Trend.over(tables, scope.policy().thrashing().sustain().toMillis());
        longSustain = isMostlyUsualPeaks(scope.room(), node.fences()) ? Trend.over(tables, USUAL_PEAK_MILLIS) : sustain;
    }

    private static boolean isMostlyUsualPeaks(Room room, Fences fences) {
        long usualLessOtherBytes = 0;
        for (Fence fence : fences.byUid().values()) {
            long borrowedBytes = borrowedBytes(room, fence.pod());
            usualLessOtherBytes += fence.isNearUsualPeak() ? borrowedBytes : -borrowedBytes;
        }
        return usualLessOtherBytes > 0;
    }

    private static long borrowedBytes(Room room, PodSample pod) {
        long wantedBytes = room.confines(pod) ? pod.footprintBytes() : room.heldBytes(pod);
        return Math.max(0, Math.min(wantedBytes, pod.footprintBytes() - Fence.owedBytes(pod)));
    }

    ScopedPod measure(PodHistory pod) {
        PodSample sample = pod.sample();
        Fence fence = node.fences().of(sample.facts().uid()).orElse(null);
        if (fence == null
                || Double.isNaN(pod.now(PodTable.FOOTPRINT_BYTES)
                        + (scope.room().isNuma() ? onScope(pod, pod.size() - 1) : 0))) {
            return new ScopedPod(sample, false, 0, 0, 0, 0, null, Double.NaN, 0);
        }
        long heldBytes = scope.room().heldBytes(sample);
        long borrowedBytes = borrowedBytes(scope.room(), sample);
        long newBytes = newGroundBytes(pod);
        IntToDoubleFunction size = table -> size(pod, table);
        boolean atFence = scope.isAtFence(fence);
        boolean atLimit = isAtLimit(pod);
        return new ScopedPod(
                sample,
                true,
                heldBytes,
                borrowedBytes,
                Math.min(
                        borrowedBytes,
                        atFence || (fence.passed() && scope.room().confines(sample))
                                ? Math.max(newBytes, Math.max(fence.overBytes(), longRiseBytes(sample)))
                                : newBytes),
                newBytes > 0 ? Math.max(shortTrend.steadyRise(size), longTrend.steadyRise(size)) : 0,
                atFence ? atFence(pod, fence) : null,
                atLimit ? 0 : refaultBytesPerSecond(pod),
                atLimit ? 0 : stallShare(pod));
    }

    double stallShare(PodHistory pod) {
        return sustainedRise(table -> pod.at(table, PodTable.STALL_SECONDS));
    }

    private double sustainedRise(IntToDoubleFunction counter) {
        double rise = sustain.slowestRise(counter);
        return rise == 0 ? 0 : Math.min(rise, longSustain.slowestRise(counter));
    }

    /** All of a confined pod is its demand on this scope, also what it pushes into swap. */
    private double size(PodHistory pod, int table) {
        return scope.room().confines(pod.sample()) ? pod.at(table, PodTable.FOOTPRINT_BYTES) : onScope(pod, table);
    }

    private double onScope(PodHistory pod, int table) {
        double bytes = 0;
        for (int position : scope.positions()) {
            bytes += pod.at(table, PodTable.heldOn(position));
        }
        return bytes;
    }

    /** Its rise here within the window, as far as that is past its usual peak and its peak before the window. */
    private long newGroundBytes(PodHistory pod) {
        double earlierPeakBytes = Double.POSITIVE_INFINITY;
        double lowestBytes = Double.POSITIVE_INFINITY;
        for (int table = 0; table < pod.size(); table++) {
            // A comparison with NaN is false, so unknown readings are passed over.
            earlierPeakBytes = pod.at(table, PodTable.PEAK_BYTES) < earlierPeakBytes
                    ? pod.at(table, PodTable.PEAK_BYTES)
                    : earlierPeakBytes;
            lowestBytes = size(pod, table) < lowestBytes ? size(pod, table) : lowestBytes;
        }
        double usualBytes =
                (double) requireNonNullElse(pod.sample().habits(), Habits.NONE).usualPeakBytes();
        return (long) Math.max(
                0,
                Math.min(
                        size(pod, pod.size() - 1) - lowestBytes,
                        pod.now(PodTable.FOOTPRINT_BYTES) - Math.max(earlierPeakBytes, usualBytes)));
    }

    /** A pod that has long been at its fence took its memory before the window began. */
    static long longRiseBytes(PodSample pod) {
        Growth growth = pod.growth();
        return Math.max(
                requireNonNullElse(growth.tenMinutesBytes(), 0L),
                Math.max(
                        requireNonNullElse(growth.oneHourBytes(), 0L), requireNonNullElse(growth.sixHoursBytes(), 0L)));
    }

    private ScopedPod.AtFence atFence(PodHistory pod, Fence fence) {
        Remedy hold = scope.holdOf(pod.sample());
        long nowBytes = pod.sample().footprintBytes();
        int start = node.tableBefore(scope.policy().remedies().hold().patience().toMillis());
        double seconds = scope.current().millisSince(tables.get(start).uptimeMillis()) / 1e3;
        double grownBytes = (double) nowBytes - pod.at(start, PodTable.FOOTPRINT_BYTES);
        // Past half of the reserve, even the slowest growth counts.
        boolean deep = fence.roomBytes() < -fence.room().reserveBytes() / 2;
        boolean wantsMore = Fence.wantsMore(
                pod.sample(),
                deep && grownBytes > 0 ? fence.overBytes() : (long) grownBytes,
                (pod.now(PodTable.STALL_SECONDS) - pod.at(start, PodTable.STALL_SECONDS)) / seconds);

        return new ScopedPod.AtFence(
                hold == null ? fence.heldAtBytes() : hold.bytes(),
                hold,
                wantsMore && isConfirmed(pod, fence) && (hold != null || !fence.isSlightlyOver()),
                fence.isNearUsualPeak());
    }

    /** One false reading of headroom must not be enough. So it was past its place in the sample before too, or its own growth explains the fall since. */
    private boolean isConfirmed(PodHistory pod, Fence fence) {
        if (pod.size() < 2) {
            return false;
        }
        double grownBytes = pod.now(PodTable.FOOTPRINT_BYTES) - pod.at(pod.size() - 2, PodTable.FOOTPRINT_BYTES);
        double fallenBytes = scope.headroomBytes(tables.get(pod.size() - 2).numa())
                - (double) scope.room().headroomBytes();
        return grownBytes < (double) fence.overBytes() || (fallenBytes > 0 && fallenBytes <= 2 * grownBytes);
    }

    private boolean isAtLimit(PodHistory pod) {
        PodUsage usage = requireNonNull(pod.sample().usage());
        return pod.now(PodTable.LIMIT_EVENTS) > pod.at(sustain.start(), PodTable.LIMIT_EVENTS)
                || (usage.limitBytes() != null && usage.usageBytes() >= AT_LIMIT_SHARE * usage.limitBytes());
    }

    /** A tied pod's refaults are on its own NUMA nodes. */
    private double refaultBytesPerSecond(PodHistory pod) {
        return Double.isNaN(pod.now(PodTable.REFAULT_BYTES) + pod.now(PodTable.LIMIT_EVENTS))
                ? Double.NaN
                : sustainedRise(table -> pod.at(table, PodTable.REFAULT_BYTES));
    }
}
