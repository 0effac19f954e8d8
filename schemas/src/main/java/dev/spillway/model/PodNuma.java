package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * A pod's memory on one NUMA node.
 *
 * @param id The NUMA node.
 * @param anonBytes Anonymous memory. On cgroup v1 this includes tmpfs.
 * @param heldBytes What reclaim cannot drop.
 * @param cacheBytes Droppable page cache.
 * @param refaultPages Pages read back after reclaim.
 */
public record PodNuma(
        int id,
        long anonBytes,
        long heldBytes,
        long cacheBytes,
        @Nullable Long refaultPages) {}
