package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.HoldEnd;
import dev.spillway.model.PodSample;
import java.util.Optional;

/**
 * The size to which one pod may grow. Sizes count held and swapped memory together, and leave out page cache.
 *
 * @param room the scope that has least room for it
 * @param roomBytes that room; negative once the reserve is being used
 * @param keptBytes its size when it last had room; 0 while it has room
 * @param passed true when it has taken more than there was room for
 */
public record Fence(PodSample pod, Room room, long roomBytes, long keptBytes, boolean passed) {
    private static final double LEAST_STALL_SHARE = 0.1;

    /** A pod is owed its request. */
    public static long owedBytes(PodSample pod) {
        return Math.max(
                pod.facts().requests().memoryBytes(), pod.facts().requests().reclaimedMemoryBytes());
    }

    /** True when it has less than its request even with its page cache counted. */
    public static boolean isWithinOwed(PodSample pod) {
        return pod.usage() != null && pod.usage().usageBytes() < owedBytes(pod);
    }

    /** True for a pod that has grown by that much, or has waited for memory for that share of the time. One that is under its fence waits only for cache, which is no reason to evict it. */
    public static boolean wantsMore(PodSample pod, long grownBytes, double stallShare) {
        boolean underItsFence =
                pod.fenceBytes() != null && pod.usage() != null && pod.usage().heldBytes() < pod.fenceBytes() - MIB;
        return grownBytes >= MIB || (stallShare >= LEAST_STALL_SHARE && !underItsFence);
    }

    /** What it uses now and the room, and never under its request or its usual peak. With no room it keeps its size, and a little slack. */
    public long bytes() {
        long keptWithSlackBytes = (isShort() ? keptBytes : pod.footprintBytes()) + room.slackBytes();
        return Math.max(entitledBytes(), Math.max(pod.footprintBytes() + roomBytes, keptWithSlackBytes));
    }

    /** True from when its room runs out until there is more than the slack again. */
    public boolean isShort() {
        return keptBytes > 0;
    }

    /** What it has borrowed since its room ran out. */
    public long overBytes() {
        return isShort() ? Math.max(0, pod.footprintBytes() - Math.max(entitledBytes(), keptBytes)) : 0;
    }

    /** Where it stands once it is held. Pods that use up the slack together are each stopped where they are. */
    public long heldAtBytes() {
        return Math.min(bytes(), pod.footprintBytes());
    }

    /** Why a hold at that size is over, if it is. */
    public Optional<HoldEnd> endOfHoldAt(long heldAtBytes) {
        if (pod.footprintBytes() < heldAtBytes - room.slackBytes() / 2) {
            return Optional.of(HoldEnd.SHRANK);
        }
        if (!isShort()) {
            return Optional.of(HoldEnd.ROOM_RETURNED);
        }
        if (overBytes() > 0) {
            return Optional.empty();
        }
        return Optional.of(pod.footprintBytes() < heldAtBytes ? HoldEnd.SHRANK : HoldEnd.STOPPED_ASKING);
    }

    long entitledBytes() {
        return Math.max(owedBytes(pod), pod.habits() == null ? 0 : pod.habits().usualPeakBytes());
    }

    /** True when it has only shared in using up the slack. That is reason to slow it, and until the scope is in danger, for no more. */
    public boolean isSlightlyOver() {
        return overBytes() <= room.slackBytes() && !room.isCritical();
    }

    /** True for a heap that is only somewhat past its usual peak. It will probably fall by itself, so even a scope in danger gives it time. */
    public boolean isNearUsualPeak() {
        long usualBytes = pod.habits() == null ? 0 : pod.habits().usualPeakBytes();
        return usualBytes > 0 && pod.footprintBytes() <= usualBytes + room.reserveBytes() / 2;
    }
}
