package dev.spillway.ranker.engine.scope;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Binding;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.policy.Rules;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;

/** Measures a pod against one scope, from the window's pod tables. */
record PodMeter(Scope scope, NodePods node) {
    /** Reclaim keeps a pod that is at its limit within a few batches of pages of it. */
    private static final double AT_LIMIT_SHARE = 0.97;

    /** A NUMA node with less than this many margins of headroom has no room for a spill. */
    private static final int SPILL_ROOM_MARGINS = 2;

    ScopedPod measure(NodePods.Pod pod) {
        PodHistory history = pod.history();
        PodSample sample = history.sample();
        boolean numa = scope.isNumaNode();
        boolean tied = !numa
                || (sample.binding() != Binding.NONE && sample.boundNumaNodes().contains(scope.numaNode()));
        boolean confined = !numa || (tied && sample.binding() == Binding.MEMORY && othersAreShort(sample));
        double inferredShare = numa ? node.unplaced().share(history, scope.position()) : 0;
        double[] bytes = heldBytes(history, inferredShare);
        double heldBytes = bytes[bytes.length - 1];
        if (Double.isNaN(heldBytes)) {
            return new ScopedPod(
                    sample, false, tied, confined, 0, 0, 0, ScopedPod.Demand.NONE, ScopedPod.Distress.UNKNOWN);
        }
        // What a confined pod pushes into swap is still its demand on this scope.
        for (int table = 0; confined && table < bytes.length; table++) {
            bytes[table] += history.at(table, PodTable.SWAP_BYTES);
        }
        ScopedPod.Demand demand = demand(pod, bytes);
        return new ScopedPod(
                sample,
                true,
                tied,
                confined,
                (long) heldBytes,
                (long) (inferredShare * history.now(PodTable.UNPLACED_BYTES)),
                (long) history.now(PodTable.FOOTPRINT_BYTES)
                        - sample.facts().requests().memoryBytes(),
                demand,
                distress(history, tied, demand));
    }

    /** In the scope, by table. */
    private double[] heldBytes(PodHistory pod, double inferredShare) {
        boolean numa = scope.isNumaNode();
        int column = numa ? PodTable.heldOn(scope.position()) : PodTable.FOOTPRINT_BYTES;
        int otherColumn = numa ? PodTable.UNPLACED_BYTES : PodTable.SWAP_BYTES;
        double otherShare = numa ? inferredShare : -1;
        double[] bytes = new double[pod.size()];
        for (int table = 0; table < bytes.length; table++) {
            bytes[table] = pod.at(table, column) + otherShare * pod.at(table, otherColumn);
        }
        return bytes;
    }

    private ScopedPod.Demand demand(NodePods.Pod pod, double[] bytes) {
        PodHistory history = pod.history();
        double lowestBytes = Double.POSITIVE_INFINITY;
        for (double each : bytes) {
            lowestBytes = each < lowestBytes ? each : lowestBytes;
        }
        IntToDoubleFunction series = table -> bytes[table];
        double nowBytes = bytes[bytes.length - 1];
        long regainedBytes = (long) (nowBytes - lowestBytes);
        double growth = 0;
        for (int i = 0; regainedBytes > 0 && i < node.growthTrends().size(); i++) {
            growth = Math.max(growth, node.growthTrends().get(i).steadyRise(series));
        }
        double footprintBytes = history.now(PodTable.FOOTPRINT_BYTES);
        // The collector measures long-term growth for the whole pod, so a NUMA node gets its part of it.
        double leak = (double) LeakRate.bytesPerHour(history.sample().growth(), scope)
                * Math.min(1, nowBytes / Math.max(1, footprintBytes));
        return new ScopedPod.Demand(
                series, growth, pod.newGroundBytes(regainedBytes), regainedBytes, roomBytes(pod, footprintBytes), (long)
                        leak);
    }

    private ScopedPod.Distress distress(PodHistory pod, boolean tied, ScopedPod.Demand demand) {
        Rules.Need need = scope.policy().need();
        boolean atLimit = isAtLimit(pod);
        double refaultRate = atLimit ? 0 : refaultBytesPerSecond(pod, tied);
        boolean refaults = refaultRate >= (double) scope.bytes(need.refaultsPerSecond());
        boolean stalls = !atLimit
                && node.sustain().slowestRise(table -> pod.at(table, PodTable.STALL_SECONDS))
                        >= need.stall().fraction();
        boolean grows = demand.bytesPerSecond() >= (double) scope.bytes(need.growthPerSecond())
                || demand.leakBytesPerHour() > 0;
        return new ScopedPod.Distress(refaultRate, refaults, stalls, grows || refaults || stalls);
    }

    /**
     * A pod bound to several nodes spills among them, so one of them matters only when the others are short too. A binding
     * that lists every node comes from containers that are each confined to their own, and those cannot spill.
     */
    private boolean othersAreShort(PodSample pod) {
        List<NumaReading> numaNodes = scope.current().sample().numaNodes();
        if (pod.boundNumaNodes().size() >= numaNodes.size()) {
            return true;
        }
        for (NumaReading other : numaNodes) {
            if (pod.boundNumaNodes().contains(other.id()) && !Objects.equals(other.id(), scope.numaNode())) {
                Long headroomBytes = other.headroomBytes();
                if (headroomBytes == null
                        || headroomBytes
                                > SPILL_ROOM_MARGINS
                                        * scope.policy().victims().margin().of(other.usableBytes())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Growth is expected to stop at the request, or at a peak that the pod came down from, and must stop at the limit. */
    private static double roomBytes(NodePods.Pod pod, double footprintBytes) {
        PodSample sample = pod.history().sample();
        // A pod that is breaking new ground is under its peak only by a dip.
        double ceilingBytes = Math.max(
                (double) sample.facts().requests().memoryBytes(),
                pod.newGroundBytes() > 0 ? 0 : pod.history().now(PodTable.PEAK_BYTES));
        double pastPeakBytes = pod.onlyRegains() ? (double) pod.newGroundBytes() : Double.POSITIVE_INFINITY;
        double room = ceilingBytes > footprintBytes ? ceilingBytes - footprintBytes : pastPeakBytes;
        Long limitBytes = requireNonNull(sample.usage()).limitBytes();
        return limitBytes == null ? room : Math.min(room, Math.max(0, limitBytes - footprintBytes));
    }

    /** A fence counts: what a held pod suffers at it is no sign of a short node. */
    private boolean isAtLimit(PodHistory pod) {
        Long fenceBytes = pod.sample().fenceBytes();
        PodUsage usage = requireNonNull(pod.sample().usage());
        return pod.now(PodTable.LIMIT_EVENTS) > pod.at(node.sustain().start(), PodTable.LIMIT_EVENTS)
                || (fenceBytes != null && usage.usageBytes() >= AT_LIMIT_SHARE * fenceBytes)
                || (usage.limitBytes() != null && usage.usageBytes() >= AT_LIMIT_SHARE * usage.limitBytes());
    }

    /** cgroup v1 does not split refaults by NUMA node, but those of a tied pod are on its own nodes. */
    private double refaultBytesPerSecond(PodHistory pod, boolean tied) {
        boolean byNode = scope.isNumaNode() && !Double.isNaN(pod.now(PodTable.refaultsOn(scope.position())));
        int column = byNode ? PodTable.refaultsOn(scope.position()) : PodTable.REFAULT_BYTES;
        if (Double.isNaN(pod.now(column)) || Double.isNaN(pod.now(PodTable.LIMIT_EVENTS))) {
            return Double.NaN;
        }
        return byNode || tied ? node.sustain().slowestRise(table -> pod.at(table, column)) : 0;
    }
}
