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
 */
public record PodSample(
        PodFacts facts,
        Binding binding,
        List<Integer> boundNumaNodes,
        @Nullable Long terminatingSinceUptimeMillis,
        @Nullable PodUsage usage,
        List<PodNuma> numa,
        Growth growth) {

    public @Nullable PodNuma on(int numaNode) {
        for (PodNuma residency : numa) {
            if (residency.id() == numaNode) {
                return residency;
            }
        }
        return null;
    }
}
