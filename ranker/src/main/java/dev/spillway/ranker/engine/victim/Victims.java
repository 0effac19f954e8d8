package dev.spillway.ranker.engine.victim;

import dev.spillway.fences.Fences;
import dev.spillway.model.Episode;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.Protection;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.VictimChoice;
import dev.spillway.ranker.engine.scope.Outside;
import dev.spillway.ranker.engine.scope.Ranking;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the one pod to go for a breach. There is one order:
 *
 * <ol>
 *   <li>Causes: pods that press on their fence, or with none, pods that have just taken much past their requests.
 *   <li>Where there is no cause, the large borrowers.
 *   <li>Where there is no such borrower, unbound pods on a NUMA node that a bound pod needs.
 * </ol>
 *
 * The policy's ranking keys order each group. Nobody goes in the place of a cause that cannot be evicted or is outside the pods,
 * and nobody goes while an earlier choice is still shutting down. Runners-up stand by in case the first is refused.
 */
final class Victims {
    private final Scope scope;
    private final Policy policy;
    private final Finding.Breach breach;
    private final VictimChoice.InOrder choice;
    private final Episode episode;
    private final List<ScopedPod> causes;
    private final List<ScopedPod> suspects;

    Victims(Scope scope, Finding.Breach breach, VictimChoice.InOrder choice, Episode episode) {
        this.scope = scope;
        this.breach = breach;
        this.choice = choice;
        this.episode = episode;
        policy = scope.policy();
        long leastBytes = scope.room().reserveBytes() / 2;
        List<ScopedPod> takers = large(scope.pods(), ScopedPod::takenBytes);
        boolean anyPresses = takers.stream().anyMatch(ScopedPod::pressesOnFence);
        causes = ranked(takers.stream()
                .filter(pod -> anyPresses ? pod.pressesOnFence() : pod.takenBytes() >= leastBytes)
                .toList());
        List<ScopedPod> borrowers = large(scope.pods(), ScopedPod::borrowedBytes);
        List<ScopedPod> squatters = large(
                scope.pods().stream()
                        .filter(pod ->
                                pod.heldBytes() >= leastBytes && !scope.room().confines(pod.sample()))
                        .toList(),
                ScopedPod::heldBytes);
        if (!causes.isEmpty()) {
            suspects = causes;
        } else {
            suspects = ranked(
                    borrowers.stream().mapToLong(ScopedPod::borrowedBytes).sum() >= leastBytes ? borrowers : squatters);
        }
    }

    /** Those with at least a quarter of what the largest has. Protected pods set that measure too. */
    private static List<ScopedPod> large(List<ScopedPod> pods, ToLongFunction<ScopedPod> bytes) {
        long leastBytes = Math.max(1, pods.stream().mapToLong(bytes).max().orElse(0) / Fences.CAUSE_PART);
        return pods.stream().filter(pod -> bytes.applyAsLong(pod) >= leastBytes).toList();
    }

    private List<ScopedPod> ranked(List<ScopedPod> pods) {
        Function<ScopedPod, Ranking.Entry> entry = pod -> new Ranking.Entry(
                pod.sample(),
                scope.numaNode(),
                pod.pressesOnFence() || pod.takenBytes() >= scope.room().slackBytes() ? pod.takenBytes() : 0,
                pod.borrowedBytes() > 0 ? pod.borrowedBytes() : pod.heldBytes());
        return pods.stream()
                .sorted(Comparator.comparing((ScopedPod pod) -> Ranking.prefersToStay(pod.sample()))
                        .thenComparing(entry, Ranking.of(policy.victims().ranking())))
                .toList();
    }

    Shortage choose() {
        Optional<Outside> outside = Outside.of(scope, causes.isEmpty() ? suspects : causes, episode.hostCause());
        if (outside.isPresent()) {
            return shortage(
                    " " + outside.get().text(), List.of(), false, outside.get().cgroup());
        }
        List<ScopedPod> leaving = scope.pods().stream()
                .filter(pod -> pod.facts().deletionGraceSeconds() != null
                        && !Termination.isOverdue(pod.sample(), scope.current())
                        && (suspects.contains(pod)
                                || (pod.heldBytes() > 0
                                        && episode.victimUids()
                                                .contains(pod.facts().uid()))))
                .toList();
        if (leaving.stream().anyMatch(this::endsInTime)) {
            return shortage("", List.of(), true, null);
        }
        List<ScopedPod> taken = (leaving.isEmpty()
                        ? suspects.stream().filter(pod -> pod.facts().deletionGraceSeconds() == null)
                        : leaving.stream().filter(this::mayHasten))
                .filter(pod -> policy.protections().of(pod.facts()).isEmpty()
                        && choice.objection().apply(pod).isEmpty())
                .limit(Shortage.MAX_CANDIDATES)
                .toList();
        return shortage(taken.isEmpty() ? obstacle() : "", taken, false, null);
    }

    /** A fence keeps the scope safe for as long as a hold lasts. Any other pod has to be gone while there is headroom. */
    private boolean endsInTime(ScopedPod pod) {
        double seconds = pod.hold() != null
                ? (double) policy.remedies().hold().maxDuration().toSeconds()
                : Math.min(scope.secondsLeft(), (double)
                        policy.runningOut().maxGrace().toSeconds());
        return Termination.graceLeftSeconds(pod.sample(), scope.current())
                <= Math.max(seconds, (double) policy.grace().urgent().toSeconds());
    }

    private boolean mayHasten(ScopedPod pod) {
        return policy.grace().mayShorten(pod.facts())
                && !episode.shortenedUids().contains(pod.facts().uid());
    }

    private String obstacle() {
        if (suspects.isEmpty()) {
            return " No pod has borrowed enough to end it.";
        }
        ScopedPod first = suspects.get(0);
        String state = policy.protections()
                .of(first.facts())
                .map(protection -> "is protected (" + protection.text() + ")")
                .orElseGet(() -> whyItStays(first));
        return (causes.isEmpty() ? " The largest borrower is " : " The cause is ") + first.path() + ", which " + state
                + ": it " + why(first) + ".";
    }

    private String whyItStays(ScopedPod pod) {
        PassReason objection = choice.objection().apply(pod).orElse(null);
        if (pod.facts().deletionGraceSeconds() != null) {
            return "is terminating but will not be gone in time";
        } else if (objection == null) {
            return "must wait for a pod that is still terminating";
        } else if (objection == PassReason.HELPS_NOBODY) {
            return "would help no suffering pod by going";
        }
        return pod.pressesOnFence() ? "has only just reached its fence" : "is not stuck at a fence";
    }

    private String why(ScopedPod pod) {
        if (pod.pressesOnFence()) {
            return pod.sizes() + ", and wants more than there is to lend";
        }
        if (causes.contains(pod)) {
            return pod.sizes() + ", and has just taken " + Units.bytes((double) pod.takenBytes());
        }
        return pod.borrowedBytes() > 0
                ? pod.sizes()
                : "has " + Units.bytes((double) pod.heldBytes()) + " here without being bound here";
    }

    private Shortage shortage(String note, List<ScopedPod> taken, boolean covered, @Nullable String hostCause) {
        ScopedPod first =
                Stream.concat(taken.stream(), suspects.stream()).findFirst().orElse(null);
        List<Reading> readings = new ArrayList<>(breach.readings());
        readings.add(Outside.reading(scope));
        boolean hastens = !taken.isEmpty() && taken.get(0).facts().deletionGraceSeconds() != null;
        return new Shortage(
                first == null ? scope.id() : scope.room().idFor(first.sample()),
                breach.rule(),
                breach.summary() + note,
                List.copyOf(readings),
                covered,
                !taken.isEmpty()
                        && taken.get(0).hold() == null
                        && (hastens || scope.room().isCritical()),
                taken.isEmpty() ? 0 : Math.max(1, taken.get(0).heldBytes()),
                1,
                breach.graceCapSeconds(),
                policy.victims().backoff().toMillis(),
                taken.stream()
                        .map(pod -> pod.asCandidate(causes.contains(pod), hastens, why(pod)))
                        .toList(),
                () -> scope.pods().stream()
                        .filter(pod -> !taken.contains(pod))
                        .map(pod -> passOver(pod, hostCause != null))
                        .toList(),
                hostCause != null
                        ? List.of()
                        : causes.stream()
                                .limit(Shortage.MAX_CANDIDATES)
                                .map(pod -> pod.facts().uid())
                                .toList(),
                hostCause);
    }

    private PassedOver passOver(ScopedPod pod, boolean byHost) {
        PodRef ref = pod.facts().ref();
        Optional<Protection> protection = policy.protections().of(pod.facts());
        if (!pod.measured()) {
            return new PassedOver(ref, PassReason.UNKNOWN_READINGS, "its cgroup could not be read");
        } else if (protection.isPresent()) {
            return new PassedOver(
                    ref,
                    PassReason.PROTECTED,
                    protection.get().text() + (causes.contains(pod) ? "; it is the cause" : ""));
        } else if (pod.facts().deletionGraceSeconds() != null) {
            return new PassedOver(
                    ref,
                    Termination.isOverdue(pod.sample(), scope.current()) ? PassReason.OVERDUE : PassReason.TERMINATING,
                    "");
        } else if (suspects.contains(pod)) {
            return new PassedOver(
                    ref,
                    byHost
                            ? PassReason.NOT_THE_CAUSE
                            : choice.objection().apply(pod).orElse(PassReason.RANKED_LOWER),
                    pod.sizes()
                            + (causes.contains(pod) && !pod.pressesOnFence()
                                    ? "; it took the memory, but is not stuck at a fence"
                                    : ""));
        } else if (pod.heldBytes() == 0) {
            return new PassedOver(ref, PassReason.TOO_SMALL, "has no memory there");
        } else if (pod.borrowedBytes() == 0) {
            return new PassedOver(ref, PassReason.WITHIN_OWED, pod.sizes());
        }
        return causes.isEmpty()
                ? new PassedOver(ref, PassReason.TOO_SMALL, pod.sizes())
                : new PassedOver(
                        ref,
                        PassReason.NOT_THE_CAUSE,
                        pod.sizes()
                                + (pod.takenBytes() == 0
                                        ? ", and has not grown lately"
                                        : pod.pressesOnFence() ? ", and has taken far less than the cause" : ""));
    }
}
