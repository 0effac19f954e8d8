package dev.spillway.ranker.engine;

import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.Rules;
import java.util.List;
import java.util.function.ToLongFunction;

/** Headroom is small, and falling fast enough to be gone before a victim's grace period would end. */
final class RunningOut {
    private RunningOut() {}

    static Finding check(Scope scope, Edge edge) {
        Rules.RunningOut rule = scope.policy().runningOut();
        long thresholdBytes = scope.bytes(edge == Edge.ENTER ? rule.headroomBelow() : rule.leaveAbove());
        if (!rule.enabled() || !(scope.headroomBytes() < (double) thresholdBytes)) {
            return new Finding.Quiet(rule.enabled() ? Restraint.Reason.ENOUGH_HEADROOM : Restraint.Reason.DISABLED);
        }
        double fall = scope.fallBytesPerSecond();
        double headroomBytes = confirmedHeadroomBytes(scope, fall);
        double stretch = edge == Edge.ENTER ? 1 : 2;
        if (fall < (double) scope.bytes(scope.policy().need().growthPerSecond())
                || headroomBytes >= (double) thresholdBytes
                || fall
                                * stretch
                                * (double) rule.maxGrace()
                                        .plus(rule.reactionTime())
                                        .toSeconds()
                        < headroomBytes) {
            return new Finding.Quiet(Restraint.Reason.NOT_FALLING_FAST);
        }
        if (!scope.matters()) {
            return new Finding.Quiet(Restraint.Reason.NOBODY_NEEDS_MORE);
        }
        double horizonSeconds = stretch * horizonSeconds(scope, rule);
        if (fall * horizonSeconds < headroomBytes) {
            return new Finding.Quiet(Restraint.Reason.NOT_FALLING_FAST);
        }
        double podGrowth = scope.residents().stream()
                .mapToDouble(Resident::growthBytesPerSecond)
                .sum();
        boolean accounted = podGrowth >= fall / 2;
        if (!accounted && !hasPodTrend(scope, rule)) {
            return new Finding.Quiet(Restraint.Reason.NOT_SUSTAINED);
        }
        double projectedBytes =
                accounted ? (double) projectedBytes(scope.residents(), horizonSeconds) : fall * horizonSeconds;
        if (projectedBytes < headroomBytes - (double) scope.watermarkHeadroomBytes()) {
            return new Finding.Quiet(Restraint.Reason.GROWTH_BOUNDED);
        }
        double secondsLeft = Math.max(0, headroomBytes) / fall;
        List<Reading> readings = List.of(
                new Reading("headroom", (long) headroomBytes, thresholdBytes, Unit.BYTES),
                new Reading("fall", (long) fall, null, Unit.BYTES_PER_SECOND),
                new Reading("time left", Math.round(secondsLeft), Math.round(horizonSeconds), Unit.SECONDS),
                new Reading("growth of pods", (long) podGrowth, (long) (fall / 2), Unit.BYTES_PER_SECOND));
        String summary = scope.name() + " is running out: " + Units.bytes(headroomBytes) + " of headroom, falling "
                + Units.bytes(fall) + "/s, lasts " + Units.seconds(secondsLeft) + ".";
        return new Finding.Breach(
                Rule.RUNNING_OUT,
                summary,
                readings,
                (long) Math.max(0, projectedBytes - headroomBytes) + scope.marginBytes(),
                horizonSeconds,
                graceCapSeconds(scope.policy(), secondsLeft),
                accounted,
                resident -> true);
    }

    /** The kubelet keeps to a termination that it has begun, so the first grace period has to end while there is headroom. */
    private static long graceCapSeconds(Policy policy, double secondsLeft) {
        return Math.max(
                policy.grace().urgent().toSeconds(),
                (long) secondsLeft - policy.runningOut().reactionTime().toSeconds());
    }

    /** Heaps in a sawtooth do not all peak together, so only the largest of them counts. */
    private static long projectedBytes(List<Resident> residents, double seconds) {
        ToLongFunction<Resident> projected = resident -> resident.projectedBytes(seconds);
        return residents.stream()
                        .filter(resident -> !resident.isUnderPeak())
                        .mapToLong(projected)
                        .sum()
                + residents.stream()
                        .filter(Resident::isUnderPeak)
                        .mapToLong(projected)
                        .max()
                        .orElse(0);
    }

    /** Pod sections come less often until a fall begins, so for a moment the pods' trend lags the node's. */
    private static boolean hasPodTrend(Scope scope, Rules.RunningOut rule) {
        Window window = scope.moment().window();
        List<PodTable> tables = Timed.chain(window.tables(), rule.trend().toMillis());
        List<Point> points = Timed.chain(window.points(), rule.trend().toMillis());
        return !tables.isEmpty()
                && !points.isEmpty()
                && points.get(points.size() - 1).uptimeMillis()
                                - tables.get(tables.size() - 1).uptimeMillis()
                        <= rule.trend().toMillis() / 4;
    }

    /** One sample that dives far below the trend is not believed until the next agrees. */
    private static double confirmedHeadroomBytes(Scope scope, double fall) {
        Window window = scope.moment().window();
        double stepSeconds = scope.moment().millisSince(window.previous().uptimeMillis()) / 1e3;
        double expectedBytes = scope.headroomBytes(window.previous()) - 3 * fall * stepSeconds;
        return expectedBytes > scope.headroomBytes() ? expectedBytes : scope.headroomBytes();
    }

    /** The grace period of the likely victim, within the policy's bounds, and the time that the pipeline takes. */
    private static double horizonSeconds(Scope scope, Rules.RunningOut rule) {
        long graceSeconds = Victims.likely(scope)
                .map(victim -> scope.policy().grace().secondsFor(victim.facts(), false))
                .orElse(0L);
        return (double)
                (Math.min(rule.maxGrace().toSeconds(), Math.max(rule.minGrace().toSeconds(), graceSeconds))
                        + rule.reactionTime().toSeconds());
    }
}
