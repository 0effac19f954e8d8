package dev.spillway.ranker.engine;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Plausibility;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.episode.DecisionHistory;
import dev.spillway.ranker.engine.episode.Decisions;
import dev.spillway.ranker.engine.episode.NodeJudge;
import dev.spillway.ranker.engine.episode.OomKills;
import dev.spillway.ranker.engine.episode.OwnLimits;
import dev.spillway.ranker.engine.katalyst.KatalystState;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.window.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Judges one sample. It takes the policy, what is remembered of the node and the sample, and returns the decisions and what to
 * remember. Live running, recovery and replay all call it.
 *
 * <p>The state depends only on the samples of the last {@link #warmUp} and on the decisions of the last
 * {@link #MEMORY}. Whoever feeds those to {@link #observe} and {@link NodeState#remember} gets the same decisions from
 * then on.
 */
public final class Engine {
    /** Raise this with any change that can alter a decision. */
    public static final int VERSION = 3;

    /** How long a decision can bear on later ones. Only a warning does for longer than {@link #EPISODE_MEMORY}. */
    public static final Duration MEMORY = DecisionHistory.WARNING_SPAN;

    public static final Duration EPISODE_MEMORY = DecisionHistory.EPISODE_SPAN;

    /** The window, and a gap's worth before it, which settles how its oldest tables are thinned. */
    private static final Duration WINDOW_WARM_UP = Duration.ofMillis(Window.SPAN_MILLIS + 20_000);

    /** What one sample led to. {@code restraints} say why no pod, or no further pod, is to go. */
    public record Step(NodeState state, List<Decision> decisions, List<Restraint> restraints) {}

    private Engine() {}

    /** How far back the samples must reach for the state to be complete. */
    public static Duration warmUp(PolicySet policies) {
        return wholeWarmUp(policies).plus(SectionChain.MAX_AGE);
    }

    /** The same for samples whose pod sections are whole. Of any before that, {@link #follow} is enough. */
    public static Duration wholeWarmUp(PolicySet policies) {
        return WINDOW_WARM_UP.plusMillis(policies.all()
                .mapToLong(policy -> KatalystState.historyMillis(policy.katalyst()))
                .max()
                .orElse(0));
    }

    /** True when that decision may still matter to a sample of that time, or says which policy judges it. */
    public static boolean bearsOn(Decision decision, long timeMillis) {
        return timeMillis - decision.origin().timeMillis()
                <= (decision.kind() == Kind.WARN ? MEMORY : EPISODE_MEMORY).toMillis();
    }

    /** Takes in only what later samples' changes build on. */
    public static NodeState follow(NodeState state, Logged<Sample> sample) {
        return state.with(state.chain().with(sample).chain());
    }

    /** Takes a sample into the window, and decides nothing. */
    public static NodeState observe(PolicySet policies, NodeState before, Logged<Sample> sample) {
        SectionChain.Step whole = before.chain().with(sample);
        NodeState state = before.with(whole.chain());
        return refusal(state, whole.sample()).isPresent() ? state : state.with(policies, whole.sample());
    }

    public static Step step(PolicySet policies, NodeState before, Logged<Sample> sample) {
        SectionChain.Step whole = before.chain().with(sample);
        return step(
                policies,
                before.with(whole.chain()),
                whole.sample(),
                whole.broken() ? Restraint.Reason.BROKEN_CHAIN : Restraint.Reason.NO_POD_SECTION);
    }

    private static Step step(
            PolicySet policies, NodeState before, Logged<Sample> sample, Restraint.Reason withoutPods) {
        Optional<Restraint.Reason> refusal = refusal(before, sample);
        if (refusal.isPresent()) {
            return new Step(before, List.of(), List.of(Restraint.ofNode(refusal.get())));
        }
        NodeState state = before.with(policies, sample);
        Origin origin = new Origin(
                sample.partition(),
                sample.offset(),
                sample.timeMillis(),
                sample.value().bootId(),
                sample.value().uptimeMillis(),
                VERSION,
                policies.hash());
        PolicySet.Pool pool = policies.poolOf(state.node().labels());
        Policy policy = pool == null ? policies.base() : pool.policy();
        WindowedSample current = new WindowedSample(
                new Logged<>(
                        sample.partition(),
                        sample.offset(),
                        sample.timeMillis(),
                        policy.withBelievedBindings(sample.value())),
                state.window(),
                state.node(),
                policy,
                origin,
                pool == null ? null : pool.name());
        List<Decision> decisions = new ArrayList<>();
        List<Restraint> restraints = new ArrayList<>();
        NodePods pods = new NodePods(current);
        OomKills.find(pods).ifPresent(decisions::add);
        NodeJudge judge = new NodeJudge(pods, state.history(), decisions::add, restraints::add);
        if (sample.value().pods() == null
                || state.window().latenessMillis()
                        > policy.freshness().lateAfter().toMillis()) {
            restraints.add(
                    Restraint.ofNode(sample.value().pods() == null ? withoutPods : Restraint.Reason.LATE_SAMPLE));
            judge.recordHolds();
        } else {
            judge.run(Detectors.all(state.katalyst()));
            decisions.addAll(OwnLimits.find(pods, state.history()));
        }
        for (Decision decision : decisions) {
            state = state.remember(decision);
        }
        return new Step(state, List.copyOf(decisions), List.copyOf(restraints));
    }

    private static Optional<Restraint.Reason> refusal(NodeState state, Logged<Sample> sample) {
        if (!Plausibility.isPossible(sample.value())) {
            return Optional.of(Restraint.Reason.IMPOSSIBLE_READING);
        }
        return state.window().hasSeen(sample) ? Optional.of(Restraint.Reason.DUPLICATE) : Optional.empty();
    }

    /** The record that puts a policy in force on a partition, from that sample on. */
    public static Decision policyRecord(PolicySet policies, Logged<?> first) {
        Origin origin =
                new Origin(first.partition(), first.offset(), first.timeMillis(), null, 0, VERSION, policies.hash());
        String id = Decisions.id(Kind.POLICY, first.partition(), first.offset(), policies.hash(), VERSION);
        String summary = "Policy " + policies.hash() + " applies to partition " + first.partition() + " from offset "
                + first.offset() + ".";
        return new Decision(
                id,
                Kind.POLICY,
                "",
                null,
                Rule.POLICY,
                summary,
                origin,
                first.timeMillis(),
                false,
                List.of(),
                0,
                0,
                null,
                List.of(),
                List.of(),
                List.of(),
                null,
                policies.text(),
                false,
                List.of(),
                List.of(),
                null,
                null);
    }

    /** True for this engine and every released one before it. Their policies open here, though the decisions may differ. */
    public static boolean isKnownVersion(int version) {
        return version >= 1 && version <= VERSION;
    }
}
