package dev.spillway.model;

import java.util.List;

/**
 * The room on one node, for placement.
 *
 * @param node Name of the Kubernetes node.
 * @param podCount Its pods that have not finished.
 * @param requestedMemoryBytes Their summed memory requests.
 * @param requestedMilliCpu Their summed CPU requests.
 * @param requestedReclaimedMemoryBytes Their summed reclaimed memory, with non-zero defaults for reclaimed pods.
 * @param requestedReclaimedMilliCpu Their summed reclaimed CPU, likewise.
 * @param numaNodes Its NUMA nodes, device memory left out.
 */
public record Capacity(
        String node,
        int podCount,
        long requestedMemoryBytes,
        long requestedMilliCpu,
        long requestedReclaimedMemoryBytes,
        long requestedReclaimedMilliCpu,
        List<NumaCapacity> numaNodes) {}
