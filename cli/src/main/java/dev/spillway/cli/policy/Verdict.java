package dev.spillway.cli.policy;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.ScopeId;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a policy must make of one incident: its first decision of a kind, or that there is none.
 *
 * @param kind null for the first hold, move or eviction
 * @param victim NAME or NAMESPACE/NAME; null when there must be no such decision
 * @param checksScope false when the verdict leaves out numaNode, whose null means the machine
 * @param node the only node to look at, in a bundle of several
 * @param names a cause that cannot go, which a hold or a report of no useful victim must mention
 */
record Verdict(
        @Nullable Kind kind,
        @Nullable String victim,
        boolean checksScope,
        @Nullable Integer numaNode,
        double fromSeconds,
        double bySeconds,
        @Nullable String node,
        @Nullable String names) {
    /** A decision, and the time since its node's first sample. */
    record Timed(Decision decision, double seconds) {}

    record Check(boolean met, String found) {}

    private static final Set<Kind> STEPS = Set.of(Kind.HOLD, Kind.MOVE, Kind.EVICT);

    private String kindText() {
        return kind != null ? kind.name() : names != null ? "EVICT" : "HOLD, MOVE or EVICT";
    }

    private boolean counts(Decision decision) {
        return (kind != null || names != null)
                ? decision.kind() == requireNonNullElse(kind, Kind.EVICT)
                : STEPS.contains(decision.kind());
    }

    Check check(List<Timed> decisions) {
        if (names != null
                && decisions.stream()
                        .map(Timed::decision)
                        .noneMatch(
                                decision -> (decision.kind() == Kind.HOLD || decision.kind() == Kind.NO_USEFUL_VICTIM)
                                        && decision.summary().contains(names))) {
            return new Check(false, "nothing names " + names);
        }
        Timed first = decisions.stream()
                .filter(each -> counts(each.decision())
                        && (node == null || node.equals(each.decision().node())))
                .findFirst()
                .orElse(null);
        if (first == null) {
            return new Check(victim == null, "no " + kindText());
        }
        Decision decision = first.decision();
        PodRef pod = Stream.of(
                        decision.candidates().stream().map(candidate -> candidate.pod()),
                        decision.causes().stream().map(cause -> cause.pod()),
                        decision.oomKilled().stream())
                .flatMap(pods -> pods)
                .findFirst()
                .orElse(null);
        boolean met = pod != null
                && (pod.name().equals(victim) || pod.path().equals(victim))
                && (!checksScope || Objects.equals(numaNode, decision.numaNode()))
                && first.seconds() >= fromSeconds
                && first.seconds() <= bySeconds;
        return new Check(
                met,
                decision.kind() + (pod == null ? "" : " " + pod.path()) + " on " + decision.scope() + " at "
                        + seconds(first.seconds()));
    }

    String text() {
        return victim == null
                ? "no " + kindText() + (names == null ? "" : ", and " + names + " named")
                : kindText() + " " + victim + (checksScope ? " on " + new ScopeId(numaNode, false).label() : "")
                        + (fromSeconds > 0 ? " from " + seconds(fromSeconds) : "")
                        + (Double.isFinite(bySeconds) ? " by " + seconds(bySeconds) : "");
    }

    private static String seconds(double seconds) {
        return (Math.round(10 * seconds) / 10.0 + " s").replace(".0 ", " ");
    }
}
