package dev.spillway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pod: what the API server says of it, joined with its cgroup.
 *
 * @param facts What ranking and protections need.
 * @param binding How its workload containers are tied to NUMA nodes.
 * @param boundNumaNodes The NUMA nodes of that binding.
 * @param terminatingSinceUptimeMillis When the collector first saw its current deletion grace period.
 * @param usage Readings of its cgroup; null when they could not be read.
 * @param numa Residency on each NUMA node; empty when unknown.
 * @param growth Long-term growth of its held memory.
 * @param unannotated Its binding by its cgroups alone; null when its annotation changes nothing.
 * @param fenceBytes The memory.high that Spillway has in force, as read back from the kernel. A pod under it is not held.
 * @param movedTo The cpuset.mems that a MOVE has put in force; empty without one.
 * @param containers Its containers; empty from a collector that does not list them.
 * @param grew Where most of its growth is; null unless it has grown past its request, or rises steadily.
 * @param habits What the node has learned of it; null where it was not measured.
 */
public record PodSample(
        PodFacts facts,
        Binding binding,
        List<Integer> boundNumaNodes,
        @Nullable Long terminatingSinceUptimeMillis,
        @Nullable PodUsage usage,
        List<PodNuma> numa,
        Growth growth,
        @Nullable NumaBinding unannotated,
        @Nullable Long fenceBytes,
        List<Integer> movedTo,
        List<ContainerUsage> containers,
        @Nullable MemorySource grew,
        @Nullable Habits habits) {

    public @Nullable PodNuma on(int numaNode) {
        for (PodNuma residency : numa) {
            if (residency.id() == numaNode) {
                return residency;
            }
        }
        return null;
    }

    /** Held and swapped memory together; zero when unknown. */
    public long footprintBytes() {
        return usage == null ? 0 : usage.heldBytes() + (usage.swapBytes() == null ? 0 : usage.swapBytes());
    }

    /** As if it had no annotation that binds it. */
    public PodSample asUnannotated() {
        return unannotated == null
                ? this
                : new PodSample(
                        facts,
                        unannotated.kind(),
                        unannotated.numaNodes(),
                        terminatingSinceUptimeMillis,
                        usage,
                        numa,
                        growth,
                        null,
                        fenceBytes,
                        movedTo,
                        containers,
                        grew,
                        habits);
    }

    /** Its page cache that can be dropped; zero when unknown. */
    public long cacheBytes() {
        if (numa.isEmpty()) {
            return usage == null ? 0 : Math.max(0, usage.usageBytes() - usage.heldBytes());
        }
        long bytes = 0;
        for (PodNuma residency : numa) {
            bytes += residency.cacheBytes();
        }
        return bytes;
    }

    public PodSample withHabits(@Nullable Habits learned) {
        return new PodSample(
                facts,
                binding,
                boundNumaNodes,
                terminatingSinceUptimeMillis,
                usage,
                numa,
                growth,
                unannotated,
                fenceBytes,
                movedTo,
                containers,
                grew,
                learned);
    }
}
