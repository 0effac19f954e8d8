package dev.spillway.ranker.engine.detect;

import static dev.spillway.model.Units.MIB;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Room;
import dev.spillway.model.PassReason;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.Rules;
import dev.spillway.ranker.engine.scope.Outside;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Pods grow within their requests, which no fence may stop, and what is left of those requests will use up the headroom, less
 * the reserve, within a grace period. This is the engine's only forecast. It also reports growth outside the pods that has
 * reached the reserve.
 */
public final class RunningOut implements Detector {
    /** About how long a decision takes to become a signal to the pod, and its memory to be freed. */
    private static final long REACTION_SECONDS = 5;

    /** An episode stays open until headroom would last this many times as long, so that it does not flap. */
    private static final double LEAVE_STRETCH = 2;

    @Override
    public Rule rule() {
        return Rule.RUNNING_OUT;
    }

    @Override
    public Finding check(Scope scope, Threshold crossing) {
        Rules.RunningOut rule = scope.policy().runningOut();
        Room room = scope.room();
        if (!rule.enabled() || !scope.confinesAnyPod()) {
            return new Finding.Quiet(rule.enabled() ? Restraint.Reason.NOBODY_NEEDS_MORE : Restraint.Reason.DISABLED);
        }
        double spareBytes = (double) (room.headroomBytes() + room.claims().swapBytes() - room.reserveBytes());
        double stretch = crossing == Threshold.ENTER ? 1 : LEAVE_STRETCH;
        double fall = scope.fallBytesPerSecond();
        if (fall * stretch * (double) rule.maxGrace().toSeconds() < spareBytes) {
            return new Finding.Quiet(Restraint.Reason.ENOUGH_HEADROOM);
        }
        double seconds = stretch * (double) graceSeconds(scope);
        double owedBytes = Math.min(fall * seconds, owedBytes(scope, seconds));
        if (owedBytes > spareBytes && owedBytes >= (double) (room.isCritical() ? MIB : room.slackBytes())) {
            return forecast(scope, fall, owedBytes, seconds);
        }
        boolean wasInReserve = scope.headroomBytes(scope.current().window().previous()) < (double) room.reserveBytes();
        if (spareBytes < 0
                && wasInReserve
                && Outside.of(scope, scope.pods(), null).isPresent()) {
            return new Finding.Breach(
                    Rule.RUNNING_OUT,
                    scope.name() + " is into its reserve, with " + Units.bytes((double) room.headroomBytes())
                            + " of headroom.",
                    scope.readings(),
                    null,
                    new VictimChoice.InOrder(pod -> Optional.of(PassReason.NOT_THE_CAUSE)));
        }
        return new Finding.Quiet(Restraint.Reason.GROWTH_BOUNDED);
    }

    private static Finding forecast(Scope scope, double fall, double owedBytes, double seconds) {
        List<Reading> readings = List.of(
                new Reading("headroom", scope.room().headroomBytes(), null, Unit.BYTES),
                new Reading("reserve", scope.room().reserveBytes(), null, Unit.BYTES),
                new Reading("fall", (long) fall, null, Unit.BYTES_PER_SECOND),
                new Reading("time left", Math.round(scope.secondsLeft()), null, Unit.SECONDS),
                new Reading("owed within a grace period", (long) owedBytes, null, Unit.BYTES));
        String summary = scope.name() + " is running out: pods that grow within their requests will take "
                + Units.bytes(owedBytes) + " in " + Units.seconds(seconds) + ", and it has "
                + Units.bytes((double) scope.room().headroomBytes()) + " of headroom.";
        return new Finding.Breach(
                Rule.RUNNING_OUT,
                summary,
                readings,
                graceCapSeconds(scope),
                new VictimChoice.InOrder(pod -> Optional.empty()));
    }

    /** What the scope's confined pods will add in that time, up to their requests. */
    public static double owedBytes(Scope scope, double seconds) {
        return scope.pods().stream()
                .filter(pod -> scope.room().confines(pod.sample()))
                .mapToDouble(pod -> Math.min(pod.growthBytesPerSecond() * seconds, (double)
                        Math.max(0, Fence.owedBytes(pod.sample()) - pod.sample().footprintBytes())))
                .sum();
    }

    /** That of the largest borrower that could go, within the policy's bounds. */
    private static long graceSeconds(Scope scope) {
        Policy policy = scope.policy();
        long seconds = scope.pods().stream()
                .filter(pod -> pod.borrowedBytes() > 0
                        && policy.protections().of(pod.facts()).isEmpty())
                .max(Comparator.comparingLong(ScopedPod::borrowedBytes))
                .map(pod -> policy.grace().secondsFor(pod.facts(), false))
                .orElse(0L);
        return Math.min(
                policy.runningOut().maxGrace().toSeconds(),
                Math.max(policy.runningOut().minGrace().toSeconds(), seconds));
    }

    /** The kubelet keeps to a termination that it has begun, so the grace period has to end while there is headroom. */
    static @Nullable Long graceCapSeconds(Scope scope) {
        double secondsLeft = scope.secondsLeft();
        return Double.isFinite(secondsLeft)
                ? Math.max(scope.policy().grace().urgent().toSeconds(), (long) secondsLeft - REACTION_SECONDS)
                : null;
    }

    /** Every rule rests on headroom. Where the kernel does not give it, this one says so for all. */
    public static Restraint withoutHeadroom() {
        return Restraint.of(ScopeId.MACHINE, Rule.RUNNING_OUT, Restraint.Reason.UNSUPPORTED);
    }
}
