package dev.spillway.collector;

import dev.spillway.model.NumaReading;
import dev.spillway.model.Sample;
import dev.spillway.platform.service.Telemetry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The headroom and the size of the node and of each NUMA node, from the latest sample. Device memory is left out. */
final class HeadroomGauges {
    private final Telemetry telemetry;
    private final Set<Integer> shown = new HashSet<>();
    private volatile List<NumaReading> latest = List.of();

    HeadroomGauges(Telemetry telemetry) {
        this.telemetry = telemetry;
    }

    void show(Sample sample) {
        latest =
                sample.numaNodes().stream().filter(numa -> !numa.deviceMemory()).toList();
        if (shown.isEmpty()) {
            register("node", "the node", id -> true, "node", sample.node());
        }
        for (NumaReading numa : latest) {
            int own = numa.id();
            if (shown.add(own)) {
                register("numa", "one NUMA node", id -> id == own, "node", sample.node(), "numa_node", "" + own);
            }
        }
    }

    private void register(String level, String what, IntPredicate ids, String... tags) {
        telemetry.gauge(
                "collector." + level + ".headroom.bytes",
                "What can still be allocated on " + what + ".",
                sum(ids, NumaReading::headroomBytes),
                tags);
        telemetry.gauge(
                "collector." + level + ".size.bytes",
                "The memory of " + what + ", less hugepage pools.",
                sum(ids, NumaReading::usableBytes),
                tags);
    }

    private Supplier<Number> sum(IntPredicate ids, Function<NumaReading, @Nullable Long> figure) {
        return () -> latest.stream()
                .filter(numa -> ids.test(numa.id()))
                .map(figure)
                .mapToDouble(bytes -> bytes == null ? Double.NaN : bytes.doubleValue())
                .reduce(Double::sum)
                .orElse(Double.NaN);
    }
}
