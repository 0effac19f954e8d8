package dev.spillway.ranker;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.ranker.engine.scope.Restraint;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The ranker's metrics on samples. */
final class RankerMetrics {
    private final Map<Restraint.Reason, Counter> unused = new EnumMap<>(Restraint.Reason.class);
    private final Counter judged;
    private final Timer sampleAge;

    RankerMetrics(Telemetry telemetry, Supplier<Number> nodes) {
        judged = telemetry.counter("ranker.samples", "Samples read.");
        sampleAge = telemetry.timer("ranker.sample.age", "Time from a sample's append to its judgement.");
        for (Restraint.Reason reason : List.of(
                Restraint.Reason.IMPOSSIBLE_READING,
                Restraint.Reason.DUPLICATE,
                Restraint.Reason.LATE_SAMPLE,
                Restraint.Reason.BROKEN_CHAIN)) {
            unused.put(
                    reason,
                    telemetry.counter(
                            "ranker.unused.samples", "Samples that could trigger nothing.", "reason", reason.name()));
        }
        telemetry.gauge("ranker.nodes", "Nodes that this replica holds state for.", nodes);
    }

    void judged(Logged<Sample> sample, List<Restraint> restraints) {
        restraints.forEach(restraint -> unused(restraint.reason()));
        judged.increment();
        sampleAge.record(Math.max(0, System.currentTimeMillis() - sample.timeMillis()), TimeUnit.MILLISECONDS);
    }

    /** Counts the reasons that concern a whole sample. */
    void unused(Restraint.Reason reason) {
        Counter counter = unused.get(reason);
        if (counter != null) {
            counter.increment();
        }
    }
}
