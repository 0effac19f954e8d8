package dev.spillway.ranker.engine.scope;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.Origin;
import dev.spillway.model.PodSample;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.Amount;
import dev.spillway.policy.Policy;
import dev.spillway.ranker.engine.window.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sample, with the window that already holds it and the policy that judges it.
 *
 * @param early true for the look that a hold takes, on less evidence than an eviction needs
 */
public record WindowedSample(
        Logged<Sample> logged,
        Window window,
        NodeFacts node,
        Policy policy,
        Origin origin,
        @Nullable String pool,
        boolean early) {
    public WindowedSample(Logged<Sample> logged, Window window, NodeFacts node, Policy policy, Origin origin) {
        this(logged, window, node, policy, origin, null, false);
    }

    public WindowedSample asEarly() {
        return new WindowedSample(logged, window, node, policy, origin, pool, true);
    }

    /** For how long a fall or a pod's growth must have lasted. */
    public long trendMillis() {
        return (early ? policy.remedies().hold().trend() : policy.runningOut().trend()).toMillis();
    }

    /** A forecast is made only under this headroom. */
    public Amount lowHeadroom() {
        return early
                ? policy.remedies().hold().headroomBelow()
                : policy.runningOut().headroomBelow();
    }

    /** True when the policy wants that remedy, and the node can apply it. */
    public boolean offers(RemedyKind kind) {
        RemedySupport support = sample().remedies();
        return policy.remedies().enables(kind)
                && support != null
                && support.of(kind).allows();
    }

    /** True when no fence can show in the samples, though it would have on a live node. */
    public boolean isRecording() {
        return sample().remedies() != null && sample().remedies().hold() == Support.ASSUMED;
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
