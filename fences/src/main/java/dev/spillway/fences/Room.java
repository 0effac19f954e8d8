package dev.spillway.fences;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Binding;
import dev.spillway.model.Habits;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.ScopeId;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How much more one scope can lend. A scope is the machine, the pods' shared limit, a NUMA node, or the NUMA nodes that
 * one pod is bound to.
 *
 * <pre>room = headroom + swap - reserve - cache that other pods keep hot - the others' usual swing</pre>
 *
 * @param id for several NUMA nodes, that of the first
 * @param numaNodes the NUMA nodes that it spans; empty for the pods' limit
 * @param headroomBytes free memory and droppable cache, less the kernel's watermarks
 * @param watermarkBytes the kernel's high watermark; zero for the pods' limit, which has none
 * @param kubeletRoomBytes how much is left until the kubelet evicts; null unless the policy states its threshold
 * @param claims what the pods claim of the headroom
 */
public record Room(
        ScopeId id,
        List<Integer> numaNodes,
        long sizeBytes,
        long headroomBytes,
        long freeBytes,
        long watermarkBytes,
        long reserveBytes,
        @Nullable Long kubeletRoomBytes,
        Claims claims) {

    /** kswapd keeps a full node near its high watermark, and a boost can raise that to two and a half times. */
    private static final int FULL_WITHIN_WATERMARKS = 3;

    /** Watermarks are tiny on a large node, where free memory swings by more. So a fiftieth free is full too. */
    private static final int FULL_WITHIN_PART = 50;

    private static final int SLACK_PART = 8;

    /**
     * The sums over a scope's pods.
     *
     * @param swapBytes what they may still push into swap, which adds to the room
     * @param hotCacheBytes cache that they use, within their requests
     * @param swingBytes how far they are under their usual crest together; negative above it
     * @param refaulting true when pods within their requests already read back what the kernel dropped
     */
    public record Claims(long swapBytes, long hotCacheBytes, long swingBytes, boolean refaulting) {
        static final Claims NONE = new Claims(0, 0, 0, false);
    }

    /** Negative once the reserve is being used. */
    public long bytes() {
        return less(claims.hotCacheBytes(), claims.swingBytes());
    }

    /** The same for one of its pods, whose own claims do not count against it. */
    public long bytesFor(PodSample pod) {
        return less(claims.hotCacheBytes() - hotCacheBytes(pod), claims.swingBytes() - Math.max(0, swingBytes(pod)));
    }

    private long less(long hotCacheBytes, long swingBytes) {
        long unclaimedBytes = Math.min(
                headroomBytes + claims.swapBytes() - hotCacheBytes,
                requireNonNullElse(kubeletRoomBytes, Long.MAX_VALUE));
        long bytes = unclaimedBytes - reserveBytes - Math.max(0, swingBytes);
        return claims.refaulting() ? Math.min(0, bytes) : bytes;
    }

    /** Growth that is too slight to count. Without it, every busy pod on a full scope would be held. */
    public long slackBytes() {
        return reserveBytes / SLACK_PART;
    }

    /** True when half of the reserve is really gone, and not merely claimed. */
    public boolean isCritical() {
        return headroomBytes + claims.swapBytes() < reserveBytes / 2;
    }

    /** True when so little is free that the kernel is reclaiming. */
    public boolean isFull(double bytesFree) {
        return bytesFree <= (double) Math.max(FULL_WITHIN_WATERMARKS * watermarkBytes, sizeBytes / FULL_WITHIN_PART);
    }

    public boolean isNuma() {
        return id.numaNode() != null;
    }

    /** True when the pod's memory or its CPUs are bound to this scope. Every pod is tied to the machine and the pods' limit. */
    public boolean ties(PodSample pod) {
        if (!isNuma()) {
            return true;
        }
        List<Integer> bound = pod.boundNumaNodes();
        // A binding that lists every NUMA node comes from containers that are each confined to their own.
        return pod.binding() != Binding.NONE
                && !bound.isEmpty()
                && (numaNodes.containsAll(bound)
                        || (numaNodes.size() == 1 && bound.size() == pod.numa().size()));
    }

    /** True when the pod cannot spill over into another scope. */
    public boolean confines(PodSample pod) {
        return !isNuma() || (pod.binding() == Binding.MEMORY && ties(pod));
    }

    /** What the pod holds here. Socket buffers and the like have no known NUMA node, so they are taken to be where its other memory is. */
    public long heldBytes(PodSample pod) {
        PodUsage usage = pod.usage();
        if (usage == null || !isNuma()) {
            return usage == null ? 0 : usage.heldBytes();
        }
        long hereBytes = 0;
        long placedBytes = 0;
        for (PodNuma residency : pod.numa()) {
            hereBytes += numaNodes.contains(residency.id()) ? residency.heldBytes() : 0;
            placedBytes += residency.heldBytes();
        }
        double share = placedBytes == 0 ? (ties(pod) ? 1 : 0) : (double) hereBytes / (double) placedBytes;
        return hereBytes + (long) (share * (double) requireNonNullElse(usage.unplacedBytes(), 0L));
    }

    /** How decisions name this scope: several NUMA nodes go by the one where that pod holds most. */
    public ScopeId idFor(PodSample pod) {
        return numaNodes.size() < 2 || !isNuma()
                ? id
                : pod.numa().stream()
                        .filter(residency -> numaNodes.contains(residency.id()))
                        .max(Comparator.comparingLong(PodNuma::heldBytes).thenComparing(residency -> -residency.id()))
                        .map(residency -> new ScopeId(residency.id(), false))
                        .orElse(id);
    }

    /** Cache is hot when the kernel keeps it active or a process maps it. Only what fits in the pod's request is owed. */
    long hotCacheBytes(PodSample pod) {
        PodUsage usage = pod.usage();
        long cacheBytes = pod.cacheBytes();
        if (usage == null || cacheBytes == 0 || !ties(pod)) {
            return 0;
        }
        long usedBytes = Math.max(
                cacheBytes - requireNonNullElse(usage.inactiveFileBytes(), 0L),
                Math.min(cacheBytes, requireNonNullElse(usage.mappedCacheBytes(), 0L)));
        long hotBytes = Math.max(0, Math.min(usedBytes, Fence.owedBytes(pod) - pod.footprintBytes()));
        if (!isNuma()) {
            return hotBytes;
        }
        long hereBytes = 0;
        for (PodNuma residency : pod.numa()) {
            hereBytes += numaNodes.contains(residency.id()) ? residency.cacheBytes() : 0;
        }
        return (long) ((double) hotBytes * (double) hereBytes / (double) cacheBytes);
    }

    /** Only a habit claims room. But any pod that is back at an earlier peak uses up some of the swing, as when two pods take turns. */
    long swingBytes(PodSample pod) {
        Habits habits = pod.habits();
        if (habits == null || !confines(pod)) {
            return 0;
        }
        long bytes = Math.min(pod.footprintBytes(), habits.seenPeakBytes());
        return Math.min(habits.crestBytes() - bytes, Math.max(0, habits.usualPeakBytes() - bytes));
    }

    Room with(Claims counted) {
        return new Room(
                id,
                numaNodes,
                sizeBytes,
                headroomBytes,
                freeBytes,
                watermarkBytes,
                reserveBytes,
                kubeletRoomBytes,
                counted);
    }
}
