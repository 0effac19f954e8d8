package dev.spillway.model;

/**
 * A pod's effective requests: containers, sidecars, init peaks, pod-level resources and overhead.
 *
 * @param memoryBytes Memory.
 * @param milliCpu CPU.
 * @param overheadMemoryBytes The part of memoryBytes that is runtime overhead.
 * @param reclaimedMemoryBytes Katalyst's reclaimed memory.
 * @param reclaimedMilliCpu Katalyst's reclaimed CPU.
 * @param nonZeroReclaimedMemoryBytes Reclaimed memory, with 200 MiB for each container that omits it.
 * @param nonZeroReclaimedMilliCpu Reclaimed CPU, with 100 millicores for each container that omits it.
 * @param everyContainerRequestsMemory True when no running container lacks a native or reclaimed memory request.
 */
public record Requests(
        long memoryBytes,
        long milliCpu,
        long overheadMemoryBytes,
        long reclaimedMemoryBytes,
        long reclaimedMilliCpu,
        long nonZeroReclaimedMemoryBytes,
        long nonZeroReclaimedMilliCpu,
        boolean everyContainerRequestsMemory) {}
