package dev.spillway.ranker.engine;

import dev.spillway.model.MachineReading;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Sample;
import dev.spillway.policy.KatalystRules;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** Katalyst's detectors for one node. Each polls on the first sample of its period, counted in uptime. */
record KatalystState(long lastUptimeMillis, Map<Integer, NumaDetector> numa, SystemDetector system) {
    static final KatalystState EMPTY = new KatalystState(-1, Map.of(), SystemDetector.CALM);

    /** After this much history the detectors no longer depend on when they started. */
    static long historyMillis(KatalystRules rules) {
        KatalystRules.NumaWatermark numa = rules.numaWatermark();
        KatalystRules.SystemPressure system = rules.systemPressure();
        return Math.max(
                numa.enabled() ? Math.max(numa.period().toMillis(), 5_000) * (numa.timesThreshold() + 1) : 0,
                system.enabled()
                        ? system.kswapdDuration().toMillis()
                                + 3 * system.period().toMillis()
                        : 0);
    }

    KatalystState with(KatalystRules rules, Sample sample) {
        if (!rules.anyEnabled()) {
            return EMPTY;
        }
        MachineReading machine = sample.machine();
        Map<Integer, NumaDetector> nodes = numa;
        if (rules.numaWatermark().enabled() && isDue(rules.numaWatermark().period(), sample)) {
            nodes = sample.numaNodes().stream()
                    .collect(Collectors.toUnmodifiableMap(
                            NumaReading::id,
                            node -> on(node.id())
                                    .poll(
                                            rules.numaWatermark(),
                                            node.freeBytes(),
                                            node.totalBytes(),
                                            machine.watermarkScaleFactor())));
        }
        SystemDetector whole = system;
        if (rules.systemPressure().enabled() && isDue(rules.systemPressure().period(), sample)) {
            whole = system.poll(
                    rules.systemPressure(),
                    sample.uptimeMillis(),
                    machine.freeBytes(),
                    machine.totalBytes(),
                    machine.watermarkScaleFactor(),
                    machine.kswapdStealPages());
        }
        return new KatalystState(sample.uptimeMillis(), nodes, whole);
    }

    NumaDetector on(int numaNode) {
        return numa.getOrDefault(numaNode, NumaDetector.CALM);
    }

    private boolean isDue(Duration period, Sample sample) {
        return lastUptimeMillis < 0
                || lastUptimeMillis / period.toMillis() != sample.uptimeMillis() / period.toMillis();
    }
}
