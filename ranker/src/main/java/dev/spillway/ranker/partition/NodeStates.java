package dev.spillway.ranker.partition;

import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The engine's state for each node of one partition. The ranker, its recovery, replay and the demo all judge through it. */
public final class NodeStates {
    private static final int MAX_NODES = 20_000;
    private static final int SWEEP_EVERY_SAMPLES = 10_000;

    private final Map<String, NodeState> nodes = new HashMap<>();
    private int samplesSinceSweep;
    private volatile int size;

    /** Takes in only what later samples build on. */
    void follow(Logged<Sample> sample) {
        if (sample.value().changes() != null) {
            store(sample, Engine.follow(stateOf(sample.value().node()), sample));
        }
    }

    /** Takes a sample in, and decides nothing. */
    public void observe(PolicySet policy, Logged<Sample> sample) {
        store(sample, Engine.observe(policy, stateOf(sample.value().node()), sample));
    }

    /** Takes in earlier decisions, in any order. */
    public void remember(List<Decision> decisions) {
        decisions.stream()
                .sorted(Comparator.comparingLong(decision -> decision.origin().offset()))
                .forEach(decision ->
                        nodes.put(decision.node(), stateOf(decision.node()).remember(decision)));
    }

    public Engine.Step judge(PolicySet policy, Logged<Sample> sample) {
        Engine.Step step = Engine.step(policy, stateOf(sample.value().node()), sample);
        store(sample, step.state());
        return step;
    }

    private NodeState stateOf(String node) {
        return nodes.getOrDefault(node, NodeState.EMPTY);
    }

    /** A node past the limit keeps no state, so it never has a trend and is never acted on. */
    private void store(Logged<Sample> sample, NodeState state) {
        if (nodes.size() < MAX_NODES || nodes.containsKey(sample.value().node())) {
            nodes.put(sample.value().node(), state);
        }
        if (++samplesSinceSweep == SWEEP_EVERY_SAMPLES) {
            samplesSinceSweep = 0;
            nodes.values().removeIf(node -> node.isSpent(sample.timeMillis()));
        }
        size = nodes.size();
    }

    /** Any thread may ask. */
    int size() {
        return size;
    }
}
