package dev.spillway.actuator.placement;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.NodeFacts;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.RequestArithmetic;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import java.util.List;
import java.util.function.ToLongFunction;

/** What placement and tainting need of a Node object. */
public record NodeView(
        String name,
        NodeFacts facts,
        boolean ready,
        boolean cordoned,
        List<Mark> taints,
        long allocatableMemoryBytes,
        long allocatableMilliCpu,
        long allocatablePods) {
    /** A taint. */
    public record Mark(String key, String value, String effect) {}

    public static NodeView of(Node node) {
        NodeSpec spec = requireNonNullElse(node.getSpec(), new NodeSpec());
        NodeStatus status = requireNonNullElse(node.getStatus(), new NodeStatus());
        ToLongFunction<String> allocatable =
                name -> requireNonNullElse(RequestArithmetic.amount(status.getAllocatable(), name), 0L);
        return new NodeView(
                node.getMetadata().getName(),
                Facts.of(node),
                status.getConditions().stream()
                        .anyMatch(condition ->
                                "Ready".equals(condition.getType()) && "True".equals(condition.getStatus())),
                Boolean.TRUE.equals(spec.getUnschedulable()),
                spec.getTaints().stream()
                        .map(taint ->
                                new Mark(taint.getKey(), requireNonNullElse(taint.getValue(), ""), taint.getEffect()))
                        .toList(),
                allocatable.applyAsLong(RequestArithmetic.MEMORY),
                allocatable.applyAsLong(RequestArithmetic.CPU),
                allocatable.applyAsLong("pods"));
    }
}
