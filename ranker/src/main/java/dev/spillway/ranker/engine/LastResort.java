package dev.spillway.ranker.engine;

import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Rules;
import java.util.List;
import java.util.function.Predicate;

/** Headroom is at the kernel's watermarks, whatever the trend. */
final class LastResort {
    private LastResort() {}

    static Finding check(Scope scope, Edge edge) {
        Rules.LastResort rule = scope.policy().lastResort();
        long thresholdBytes = scope.watermarkHeadroomBytes() + (edge == Edge.ENTER ? 0 : scope.marginBytes() / 2);
        Predicate<Point> atWatermarks = point -> scope.headroomBytes(point) <= (double) thresholdBytes;
        Window window = scope.moment().window();
        if (!rule.enabled() || !atWatermarks.test(window.now())) {
            return new Finding.Quiet(rule.enabled() ? Restraint.Reason.ENOUGH_HEADROOM : Restraint.Reason.DISABLED);
        }
        long lastedMillis = 0;
        for (int i = window.points().size() - 1;
                i >= 0 && atWatermarks.test(window.points().get(i));
                i--) {
            lastedMillis = scope.moment().millisSince(window.points().get(i).uptimeMillis());
        }
        if (edge == Edge.ENTER && lastedMillis < rule.sustain().toMillis() * 9 / 10) {
            return new Finding.Quiet(Restraint.Reason.NOT_SUSTAINED);
        }
        if (!scope.matters()) {
            return new Finding.Quiet(Restraint.Reason.NOBODY_NEEDS_MORE);
        }
        long headroomBytes = (long) scope.headroomBytes();
        List<Reading> readings = List.of(
                new Reading("headroom", headroomBytes, thresholdBytes, Unit.BYTES),
                new Reading("unattributed", scope.unattributedBytes(), scope.mostUnattributedBytes(), Unit.BYTES));
        String summary = scope.name() + " is at the kernel's watermarks, with " + Units.bytes((double) headroomBytes)
                + " of headroom.";
        return new Finding.Breach(
                Rule.LAST_RESORT,
                summary,
                readings,
                scope.watermarkHeadroomBytes() + scope.marginBytes() - headroomBytes,
                0,
                null,
                scope.podsAccountForShortage(),
                resident -> true);
    }
}
