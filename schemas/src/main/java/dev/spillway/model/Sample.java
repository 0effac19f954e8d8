package dev.spillway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reading of one Kubernetes node.
 *
 * @param node Name of the Kubernetes node.
 * @param bootId The kernel's boot id. A reader of the topic adds the fingerprint of the collector's key.
 * @param uptimeMillis The node's uptime, on which all rates and durations rest.
 * @param wallClockMillis The node's wall clock. No rule reads it.
 * @param pageSizeBytes Size of the pages that counters count.
 * @param machine Readings of the whole machine.
 * @param numaNodes NUMA nodes that have memory, by id.
 * @param pods The pod section; null on ticks that leave it out.
 * @param nodeFacts What the API server says of the node; present with the pod section.
 * @param podsLimit The pods' shared limit; null when they have none.
 * @param hostCgroups The largest and the fastest-growing cgroups outside the pods; present with the pod section.
 * @param remedies Present with the pod section; null from a collector that knows no remedies.
 * @param changes Stands in for the pod section where that is null, or marks a whole one as the start of such. Null in a sample that stands alone.
 * @param holds The pods at their fences, and holds that have ended since the last sample that was delivered.
 * @param limits The containers that are close to their own limits; present with the pod section.
 */
public record Sample(
        String node,
        @Nullable String bootId,
        long uptimeMillis,
        long wallClockMillis,
        int pageSizeBytes,
        MachineReading machine,
        List<NumaReading> numaNodes,
        @Nullable List<PodSample> pods,
        @Nullable NodeFacts nodeFacts,
        @Nullable PodsLimit podsLimit,
        List<HostCgroup> hostCgroups,
        @Nullable RemedySupport remedies,
        @Nullable SectionChanges changes,
        List<Hold> holds,
        List<LimitReport> limits) {

    /** The most pods that one sample may hold. */
    public static final int MAX_PODS = 2000;

    /** The most NUMA nodes that one sample may hold. */
    public static final int MAX_NUMA_NODES = 64;

    /** True when its collector sent a pod section that could not be put together, since a sample that it builds on is missing. */
    public boolean lostItsPods() {
        return pods == null && changes == null && remedies != null;
    }

    public Sample withBootId(String id) {
        return new Sample(
                node,
                id,
                uptimeMillis,
                wallClockMillis,
                pageSizeBytes,
                machine,
                numaNodes,
                pods,
                nodeFacts,
                podsLimit,
                hostCgroups,
                remedies,
                changes,
                holds,
                limits);
    }

    public Sample withPods(List<PodSample> section) {
        return withSection(section, nodeFacts, hostCgroups, changes);
    }

    /** The same readings of the machine, with those in place of its pod section. */
    public Sample withSection(
            @Nullable List<PodSample> section,
            @Nullable NodeFacts facts,
            List<HostCgroup> cgroups,
            @Nullable SectionChanges differences) {
        return new Sample(
                node,
                bootId,
                uptimeMillis,
                wallClockMillis,
                pageSizeBytes,
                machine,
                numaNodes,
                section,
                facts,
                podsLimit,
                cgroups,
                remedies,
                differences,
                holds,
                limits);
    }

    public Sample withHolds(List<Hold> reported) {
        return new Sample(
                node,
                bootId,
                uptimeMillis,
                wallClockMillis,
                pageSizeBytes,
                machine,
                numaNodes,
                pods,
                nodeFacts,
                podsLimit,
                hostCgroups,
                remedies,
                changes,
                reported,
                limits);
    }

    public Sample withLimits(List<LimitReport> reported) {
        return new Sample(
                node,
                bootId,
                uptimeMillis,
                wallClockMillis,
                pageSizeBytes,
                machine,
                numaNodes,
                pods,
                nodeFacts,
                podsLimit,
                hostCgroups,
                remedies,
                changes,
                holds,
                reported);
    }
}
