package dev.spillway.policy.upgrade;

import dev.spillway.policy.yaml.YamlTrees;
import java.util.List;
import java.util.function.UnaryOperator;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reaches the pools of a policy that has not been checked yet. What has the wrong shape is left for the check to report. */
final class Pools {
    private Pools() {}

    /** A copy of the file with one change made to each pool, and another to the policy in it. */
    static MappingNode change(
            MappingNode file, UnaryOperator<MappingNode> ofPool, UnaryOperator<MappingNode> ofPolicy) {
        if (!(YamlTrees.at(file, "pools").orElse(null) instanceof SequenceNode pools)) {
            return file;
        }
        List<Node> changed = pools.getValue().stream()
                .map(item -> item instanceof MappingNode pool ? withPolicy(ofPool.apply(pool), ofPolicy) : item)
                .toList();
        return YamlTrees.with(file, "pools", YamlTrees.list(changed));
    }

    private static Node withPolicy(MappingNode pool, UnaryOperator<MappingNode> change) {
        return YamlTrees.at(pool, "policy").orElse(null) instanceof MappingNode policy
                ? YamlTrees.with(pool, "policy", change.apply(policy))
                : pool;
    }
}
