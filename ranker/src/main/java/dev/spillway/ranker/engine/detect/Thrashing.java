package dev.spillway.ranker.engine.detect;

import dev.spillway.fences.Fence;
import dev.spillway.model.PassReason;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Rules;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import dev.spillway.ranker.engine.window.NumaTable;
import dev.spillway.ranker.engine.window.Timestamped;
import dev.spillway.ranker.engine.window.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Pods that are within what they are owed suffer on a full scope: they read back what the kernel dropped, or wait for memory.
 * On a slow disk few refaults mean a long wait, so either is enough. A pod at its own limit or fence does not count.
 */
public final class Thrashing implements Detector {
    /** An episode stays open until the suffering is under this part of its threshold, so that it does not flap. */
    private static final int LEAVE_PART = 2;

    @Override
    public Rule rule() {
        return Rule.THRASHING;
    }

    @Override
    public Finding check(Scope scope, Threshold crossing) {
        Rules.Thrashing rule = scope.policy().thrashing();
        Window window = scope.current().window();
        if (!rule.enabled() || scope.room().headroomBytes() >= scope.bytes(rule.headroomBelow())) {
            return new Finding.Quiet(rule.enabled() ? Restraint.Reason.ENOUGH_HEADROOM : Restraint.Reason.DISABLED);
        }
        List<NumaTable> span = scope.isFull(window.now())
                ? Timestamped.chain(window.numaTables(), rule.sustain().toMillis())
                : List.of();
        if (span.isEmpty() || !span.stream().allMatch(scope::isFull)) {
            return new Finding.Quiet(Restraint.Reason.NOT_FULL);
        }
        double refaults = Timestamped.slowestRise(span, scope::refaultBytes);
        // After memory is freed, pods read their working sets back. That is recovery.
        boolean recovering = (double) scope.room().headroomBytes() - scope.headroomBytes(span.get(span.size() - 1))
                > (double) scope.room().reserveBytes() / 2;
        if (recovering || (refaults == 0 && scope.room().bytes() > 0)) {
            return new Finding.Quiet(
                    Double.isNaN(scope.refaultBytes(window.now()))
                            ? Restraint.Reason.UNSUPPORTED
                            : Restraint.Reason.FEW_REFAULTS);
        }
        return attribute(scope, refaults, crossing == Threshold.ENTER ? 1 : LEAVE_PART);
    }

    private static Finding attribute(Scope scope, double refaults, int part) {
        Rules.Thrashing rule = scope.policy().thrashing();
        long threshold = Math.max(1, scope.bytes(rule.refaultsPerSecond()) / part);
        // Most full nodes refault a little all day. That is told without measuring every pod.
        if (refaults < (double) threshold && !scope.anyPodStalls(rule.stall().fraction() / part)) {
            return new Finding.Quiet(Restraint.Reason.FEW_REFAULTS);
        }
        List<Reading> readings = new ArrayList<>(scope.readings());
        readings.add(new Reading("refaults", (long) refaults, threshold, Unit.BYTES_PER_SECOND));
        List<ScopedPod> tied = scope.pods().stream()
                .filter(pod -> pod.measured() && scope.room().ties(pod.sample()))
                .toList();
        if (refaults >= (double) threshold
                && !tied.isEmpty()
                && tied.stream().allMatch(pod -> Double.isNaN(pod.refaultBytesPerSecond()))) {
            return new Finding.Warning(
                    Rule.THRASHING,
                    scope.name() + " may be thrashing, but its kernel cannot tell which pods refault, or why.",
                    List.copyOf(readings),
                    List.of());
        }
        List<ScopedPod> owed =
                tied.stream().filter(pod -> Fence.isWithinOwed(pod.sample())).toList();
        List<ScopedPod> refaulting =
                owed.stream().filter(pod -> pod.refaultBytesPerSecond() > 0).toList();
        double suffered = Math.min(
                refaults,
                refaulting.stream()
                        .mapToDouble(ScopedPod::refaultBytesPerSecond)
                        .sum());
        // A pod that merely allocates among cold cache stalls too, so a stall counts only with refaults, or with no
        // room.
        List<ScopedPod> stalling = (scope.room().bytes() > 0 ? refaulting : owed)
                .stream()
                        .filter(pod -> pod.stallShare() >= rule.stall().fraction() / part)
                        .toList();
        if (suffered < (double) threshold && stalling.isEmpty()) {
            return new Finding.Quiet(
                    refaults < (double) threshold
                            ? Restraint.Reason.FEW_REFAULTS
                            : Restraint.Reason.REFAULTS_EXPLAINED);
        }
        readings.add(new Reading("refaults within requests", (long) suffered, threshold, Unit.BYTES_PER_SECOND));
        List<ScopedPod> sufferers = suffered >= (double) threshold ? refaulting : stalling;
        return new Finding.Breach(
                Rule.THRASHING,
                scope.name() + " is thrashing: "
                        + (suffered >= (double) threshold ? refaultWords(sufferers, suffered) : stallWords(sufferers)),
                List.copyOf(readings),
                null,
                new VictimChoice.InOrder(
                        pod -> helps(pod, sufferers, scope) ? Optional.empty() : Optional.of(PassReason.HELPS_NOBODY)));
    }

    /** Nobody goes for its own sake, and a pod within its request only for one that cannot spill over. */
    private static boolean helps(ScopedPod victim, List<ScopedPod> sufferers, Scope scope) {
        return sufferers.stream()
                .anyMatch(pod -> !pod.equals(victim)
                        && (victim.borrowedBytes() > 0 || scope.room().confines(pod.sample())));
    }

    private static String refaultWords(List<ScopedPod> sufferers, double bytesPerSecond) {
        return "pods within their requests read back " + Units.bytes(bytesPerSecond) + "/s, "
                + Collections.max(sufferers, Comparator.comparingDouble(ScopedPod::refaultBytesPerSecond))
                        .path() + " the most.";
    }

    private static String stallWords(List<ScopedPod> sufferers) {
        ScopedPod worst = Collections.max(sufferers, Comparator.comparingDouble(ScopedPod::stallShare));
        return worst.path() + " is within its request, and waits for memory " + Math.round(100 * worst.stallShare())
                + "% of the time.";
    }
}
