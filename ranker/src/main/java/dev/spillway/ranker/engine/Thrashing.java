package dev.spillway.ranker.engine;

import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Rules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Sustained refaults on a full node, suffered by pods that are tied to it and are not at their own limit. A pod that
 * already has more than its request, such as a backup reading the same files again, counts only once headroom is low.
 */
final class Thrashing {
    private Thrashing() {}

    static Finding check(Scope scope, Edge edge) {
        Rules.Thrashing rule = scope.policy().thrashing();
        Point now = scope.moment().window().now();
        if (!rule.enabled() || Double.isNaN(scope.refaultBytes(now))) {
            return new Finding.Quiet(rule.enabled() ? Restraint.Reason.UNSUPPORTED : Restraint.Reason.DISABLED);
        }
        if (!(scope.headroomBytes() < (double) scope.bytes(rule.headroomBelow()))) {
            return new Finding.Quiet(Restraint.Reason.ENOUGH_HEADROOM);
        }
        List<Point> span = scope.isFull(now)
                ? Timed.chain(scope.moment().window().points(), rule.sustain().toMillis())
                : List.of(now);
        if (!span.stream().allMatch(scope::isFull)) {
            return new Finding.Quiet(Restraint.Reason.NOT_FULL);
        }
        long threshold = Math.max(1, scope.bytes(rule.refaultsPerSecond()) / (edge == Edge.ENTER ? 1 : 2));
        double refaults = Timed.slowestRise(span, scope::refaultBytes);
        // After memory is freed, pods read their working sets back. That is recovery.
        if (refaults < (double) threshold
                || scope.headroomBytes() - scope.headroomBytes(span.get(span.size() - 1))
                        > (double) scope.marginBytes()) {
            return new Finding.Quiet(Restraint.Reason.FEW_REFAULTS);
        }
        return edge == Edge.ENTER && isBetweenLooks(scope)
                ? new Finding.Quiet(Restraint.Reason.BACKING_OFF)
                : attribute(scope, refaults, threshold);
    }

    /** Thrashing can last for hours and does not worsen by the second. Once it is reported, its pods are measured and ranked once a back-off. */
    private static boolean isBetweenLooks(Scope scope) {
        Moment moment = scope.moment();
        long periodMillis = scope.policy().victims().backoff().toMillis();
        OptionalLong reportedMillis = moment.state()
                .memory()
                .episodes()
                .filter(entry -> entry.rule() == Rule.THRASHING)
                .mapToLong(entry -> entry.origin().uptimeMillis())
                .max();
        return reportedMillis.isPresent()
                && moment.millisSince(reportedMillis.getAsLong()) / periodMillis
                        == (moment.window().previous().uptimeMillis() - reportedMillis.getAsLong()) / periodMillis;
    }

    private static Finding attribute(Scope scope, double refaults, long threshold) {
        Rules.Thrashing rule = scope.policy().thrashing();
        List<Reading> readings = new ArrayList<>(List.of(
                new Reading("headroom", (long) scope.headroomBytes(), scope.bytes(rule.headroomBelow()), Unit.BYTES),
                new Reading("refaults", (long) refaults, threshold, Unit.BYTES_PER_SECOND)));
        List<Resident> tied = scope.residents().stream()
                .filter(resident -> resident.tied() && resident.measured())
                .toList();
        if (!tied.isEmpty() && tied.stream().allMatch(resident -> Double.isNaN(resident.refaultBytesPerSecond()))) {
            return new Finding.Warning(
                    Rule.THRASHING,
                    scope.name() + " may be thrashing, but its kernel cannot tell which pods refault, or why.",
                    List.copyOf(readings),
                    List.of());
        }
        boolean low = scope.headroomBytes()
                < (double) scope.bytes(scope.policy().runningOut().headroomBelow());
        List<Resident> sufferers = tied.stream()
                .filter(resident -> resident.refaultBytesPerSecond() > 0 && (low || resident.isShortOfRequest()))
                .toList();
        double suffered =
                sufferers.stream().mapToDouble(Resident::refaultBytesPerSecond).sum();
        if (suffered < (double) threshold) {
            return new Finding.Quiet(Restraint.Reason.REFAULTS_EXPLAINED);
        }
        Resident worst = Collections.max(sufferers, Comparator.comparingDouble(Resident::refaultBytesPerSecond));
        readings.add(new Reading("refaults that no limit explains", (long) suffered, threshold, Unit.BYTES_PER_SECOND));
        readings.add(new Reading("unattributed", scope.unattributedBytes(), scope.mostUnattributedBytes(), Unit.BYTES));
        long sustainSeconds = rule.sustain().toSeconds();
        long needBytes = Math.max(
                scope.marginBytes(), Math.min(scope.usableBytes() / 10, (long) (suffered * (double) sustainSeconds)));
        String summary = scope.name() + " is thrashing: pods read back " + Units.bytes(suffered) + "/s, "
                + worst.facts().ref().path() + " the most.";
        Predicate<Resident> helps = victim -> sufferers.stream()
                        .filter(sufferer -> isOwedRelief(sufferer, victim))
                        .mapToDouble(Resident::refaultBytesPerSecond)
                        .sum()
                >= (double) threshold;
        return new Finding.Breach(
                Rule.THRASHING,
                summary,
                List.copyOf(readings),
                needBytes,
                (double) sustainSeconds,
                null,
                scope.podsAccountForShortage(),
                helps);
    }

    /** Nobody goes for its own sake, or for a pod of lower priority that already has its request. */
    private static boolean isOwedRelief(Resident sufferer, Resident victim) {
        return !sufferer.facts().uid().equals(victim.facts().uid())
                && (sufferer.isShortOfRequest() || Ranking.priority(sufferer.pod()) >= Ranking.priority(victim.pod()));
    }
}
