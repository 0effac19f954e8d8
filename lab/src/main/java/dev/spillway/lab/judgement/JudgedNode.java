package dev.spillway.lab.judgement;

import dev.spillway.collector.sampling.FloorHistory;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A modelled node under the default policy. Its pods' long-term growth comes from the collector's own floors. */
final class JudgedNode {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private final ModelNode node;
    private final Map<ModelPod, FloorHistory> floors = new HashMap<>();
    private final NodeStates states = new NodeStates();

    private long offset;

    JudgedNode(ModelNode node) {
        this.node = node;
    }

    /** Judges the node as it is now, that long after the previous sample. */
    List<Decision> after(long millis) {
        node.advance(millis);
        for (ModelPod pod : node.pods()) {
            FloorHistory history = floors.computeIfAbsent(pod, unused -> new FloorHistory());
            history.add(node.uptimeMillis(), pod.heldBytes());
            pod.longTerm(history.growth());
        }
        return states.judge(POLICY, new Logged<>(0, offset++, node.uptimeMillis(), node.sample(true)))
                .decisions();
    }
}
