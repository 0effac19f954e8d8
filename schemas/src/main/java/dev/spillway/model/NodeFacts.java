package dev.spillway.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the API server says of a node.
 *
 * @param labels Its labels, which choose its node pool.
 * @param reclaimedMemoryBytes Its allocatable reclaimed memory.
 * @param reclaimedMilliCpu Its allocatable reclaimed CPU.
 */
public record NodeFacts(
        Map<String, String> labels,
        @Nullable Long reclaimedMemoryBytes,
        @Nullable Long reclaimedMilliCpu) {
    public static final NodeFacts NONE = new NodeFacts(Map.of(), null, null);
}
