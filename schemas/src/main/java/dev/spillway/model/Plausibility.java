package dev.spillway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells readings that no kernel can give. They come from a bug or a forgery, and must not look like pressure. */
public final class Plausibility {
    private static final long LARGEST = 1L << 52;
    private static final int MAX_NODE_NAME_CHARS = 253;

    private Plausibility() {}

    public static boolean isPossible(Sample sample) {
        List<PodSample> pods = sample.pods();
        boolean shaped = !sample.node().isEmpty()
                && sample.node().length() <= MAX_NODE_NAME_CHARS
                && inRange(sample.uptimeMillis(), LARGEST)
                && sample.pageSizeBytes() > 0
                && inRange(sample.numaNodes().size() - 1, Sample.MAX_NUMA_NODES - 1)
                && (pods == null || pods.size() <= Sample.MAX_PODS)
                && sample.holds().size() <= Hold.MAX_PER_SAMPLE
                && sample.limits().size() <= Sample.MAX_PODS;
        if (!shaped || !inRange(sample.machine().freeBytes(), sample.machine().totalBytes())) {
            return false;
        }
        int previousId = -1;
        for (NumaReading node : sample.numaNodes()) {
            if (node.id() <= previousId || !isPossible(node)) {
                return false;
            }
            previousId = node.id();
        }
        return true;
    }

    /** False for figures that no container has. */
    public static boolean isPossible(LimitReport report) {
        return inRange(report.limitBytes() - 1, LARGEST)
                && inRange(report.heldBytes(), LARGEST)
                && inRange(report.grownBytes(), LARGEST)
                && inRange(report.grownMillis(), LARGEST)
                && inRange(report.nearMillis(), LARGEST)
                && inRange(report.fencedMillis(), LARGEST);
    }

    private static boolean isPossible(NumaReading node) {
        long total = node.totalBytes();
        return inRange(total - 1, LARGEST)
                && inRange(node.freeBytes(), total)
                && inRange(node.hugePagesBytes(), total)
                && inRange(node.cacheBytes(), total)
                && inRange(node.protectedCacheBytes(), LARGEST)
                && inRange(node.reclaimableSlabBytes(), total)
                && inRange(node.lowWatermarkBytes(), total)
                && inRange(node.highWatermarkBytes(), total)
                && inRange(node.lowmemReserveBytes(), total);
    }

    /** The sample's limit, unless it is none that could bind or its figures are impossible. */
    public static @Nullable PodsLimit podsLimit(Sample sample) {
        PodsLimit limit = sample.podsLimit();
        long machineBytes = sample.machine().totalBytes();
        return limit != null
                        && inRange(limit.limitBytes() - 1, machineBytes - 2)
                        && inRange(limit.usageBytes(), machineBytes)
                        && inRange(limit.cacheBytes(), machineBytes)
                        && inRange(limit.reclaimableSlabBytes(), machineBytes)
                ? limit
                : null;
    }

    /** False for a pod with no usage, or with more memory than the machine has. */
    public static boolean isMeasured(PodSample pod, long machineBytes) {
        PodUsage usage = pod.usage();
        if (usage == null
                || !inRange(usage.heldBytes(), machineBytes)
                || !inRange(usage.usageBytes(), machineBytes)
                || !inRange(usage.anonBytes(), machineBytes)
                || !inRange(usage.swapBytes(), LARGEST)
                || !inRange(usage.unplacedBytes(), usage.heldBytes())
                || !inRange(usage.swapRoomBytes(), LARGEST)) {
            return false;
        }
        Habits habits = pod.habits();
        if (habits != null
                && !(inRange(habits.usualPeakBytes(), LARGEST)
                        && inRange(habits.seenPeakBytes(), LARGEST)
                        && inRange(habits.crestBytes(), LARGEST)
                        && inRange(habits.keptBytes(), LARGEST)
                        && inRange(habits.refaultBytesPerSecond(), LARGEST))) {
            return false;
        }
        for (PodNuma residency : pod.numa()) {
            if (!inRange(residency.heldBytes(), machineBytes) || !inRange(residency.cacheBytes(), machineBytes)) {
                return false;
            }
        }
        return true;
    }

    private static boolean inRange(@Nullable Long value, long most) {
        return value == null || inRange(value.longValue(), most);
    }

    private static boolean inRange(long value, long most) {
        return value >= 0 && value <= most;
    }
}
