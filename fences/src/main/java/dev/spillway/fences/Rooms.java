package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Binding;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a sample's scopes, and adds up what the pods claim of each. A scope whose headroom the kernel does not give is left out. */
final class Rooms {
    /** About what the kubelet, the runtime and their libraries run from. More active cache than this is of files that the host can do without. */
    private static final long MOST_HOST_CACHE_BYTES = 256 * MIB;

    private Rooms() {}

    /** Each NUMA node, each set of them that a pod is bound to, the machine, and the pods' limit. */
    static List<Room> of(Sample sample, List<PodSample> pods, Policy policy) {
        List<NumaReading> nodes = sample.numaNodes().stream()
                .filter(node -> node.usableBytes() > 0 && (!node.deviceMemory() || policy.includeDeviceMemory()))
                .toList();
        List<Room> rooms = new ArrayList<>();
        nodes.forEach(node ->
                over(new ScopeId(node.id(), false), List.of(node), policy, null).ifPresent(rooms::add));
        pods.stream()
                .filter(pod ->
                        pod.binding() == Binding.MEMORY && pod.boundNumaNodes().size() > 1)
                .map(pod -> nodes.stream()
                        .filter(node -> pod.boundNumaNodes().contains(node.id()))
                        .toList())
                .filter(set -> set.size() > 1 && set.size() < nodes.size())
                .distinct()
                .forEach(set -> over(new ScopeId(set.get(0).id(), false), set, policy, null)
                        .ifPresent(rooms::add));
        MachineReading machine = sample.machine();
        over(
                        ScopeId.MACHINE,
                        nodes,
                        policy,
                        kubeletRoomBytes(
                                policy, machine.totalBytes(), machine.freeBytes(), machine.inactiveCacheBytes()))
                .ifPresent(rooms::add);
        PodsLimit limit = Plausibility.podsLimit(sample);
        if (limit != null) {
            long freeBytes = limit.limitBytes() - limit.usageBytes();
            rooms.add(new Room(
                    ScopeId.PODS_LIMIT,
                    List.of(),
                    limit.limitBytes(),
                    limit.headroomBytes(),
                    freeBytes,
                    0,
                    policy.reserve().of(limit.limitBytes()),
                    kubeletRoomBytes(policy, machine.totalBytes(), freeBytes, limit.inactiveCacheBytes()),
                    Room.Claims.NONE));
        }

        return rooms.stream()
                .map(room -> room.with(claims(room, sample, pods, policy)))
                .toList();
    }

    private static Optional<Room> over(
            ScopeId id, List<NumaReading> nodes, Policy policy, @Nullable Long kubeletRoomBytes) {
        long sizeBytes = 0;
        long headroomBytes = 0;
        long freeBytes = 0;
        long watermarkBytes = 0;
        for (NumaReading node : nodes) {
            Long headroom = node.headroomBytes();
            if (headroom == null) {
                return Optional.empty();
            }
            sizeBytes += node.usableBytes();
            headroomBytes += headroom;
            freeBytes += node.freeBytes();
            watermarkBytes += requireNonNullElse(node.highWatermarkBytes(), 0L);
        }
        return nodes.isEmpty()
                ? Optional.empty()
                : Optional.of(new Room(
                        id,
                        nodes.stream().map(NumaReading::id).toList(),
                        sizeBytes,
                        headroomBytes,
                        freeBytes,
                        watermarkBytes,
                        policy.reserve().of(sizeBytes),
                        kubeletRoomBytes,
                        Room.Claims.NONE));
    }

    /** The kubelet counts only free memory and inactive cache as available. */
    private static @Nullable Long kubeletRoomBytes(
            Policy policy, long machineBytes, long freeBytes, @Nullable Long inactiveCacheBytes) {
        return policy.kubeletEvictionThreshold().isZero() || inactiveCacheBytes == null
                ? null
                : freeBytes
                        + inactiveCacheBytes
                        - policy.kubeletEvictionThreshold().of(machineBytes);
    }

    private static Room.Claims claims(Room room, Sample sample, List<PodSample> pods, Policy policy) {
        long swapFreeBytes = Math.max(0, requireNonNullElse(sample.machine().swapFreeBytes(), 0L));
        long swapBytes = 0;
        long hotCacheBytes = room.id().equals(ScopeId.MACHINE) ? hostCacheBytes(sample, pods) : 0;
        long swingBytes = 0;
        long refaultBytesPerSecond = 0;
        for (PodSample pod : pods) {
            PodUsage usage = requireNonNull(pod.usage());
            if (usage.swapRoomBytes() != null) {
                swapBytes += Math.min(room.heldBytes(pod), usage.swapRoomBytes());
            }
            hotCacheBytes += room.hotCacheBytes(pod);
            swingBytes += room.swingBytes(pod);
            if (pod.habits() != null && room.ties(pod) && Fence.isWithinOwed(pod)) {
                refaultBytesPerSecond += pod.habits().refaultBytesPerSecond();
            }
        }
        boolean refaulting = room.isFull((double) room.freeBytes())
                && room.headroomBytes() < policy.thrashing().headroomBelow().of(room.sizeBytes())
                && refaultBytesPerSecond
                        >= policy.thrashing().refaultsPerSecond().of(room.sizeBytes());
        return new Room.Claims(
                refaulting ? 0 : Math.min(swapFreeBytes, swapBytes), hotCacheBytes, swingBytes, refaulting);
    }

    /** The active cache that is no pod's. On a small machine, a reserve that is made of the kubelet's own code protects nothing. */
    private static long hostCacheBytes(Sample sample, List<PodSample> pods) {
        Long inactiveBytes = sample.machine().inactiveCacheBytes();
        if (inactiveBytes == null) {
            return 0;
        }
        long bytes = sample.numaNodes().stream()
                        .mapToLong(node -> requireNonNullElse(node.cacheBytes(), 0L))
                        .sum()
                - inactiveBytes;
        for (PodSample pod : pods) {
            bytes -= Math.max(
                    0,
                    pod.cacheBytes()
                            - requireNonNullElse(requireNonNull(pod.usage()).inactiveFileBytes(), 0L));
        }
        return Math.max(0, Math.min(bytes, MOST_HOST_CACHE_BYTES));
    }
}
