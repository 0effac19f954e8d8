package dev.spillway.collector.kernel;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.MemoryKind;
import java.util.Map;

/** What a cgroup's memory.stat means. On cgroup v2, each column of memory.numa_stat has the same keys. */
final class MemoryStat {
    private MemoryStat() {}

    /** What reclaim cannot drop. Dentries and inodes can be, so they are left out. */
    static long heldBytesV2(KeyValues stat) {
        return pagesHeldV2(stat) + placedKernelBytes(stat) + unplacedBytesV2(stat);
    }

    /** The held bytes of each kind. They add up to about the whole. */
    static Map<MemoryKind, Long> byKind(KeyValues stat, boolean v2) {
        long anonBytes = stat.orZero(v2 ? "anon" : "total_rss");
        long sharedBytes = stat.orZero(v2 ? "shmem" : "total_shmem");
        long pagesBytes = v2 ? pagesHeldV2(stat) : heldBytesV1(stat);
        return Map.of(
                MemoryKind.ANONYMOUS,
                anonBytes,
                MemoryKind.SHARED,
                sharedBytes,
                MemoryKind.LOCKED,
                Math.min(
                        stat.orZero(v2 ? "unevictable" : "total_unevictable"),
                        Math.max(0, pagesBytes - anonBytes - sharedBytes)),
                MemoryKind.SOCKET,
                stat.orZero("sock"),
                MemoryKind.KERNEL,
                v2 ? heldBytesV2(stat) - pagesBytes - stat.orZero("sock") : 0);
    }

    private static long placedKernelBytes(KeyValues stat) {
        return stat.orZero("slab_unreclaimable") + stat.orZero("kernel_stack") + stat.orZero("pagetables");
    }

    /** The held memory that memory.numa_stat does not list. Before Linux 5.18 there is no total for the kernel's, and pipe buffers show nowhere. */
    static long unplacedBytesV2(KeyValues stat) {
        return stat.orZero("sock")
                + Math.max(
                        stat.orZero("percpu"),
                        stat.orZero("kernel") - stat.orZero("slab_reclaimable") - placedKernelBytes(stat));
    }

    static long swappableBytesV2(KeyValues stat) {
        return Math.max(0, pagesHeldV2(stat) - stat.orZero("unevictable"));
    }

    /** The reclaim lists tell best: locked files are on neither file list, and pages given up with MADV_FREE are on one. */
    private static long pagesHeldV2(KeyValues stat) {
        Long onListsBytes = stat.sum("active_anon", "inactive_anon");
        return onListsBytes == null
                ? stat.orZero("anon") + stat.orZero("shmem")
                : onListsBytes + stat.orZero("unevictable");
    }

    /** File pages, less shared memory and those that are locked. */
    static long cacheBytesV2(KeyValues stat) {
        long lockedBytes = Math.min(
                stat.orZero("unevictable"),
                Math.max(0, pagesHeldV2(stat) - stat.orZero("anon") - stat.orZero("shmem")));
        return Math.max(0, stat.orZero("file") - stat.orZero("shmem") - lockedBytes);
    }

    /** cgroup v1 does not say which of its kernel memory can be dropped, so none counts. */
    static long heldBytesV1(KeyValues stat) {
        Long onListsBytes = stat.sum("total_active_anon", "total_inactive_anon");
        return onListsBytes == null
                ? stat.orZero("total_rss") + stat.orZero("total_shmem")
                : onListsBytes + stat.orZero("total_unevictable");
    }

    /** The kernel counts mapped shared memory with mapped files. In whole MiB, so that it seldom changes from sample to sample. */
    static long mappedCacheBytes(long mappedBytes, long sharedBytes) {
        return Math.max(0, mappedBytes - sharedBytes) / MIB * MIB;
    }
}
