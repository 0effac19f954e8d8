package dev.spillway.ranker.engine.detect;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.PassReason;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A pod stays at its fence and still wants more. A held pod gets {@code remedies.hold.patience} to stop by itself, unless half of
 * the reserve is gone. A pod that no fence can stop is stuck as soon as it passes the place where one would stand.
 */
public final class Stuck implements Detector {
    @Override
    public Rule rule() {
        return Rule.STUCK;
    }

    @Override
    public Finding check(Scope scope, Threshold crossing) {
        if (!scope.policy().stuck().enabled() || !scope.hasPodAtFence()) {
            return new Finding.Quiet(
                    scope.policy().stuck().enabled() ? Restraint.Reason.NOBODY_AT_FENCE : Restraint.Reason.DISABLED);
        }
        ScopedPod worst = scope.pods().stream()
                .filter(pod -> isStuck(pod, scope))
                .max(Comparator.comparingLong(ScopedPod::takenBytes))
                .orElse(null);
        if (worst == null) {
            return new Finding.Quiet(Restraint.Reason.REMEDY_AT_WORK);
        }
        Remedy hold = worst.hold();
        long fenceBytes = requireNonNull(worst.atFence()).fenceBytes();
        List<Reading> readings = new ArrayList<>(scope.readings());
        readings.add(new Reading("used by " + worst.path(), worst.sample().footprintBytes(), fenceBytes, Unit.BYTES));
        String deed = hold == null || !hold.reported()
                ? " has passed " + Units.bytes((double) fenceBytes) + ", where its fence would stand"
                : " has been held at " + Units.bytes((double) fenceBytes) + " for "
                        + Units.seconds(scope.current().millisSince(hold.sinceUptimeMillis()) / 1e3);
        return new Finding.Breach(
                Rule.STUCK,
                scope.name() + " has no more to lend: " + worst.path() + deed + ", and still wants more."
                        + (hold != null && scope.room().isCritical() ? " Half of the reserve is gone." : ""),
                List.copyOf(readings),
                hold == null ? RunningOut.graceCapSeconds(scope) : null,
                new VictimChoice.InOrder(
                        pod -> isStuck(pod, scope) ? Optional.empty() : Optional.of(PassReason.NOT_THE_CAUSE)));
    }

    private static boolean isStuck(ScopedPod pod, Scope scope) {
        Remedy hold = pod.hold();
        if (hold == null) {
            return pod.pressesOnFence() && !scope.current().couldFence(pod.facts());
        }
        long heldMillis = scope.current().millisSince(hold.sinceUptimeMillis());
        return pod.pressesOnFence()
                && (heldMillis >= scope.policy().remedies().hold().patience().toMillis()
                        || (scope.room().isCritical()
                                && !requireNonNull(pod.atFence()).nearUsualPeak()));
    }
}
