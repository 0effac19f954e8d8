package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.guard.RemedyLedger;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.platform.service.Telemetry;
import io.micrometer.core.instrument.Counter;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts the outcomes that this replica writes. Those of remedies are apart, so that no alert on evictions counts them. */
final class OutcomeMetrics {
    private static final Set<Result> OF_REMEDIES_ONLY = EnumSet.of(
            Result.ORDER_INTENT,
            Result.HELD,
            Result.MOVED,
            Result.RELEASED,
            Result.RESIZED,
            Result.RESIZE_DEFERRED,
            Result.RESIZE_INFEASIBLE,
            Result.OVER_QUOTA);

    private static final Set<Result> NO_REFUSAL = EnumSet.of(
            Result.INTENT,
            Result.EVICTED,
            Result.PRESUMED_EVICTED,
            Result.GRACE_SHORTENED,
            Result.ALREADY_GONE,
            Result.ALREADY_TERMINATING,
            Result.ALREADY_COVERED);

    private final Map<List<Object>, Counter> written = new HashMap<>();
    private final Counter keptHeld;

    OutcomeMetrics(Telemetry telemetry) {
        for (Result result : Result.values()) {
            for (boolean dryRun : List.of(true, false)) {
                String[] tags = {"result", result.name(), "dry_run", String.valueOf(dryRun)};
                written.put(
                        List.of(true, result, dryRun),
                        telemetry.counter(
                                "actuator.remedy.outcomes",
                                "Records on holds, moves, releases and resizes written to the outcomes topic.",
                                tags));
                if (!OF_REMEDIES_ONLY.contains(result)) {
                    written.put(
                            List.of(false, result, dryRun),
                            telemetry.counter(
                                    "actuator.outcomes", "Records on evictions written to the outcomes topic.", tags));
                }
            }
        }
        keptHeld = telemetry.counter(
                "actuator.held.evictions.refused", "Refused evictions of a pod that is held at its fence.");
    }

    void count(Logged<Outcome> record, RemedyLedger remedies) {
        Outcome outcome = record.value();
        boolean ofRemedy = outcome.order() != null || outcome.resize() != null;
        requireNonNull(written.get(List.of(ofRemedy, outcome.result(), outcome.dryRun())))
                .increment();
        PodRef pod = outcome.pod();
        if (!ofRemedy
                && pod != null
                && !outcome.dryRun()
                && !NO_REFUSAL.contains(outcome.result())
                && remedies.isHeld(pod.uid(), false, record.timeMillis())) {
            keptHeld.increment();
        }
    }
}
