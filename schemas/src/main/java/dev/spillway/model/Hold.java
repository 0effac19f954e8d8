package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * A pod at its fence, as its node reports it.
 *
 * @param pod The pod.
 * @param numaNode The NUMA node that has no room for it; null for the machine and the pods' limit.
 * @param podsLimit True when the pods' shared limit has no room for it.
 * @param fenceBytes The size at which it is held.
 * @param wallBytes The memory.max that is in force, or was at the end; null without a wall.
 * @param sinceUptimeMillis When it reached the fence.
 * @param endedUptimeMillis When it was released; null while it is held.
 * @param end Why it was released; null while it is held.
 */
public record Hold(
        PodRef pod,
        @Nullable Integer numaNode,
        boolean podsLimit,
        long fenceBytes,
        @Nullable Long wallBytes,
        long sinceUptimeMillis,
        @Nullable Long endedUptimeMillis,
        @Nullable HoldEnd end) {

    /** The most that one sample may carry: one for each pod, and as many that have ended. */
    public static final int MAX_PER_SAMPLE = 2 * Sample.MAX_PODS;

    public ScopeId scope() {
        return new ScopeId(numaNode, podsLimit);
    }

    public Hold at(long fence, @Nullable Long wall) {
        return new Hold(pod, numaNode, podsLimit, fence, wall, sinceUptimeMillis, endedUptimeMillis, end);
    }

    public Hold endedAt(long uptimeMillis, HoldEnd why) {
        return new Hold(pod, numaNode, podsLimit, fenceBytes, wallBytes, sinceUptimeMillis, uptimeMillis, why);
    }
}
