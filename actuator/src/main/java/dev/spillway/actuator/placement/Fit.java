package dev.spillway.actuator.placement;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Capacity;
import dev.spillway.model.Requests;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Whether a pod fits on one node.
 *
 * @param copies how many such pods its free memory and pod slots hold
 * @param hints the first few NUMA sets with enough free exclusive CPUs; null when the CPU manager has no opinion
 */
public record Fit(
        String node,
        List<Obstacle> obstacles,
        long copies,
        @Nullable List<TopologyHints.Hint> hints) {
    private static final int MAX_HINTS = 8;

    /** Why a pod does not fit. */
    public enum Obstacle {
        NO_CAPACITY_RECORD,
        NOT_READY,
        CORDONED,
        TAINT,
        NODE_SELECTOR,
        NODE_AFFINITY,
        POD_SLOTS,
        HOST_MEMORY,
        HOST_CPU,
        RECLAIMED_MEMORY,
        RECLAIMED_CPU,
        NUMA_SPREAD,
        EXCLUSIVE_CPUS
    }

    public boolean fits() {
        return obstacles.isEmpty();
    }

    public static Fit of(Demand pod, NodeView node, @Nullable Capacity capacity) {
        Set<Obstacle> obstacles = EnumSet.noneOf(Obstacle.class);
        BiConsumer<Obstacle, Boolean> unless =
                (obstacle, holds) -> obstacles.addAll(holds ? List.of() : List.of(obstacle));
        unless.accept(Obstacle.NOT_READY, node.ready());
        unless.accept(Obstacle.CORDONED, !node.cordoned());
        unless.accept(
                Obstacle.TAINT,
                node.taints().stream()
                        .allMatch(taint -> taint.effect().equals("PreferNoSchedule") || pod.tolerates(taint)));
        unless.accept(
                Obstacle.NODE_SELECTOR,
                node.facts().labels().entrySet().containsAll(pod.nodeSelector().entrySet()));
        unless.accept(
                Obstacle.NODE_AFFINITY,
                pod.affinity().isEmpty() || pod.affinity().stream().anyMatch(term -> term.matches(node)));
        if (capacity == null) {
            obstacles.add(Obstacle.NO_CAPACITY_RECORD);
            return new Fit(node.name(), List.copyOf(obstacles), 0, null);
        }
        long copies = Math.min(memoryCopies(pod, node, capacity, unless), reclaimedCopies(pod, node, capacity, unless));
        long slots = Math.max(0, node.allocatablePods() - capacity.podCount());
        unless.accept(Obstacle.POD_SLOTS, slots > 0);
        long milliCpu = pod.facts().requests().milliCpu();
        unless.accept(
                Obstacle.HOST_CPU,
                milliCpu == 0 || milliCpu <= node.allocatableMilliCpu() - capacity.requestedMilliCpu());
        boolean managed =
                pod.exclusiveCpus() > 0 && capacity.numaNodes().stream().anyMatch(numa -> numa.freeCpus() != null);
        List<TopologyHints.Hint> hints =
                managed ? TopologyHints.of(capacity.numaNodes(), pod.exclusiveCpus(), MAX_HINTS) : null;
        unless.accept(Obstacle.EXCLUSIVE_CPUS, hints == null || !hints.isEmpty());
        return new Fit(node.name(), List.copyOf(obstacles), Math.min(copies, slots), hints);
    }

    private static long memoryCopies(
            Demand pod, NodeView node, Capacity capacity, BiConsumer<Obstacle, Boolean> unless) {
        Requests requests = pod.facts().requests();
        MemoryPredicate.Room request =
                new MemoryPredicate.Room((requests.memoryBytes() + MIB - 1) / MIB, (requests.milliCpu() + 999) / 1000);
        List<MemoryPredicate.Room> numaNodes = !pod.numaBound()
                ? List.of()
                : capacity.numaNodes().stream()
                        .map(numa -> new MemoryPredicate.Room(
                                numa.freeBytes() / MIB, requireNonNullElse(numa.freeCpus(), numa.cpus())))
                        .toList();
        MemoryPredicate.Verdict verdict = MemoryPredicate.test(
                request,
                Math.floorDiv(node.allocatableMemoryBytes() - capacity.requestedMemoryBytes(), MIB),
                numaNodes,
                true,
                null);
        unless.accept(Obstacle.HOST_MEMORY, verdict.hostFits());
        unless.accept(Obstacle.NUMA_SPREAD, verdict.numaFits());
        return request.mebibytes() == 0 ? Long.MAX_VALUE : verdict.copies();
    }

    /** Only a pod that asks for a reclaimed resource needs a node that offers it. */
    private static long reclaimedCopies(
            Demand pod, NodeView node, Capacity capacity, BiConsumer<Obstacle, Boolean> unless) {
        Requests requests = pod.facts().requests();
        long freeBytes =
                requireNonNullElse(node.facts().reclaimedMemoryBytes(), 0L) - capacity.requestedReclaimedMemoryBytes();
        long freeMilliCpu =
                requireNonNullElse(node.facts().reclaimedMilliCpu(), 0L) - capacity.requestedReclaimedMilliCpu();
        unless.accept(
                Obstacle.RECLAIMED_CPU,
                requests.reclaimedMilliCpu() == 0 || requests.nonZeroReclaimedMilliCpu() <= freeMilliCpu);
        long copies = requests.reclaimedMemoryBytes() == 0
                ? Long.MAX_VALUE
                : Math.max(0, freeBytes / requests.nonZeroReclaimedMemoryBytes());
        unless.accept(Obstacle.RECLAIMED_MEMORY, copies > 0);
        return copies;
    }
}
