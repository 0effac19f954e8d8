package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * The limit that all pods share, on the kubepods cgroup, and what is charged against it.
 *
 * @param limitBytes The limit.
 * @param usageBytes All charged memory, page cache included.
 * @param cacheBytes Page cache that can be dropped.
 * @param reclaimableSlabBytes Dentries, inodes and the like.
 * @param refaultPages Pages read back after reclaim.
 * @param inactiveCacheBytes The part of the cache that the kubelet counts as available.
 */
public record PodsLimit(
        long limitBytes,
        long usageBytes,
        long cacheBytes,
        long reclaimableSlabBytes,
        @Nullable Long refaultPages,
        @Nullable Long inactiveCacheBytes) {
    /** What pods can still allocate. As on a NUMA node, only half of the reclaimable slab counts. */
    public long headroomBytes() {
        return limitBytes - usageBytes + cacheBytes + reclaimableSlabBytes / 2;
    }
}
