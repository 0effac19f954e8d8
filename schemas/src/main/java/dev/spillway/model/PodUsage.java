package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * Readings of a pod's cgroup, its containers included.
 *
 * @param usageBytes All charged memory, page cache included.
 * @param limitBytes Its memory limit; null when it has none.
 * @param heldBytes What reclaim cannot drop: anonymous, shared, locked, socket and unreclaimable kernel memory, and cache under its memory.min.
 * @param anonBytes Anonymous memory.
 * @param inactiveFileBytes Inactive page cache.
 * @param swapBytes Memory swapped out.
 * @param refaultPages File and anonymous pages read back after reclaim.
 * @param limitEvents Times that it, or one of its containers, ran into its own limit.
 * @param someStallMicros PSI: time in which one of its tasks waited for memory.
 * @param oomKills Its processes killed by the OOM killer.
 * @param unplacedBytes The part of heldBytes whose NUMA node the kernel does not give: socket buffers, pipes and other kernel memory.
 * @param swapRoomBytes How much more of it may be swapped out; null when the machine has no swap.
 * @param mappedCacheBytes Page cache that its processes have mapped.
 */
public record PodUsage(
        long usageBytes,
        @Nullable Long limitBytes,
        long heldBytes,
        long anonBytes,
        @Nullable Long inactiveFileBytes,
        @Nullable Long swapBytes,
        @Nullable Long refaultPages,
        @Nullable Long limitEvents,
        @Nullable Long someStallMicros,
        @Nullable Long oomKills,
        @Nullable Long unplacedBytes,
        @Nullable Long swapRoomBytes,
        @Nullable Long mappedCacheBytes) {
    public PodUsage withLimit(@Nullable Long bytes) {
        return new PodUsage(
                usageBytes,
                bytes,
                heldBytes,
                anonBytes,
                inactiveFileBytes,
                swapBytes,
                refaultPages,
                limitEvents,
                someStallMicros,
                oomKills,
                unplacedBytes,
                swapRoomBytes,
                mappedCacheBytes);
    }
}
