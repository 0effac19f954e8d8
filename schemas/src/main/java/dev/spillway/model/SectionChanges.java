package dev.spillway.model;

import java.util.List;

/**
 * A pod section as its differences from the node's previous one. {@code SectionChain} makes it whole.
 *
 * @param baseUptimeMillis The uptime of that previous section.
 * @param baseChecksum Tells it from any other of that uptime.
 * @param droppedRows The rows of that section that are not carried over, in order.
 * @param freshRows The rows of this section that are given whole, in order.
 * @param freshPods Those pods.
 * @param freshHostCgroups The paths of host cgroups that the previous section lacks.
 * @param numbers What each number of the other pods, and of the host cgroups, has changed by.
 */
public record SectionChanges(
        long baseUptimeMillis,
        int baseChecksum,
        List<Integer> droppedRows,
        List<Integer> freshRows,
        List<PodSample> freshPods,
        List<String> freshHostCgroups,
        Packed numbers) {
    /** Goes with a whole section on which later ones will build. */
    public static final SectionChanges START =
            new SectionChanges(0, 0, List.of(), List.of(), List.of(), List.of(), Packed.EMPTY);
}
