package dev.spillway.ranker.engine.remedy;

import dev.spillway.model.PodUsage;
import dev.spillway.ranker.engine.scope.Overshoot;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import dev.spillway.ranker.engine.window.PodHistories;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import dev.spillway.ranker.engine.window.Timestamped;
import java.time.Duration;
import java.util.List;

/** How one held pod has behaved at its fence, from the window's pod tables. Where no fence is in force, a pod that passes it has reached it. */
final class FenceWatch {
    /** A pod has levelled off when it has not risen for this long. Batch work pauses for less. */
    static final long LEVEL_MILLIS = 30_000;

    /** A pod within this part of its fence can be stopped by it. */
    private static final int NEAR_PART = 20;

    private final Scope scope;
    private final ScopedPod pod;
    private final long fenceBytes;
    private final int sharers;
    private final List<PodTable> tables;
    private final PodHistory history;

    /** Growth counts from less for each of many {@code sharers} of the room. */
    FenceWatch(Scope scope, ScopedPod pod, long fenceBytes, int sharers) {
        this.sharers = sharers;
        this.scope = scope;
        this.pod = pod;
        this.fenceBytes = fenceBytes;
        tables = scope.current().window().podTables();
        history = new PodHistories(tables).of(pod.sample());
    }

    /** What a fence bounds: all of its memory that reclaim cannot drop, on every NUMA node. */
    static long heldBytes(ScopedPod pod) {
        PodUsage usage = pod.sample().usage();
        return usage == null ? 0 : usage.heldBytes();
    }

    long gapBytes() {
        return fenceBytes - heldBytes(pod);
    }

    boolean isAtFence() {
        return pod.pastRequestBytes() > 0 && isAtFence(tables.size() - 1);
    }

    /** A pod that has cache it cannot do without, or swaps, is stopped a little short of the fence. That counts only while it grows. */
    private boolean isAtFence(int table) {
        double heldBytes = history.at(table, PodTable.FOOTPRINT_BYTES) - history.at(table, PodTable.SWAP_BYTES);
        return heldBytes >= (double) fenceBytes
                || (heldBytes >= (double) (fenceBytes - Math.min(scope.marginBytes(), fenceBytes / NEAR_PART))
                        && metItBefore(table)
                        && isThrottled()
                        && rate(PodTable.FOOTPRINT_BYTES) > 0);
    }

    private boolean metItBefore(int table) {
        return table > 0 && (history.at(table, PodTable.LIMIT_EVENTS) > history.at(table - 1, PodTable.LIMIT_EVENTS));
    }

    /** True when it is at its fence and wants more. One that has passed it and stopped harms nobody further. */
    boolean presses() {
        return isAtFence() && (isThrottled() || rate(PodTable.FOOTPRINT_BYTES) >= leastGrowthBytesPerSecond());
    }

    boolean hasPressedFor(Duration time) {
        int first = tables.size() - 1;
        while (first > 0 && isAtFence(first - 1)) {
            first--;
        }
        return presses() && ageMillis(first) >= Timestamped.lessJitter(time.toMillis());
    }

    /** How far it has run past a fence that does not stop it: none is in force, or it is too leaky for this pod. */
    long overrunBytes() {
        return presses() && !Overshoot.isBraked(pod.sample(), scope) ? Math.max(0, -gapBytes()) : 0;
    }

    boolean hasLevelledOff() {
        int first = tables.size() - 1;
        while (first > 0 && ageMillis(first) < LEVEL_MILLIS) {
            first--;
        }
        return ageMillis(first) >= Timestamped.lessJitter(LEVEL_MILLIS)
                && !presses()
                && history.now(PodTable.FOOTPRINT_BYTES) - history.at(first, PodTable.FOOTPRINT_BYTES)
                        < leastGrowthBytesPerSecond() * (double) ageMillis(first) / 1e3;
    }

    /** Without pressure stall figures, running into the fence again and again has to do. */
    private boolean isThrottled() {
        return pod.sample().fenceBytes() != null
                && (Double.isNaN(history.now(PodTable.STALL_SECONDS))
                        ? rate(PodTable.LIMIT_EVENTS) > 0
                        : rate(PodTable.STALL_SECONDS)
                                >= scope.policy().need().stall().fraction());
    }

    private double rate(int column) {
        return Timestamped.steadyRise(
                Timestamped.chain(tables, scope.policy().runningOut().trend().toMillis()),
                table -> history.at(tables.indexOf(table), column));
    }

    private double leastGrowthBytesPerSecond() {
        return (double) scope.bytes(scope.policy().need().growthPerSecond()) / sharers;
    }

    private long ageMillis(int table) {
        return scope.current().millisSince(tables.get(table).uptimeMillis());
    }
}
