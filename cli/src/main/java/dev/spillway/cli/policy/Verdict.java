package dev.spillway.cli.policy;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.ScopeId;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a policy must make of one incident: its first decision of a kind, or that there is none.
 *
 * @param victim NAME or NAMESPACE/NAME; null when there must be no such decision
 * @param checksScope false when the verdict leaves out numaNode, whose null means the machine
 * @param node the only node to look at, in a bundle of several
 */
record Verdict(
        Kind kind,
        @Nullable String victim,
        boolean checksScope,
        @Nullable Integer numaNode,
        double fromSeconds,
        double bySeconds,
        @Nullable String node) {
    /** A decision, and the time since its node's first sample. */
    record Timed(Decision decision, double seconds) {}

    record Check(boolean met, String found) {}

    Check check(List<Timed> decisions) {
        Timed first = decisions.stream()
                .filter(each -> each.decision().kind() == kind
                        && (node == null || node.equals(each.decision().node())))
                .findFirst()
                .orElse(null);
        if (first == null) {
            return new Check(victim == null, "no " + kind);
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
                kind + (pod == null ? "" : " " + pod.path()) + " on " + decision.scope() + " at "
                        + seconds(first.seconds()));
    }

    String text() {
        return victim == null
                ? "no " + kind
                : kind + " " + victim + (checksScope ? " on " + new ScopeId(numaNode, false).label() : "")
                        + (fromSeconds > 0 ? " from " + seconds(fromSeconds) : "")
                        + (Double.isFinite(bySeconds) ? " by " + seconds(bySeconds) : "");
    }

    private static String seconds(double seconds) {
        return (Math.round(10 * seconds) / 10.0 + " s").replace(".0 ", " ");
    }
}
