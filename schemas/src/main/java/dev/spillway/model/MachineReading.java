package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * Machine-wide levels, and counters since boot.
 *
 * @param totalBytes MemTotal.
 * @param freeBytes MemFree.
 * @param availableBytes MemAvailable.
 * @param swapUsedBytes SwapTotal less SwapFree.
 * @param watermarkScaleFactor The sysctl vm.watermark_scale_factor.
 * @param kswapdStealPages Pages reclaimed by kswapd.
 * @param kswapdScanPages Pages scanned by kswapd.
 * @param directStealPages Pages reclaimed by allocating tasks.
 * @param directScanPages Pages scanned by allocating tasks.
 * @param oomKills Processes killed by the OOM killer.
 * @param someStallMicros PSI: time in which some task waited for memory.
 * @param fullStallMicros PSI: time in which every task waited for memory.
 * @param swapFreeBytes SwapFree; 0 when vm.swappiness is 0, since the kernel then drops all cache first.
 * @param inactiveCacheBytes Inactive(file), the only cache that the kubelet counts as available.
 */
public record MachineReading(
        long totalBytes,
        long freeBytes,
        @Nullable Long availableBytes,
        @Nullable Long swapUsedBytes,
        @Nullable Long watermarkScaleFactor,
        @Nullable Long kswapdStealPages,
        @Nullable Long kswapdScanPages,
        @Nullable Long directStealPages,
        @Nullable Long directScanPages,
        @Nullable Long oomKills,
        @Nullable Long someStallMicros,
        @Nullable Long fullStallMicros,
        @Nullable Long swapFreeBytes,
        @Nullable Long inactiveCacheBytes) {}
