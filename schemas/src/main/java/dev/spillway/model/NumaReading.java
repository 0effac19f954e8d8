package dev.spillway.model;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * One NUMA node. Watermarks are summed over its zones, at rest: a temporary boost is left out.
 *
 * @param id The kernel's node id. Ids may have gaps.
 * @param deviceMemory True when the node has neither CPUs nor normal memory, as with a GPU.
 * @param totalBytes MemTotal, hugepage pools included.
 * @param freeBytes MemFree.
 * @param hugePagesBytes Size of the hugepage pools, used or not.
 * @param cacheBytes Active and inactive file pages. Shared memory is not among them.
 * @param reclaimableSlabBytes SReclaimable.
 * @param anonBytes AnonPages.
 * @param shmemBytes Shared memory and tmpfs.
 * @param minWatermarkBytes Below this, allocations stall.
 * @param lowWatermarkBytes Below this, kswapd wakes.
 * @param highWatermarkBytes At this, kswapd sleeps.
 * @param lowmemReserveBytes What the low zones hold back from ordinary allocations.
 * @param refaultPages File and anonymous pages read back after reclaim, since boot.
 * @param kswapdStealPages Pages reclaimed here by kswapd, where the kernel counts by node.
 * @param protectedCacheBytes The part of the cache that pods' memory.min keeps from being dropped.
 */
public record NumaReading(
        int id,
        boolean deviceMemory,
        long totalBytes,
        long freeBytes,
        long hugePagesBytes,
        @Nullable Long cacheBytes,
        @Nullable Long reclaimableSlabBytes,
        @Nullable Long anonBytes,
        @Nullable Long shmemBytes,
        @Nullable Long minWatermarkBytes,
        @Nullable Long lowWatermarkBytes,
        @Nullable Long highWatermarkBytes,
        @Nullable Long lowmemReserveBytes,
        @Nullable Long refaultPages,
        @Nullable Long kswapdStealPages,
        @Nullable Long protectedCacheBytes) {

    /** The size that percentages refer to. */
    public long usableBytes() {
        return totalBytes - hugePagesBytes;
    }

    /**
     * What can still be allocated here: free memory and droppable cache, less what the kernel holds back. Only half of
     * the reclaimable slab counts, since live objects pin many of its pages.
     */
    public @Nullable Long headroomBytes() {
        if (cacheBytes == null || lowWatermarkBytes == null) {
            return null;
        }
        return freeBytes
                + cacheBytes
                - Math.min(cacheBytes, requireNonNullElse(protectedCacheBytes, 0L))
                + requireNonNullElse(reclaimableSlabBytes, 0L) / 2
                - lowWatermarkBytes
                - requireNonNullElse(lowmemReserveBytes, 0L);
    }

    public NumaReading withProtectedCache(long bytes) {
        return new NumaReading(
                id,
                deviceMemory,
                totalBytes,
                freeBytes,
                hugePagesBytes,
                cacheBytes,
                reclaimableSlabBytes,
                anonBytes,
                shmemBytes,
                minWatermarkBytes,
                lowWatermarkBytes,
                highWatermarkBytes,
                lowmemReserveBytes,
                refaultPages,
                kswapdStealPages,
                bytes);
    }
}
