package dev.spillway.ranker.engine.scope;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.Origin;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.Policy;
import dev.spillway.ranker.engine.window.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sample, with the window that already holds it and the policy that judges it. */
public record WindowedSample(
        Logged<Sample> logged,
        Window window,
        NodeFacts node,
        Policy policy,
        Origin origin,
        @Nullable String pool) {

    /** True when the policy wants that remedy, and the node can apply it. */
    public boolean offers(RemedyKind kind) {
        return policy.remedies().enables(kind) && support(kind).allows();
    }

    public Support support(RemedyKind kind) {
        RemedySupport support = sample().remedies();
        return support == null ? Support.SWITCHED_OFF : support.of(kind);
    }

    /** False where no fence will ever stop that pod. True also in a dry run or a pause, where one would. */
    public boolean couldFence(PodFacts pod) {
        Support support = support(RemedyKind.HOLD);
        return (support.allows() || support == Support.PAUSED || support == Support.NO_ORDERS)
                && policy.objectionTo(RemedyKind.HOLD, pod).isEmpty();
    }

    public Sample sample() {
        return logged.value();
    }

    public List<PodSample> pods() {
        return requireNonNullElse(sample().pods(), List.of());
    }

    public long millisSince(long uptimeMillis) {
        return sample().uptimeMillis() - uptimeMillis;
    }
}
