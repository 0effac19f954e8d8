package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.episode.DecisionHistory;
import dev.spillway.ranker.engine.katalyst.KatalystState;
import dev.spillway.ranker.engine.window.Window;

/** All that the engine keeps of one node. Immutable. */
public final class NodeState {
    public static final NodeState EMPTY = new NodeState(
            Window.EMPTY, DecisionHistory.EMPTY, KatalystState.EMPTY, NodeFacts.NONE, "", SectionChain.NONE);

    private final Window window;
    private final DecisionHistory history;
    private final KatalystState katalyst;
    private final NodeFacts node;
    private final String policyHash;
    private final SectionChain chain;

    private NodeState(
            Window window,
            DecisionHistory history,
            KatalystState katalyst,
            NodeFacts node,
            String policyHash,
            SectionChain chain) {
        this.chain = chain;
        this.window = window;
        this.history = history;
        this.katalyst = katalyst;
        this.node = node;
        this.policyHash = policyHash;
    }

    /** Takes in one of this node's decisions. They must come in the order of their samples. */
    public NodeState remember(Decision decision) {
        return new NodeState(window, history.with(decision), katalyst, node, policyHash, chain);
    }

    NodeState with(PolicySet policies, Logged<Sample> logged) {
        Sample sample = logged.value();
        Window next = window.with(logged);
        NodeFacts facts = requireNonNullElse(sample.nodeFacts(), node);
        boolean unbroken = next.numaTables().size() > 1 && policies.hash().equals(policyHash);
        KatalystState counters = (unbroken ? katalyst : KatalystState.EMPTY)
                .with(policies.forNode(facts.labels()).katalyst(), sample);
        return new NodeState(next, history.asOf(logged), counters, facts, policies.hash(), chain);
    }

    /** True when nothing in it can bear on a sample appended at that time or later. */
    public boolean isSpent(long timeMillis) {
        return chain.isSpent(timeMillis)
                && (window.numaTables().isEmpty()
                        || timeMillis - window.now().timeMillis() > DecisionHistory.EPISODE_SPAN.toMillis())
                && history.isSpent(timeMillis);
    }

    SectionChain chain() {
        return chain;
    }

    NodeState with(SectionChain next) {
        return next.equals(chain) ? this : new NodeState(window, history, katalyst, node, policyHash, next);
    }

    Window window() {
        return window;
    }

    DecisionHistory history() {
        return history;
    }

    KatalystState katalyst() {
        return katalyst;
    }

    NodeFacts node() {
        return node;
    }
}
