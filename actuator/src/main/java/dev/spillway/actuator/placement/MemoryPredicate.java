package dev.spillway.actuator.placement;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cloudpods' two tests: the host has the memory, and memory and CPUs spread evenly over 1, 2, 4, ... NUMA nodes. Unlike
 * Cloudpods, it looks past a roomy NUMA node that lacks the CPUs.
 */
final class MemoryPredicate {
    /** An amount of memory and of CPUs, asked for or free. */
    record Room(long mebibytes, long cpus) {}

    /** {@code copies} is how many times the request fits in the host's free memory. */
    record Verdict(boolean hostFits, boolean numaFits, long copies) {}

    private MemoryPredicate() {}

    /**
     * Tests a request against one host.
     *
     * @param numaNodes empty to skip the NUMA test
     * @param numaMemory false to spread CPUs alone
     * @param pinnedCount the only number of NUMA nodes to try, if any
     */
    static Verdict test(
            Room request,
            long hostFreeMebibytes,
            List<Room> numaNodes,
            boolean numaMemory,
            @Nullable Integer pinnedCount) {
        if (request.mebibytes() <= 0) {
            return new Verdict(true, true, 0);
        }
        Room spread = numaMemory ? request : new Room(0, request.cpus());
        IntStream counts = pinnedCount != null
                ? IntStream.of(pinnedCount)
                : IntStream.iterate(1, count -> count <= numaNodes.size(), count -> 2 * count);
        boolean numaFits =
                numaNodes.isEmpty() || counts.anyMatch(count -> count > 0 && spreads(spread, numaNodes, count));
        return new Verdict(
                hostFreeMebibytes >= request.mebibytes(),
                numaFits,
                Math.max(0, hostFreeMebibytes / request.mebibytes()));
    }

    private static boolean spreads(Room request, List<Room> numaNodes, int count) {
        List<Room> eligible = numaNodes.stream()
                .filter(node ->
                        node.mebibytes() >= request.mebibytes() / count && node.cpus() >= request.cpus() / count)
                .toList();
        return eligible.size() >= count
                && Stream.of(Comparator.comparingLong(Room::mebibytes), Comparator.comparingLong(Room::cpus))
                        .anyMatch(order -> {
                            List<Room> chosen = eligible.stream()
                                    .sorted(order.reversed())
                                    .limit(count)
                                    .toList();
                            return chosen.stream().mapToLong(Room::mebibytes).sum() >= request.mebibytes()
                                    && chosen.stream().mapToLong(Room::cpus).sum() >= request.cpus();
                        });
    }
}
