package dev.spillway.collector.kernel;

import dev.spillway.model.MachineReading;
import dev.spillway.model.NumaReading;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the machine, without its pods.
 *
 * @param cpusByNumaNode the CPUs of each listed NUMA node
 */
public record HostReading(
        @Nullable String bootId,
        @Nullable Long uptimeMillis,
        int pageSizeBytes,
        MachineReading machine,
        List<NumaReading> numaNodes,
        Map<Integer, BitSet> cpusByNumaNode) {}
