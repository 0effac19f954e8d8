package dev.spillway.actuator.placement;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.BadInputException;
import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.Selector;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.RequestArithmetic;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pod asks of a node.
 *
 * @param affinity required node affinity: one of these terms must match, unless there are none
 * @param exclusiveCpus the whole CPUs that the static CPU manager would give it
 */
public record Demand(
        PodFacts facts,
        Map<String, String> nodeSelector,
        List<Term> affinity,
        List<Tolerance> tolerations,
        long exclusiveCpus,
        boolean numaBound) {
    record Term(Selector labels, Selector fields) {
        boolean matches(NodeView node) {
            boolean empty = labels.matchExpressions().isEmpty()
                    && fields.matchExpressions().isEmpty();
            return !empty
                    && labels.matches(node.facts().labels())
                    && fields.matches(Map.of("metadata.name", node.name()));
        }
    }

    /** A toleration. An empty key or effect stands for any, and a null value for the operator Exists. */
    record Tolerance(String key, @Nullable String value, String effect) {
        boolean tolerates(NodeView.Mark taint) {
            return (key.isEmpty() || key.equals(taint.key()))
                    && (effect.isEmpty() || effect.equals(taint.effect()))
                    && (value == null || value.equals(taint.value()));
        }
    }

    public static Demand of(Pod pod) {
        PodFacts facts = Facts.of(pod);
        PodSpec spec = pod.getSpec();
        List<Term> affinity = Optional.ofNullable(spec.getAffinity())
                .map(Affinity::getNodeAffinity)
                .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
                .map(NodeSelector::getNodeSelectorTerms)
                .orElse(List.of())
                .stream()
                .map(term -> new Term(selector(term.getMatchExpressions()), selector(term.getMatchFields())))
                .toList();
        List<Tolerance> tolerations = spec.getTolerations().stream()
                .map(toleration -> new Tolerance(
                        requireNonNullElse(toleration.getKey(), ""),
                        "Exists".equals(toleration.getOperator())
                                ? null
                                : requireNonNullElse(toleration.getValue(), ""),
                        requireNonNullElse(toleration.getEffect(), "")))
                .toList();
        long exclusiveCpus = facts.qosClass() != QosClass.GUARANTEED
                ? 0
                : spec.getContainers().stream()
                                .mapToLong(container -> container.getResources() == null
                                        ? 0
                                        : requireNonNullElse(
                                                RequestArithmetic.amount(
                                                        container.getResources().getRequests(), RequestArithmetic.CPU),
                                                0L))
                                .filter(milliCpu -> milliCpu % 1000 == 0)
                                .sum()
                        / 1000;
        boolean bound = facts.annotations().containsKey(Annotations.NUMA_NODES)
                || "true".equals(facts.annotations().get(Annotations.NUMA_BINDING));
        return new Demand(facts, Map.copyOf(spec.getNodeSelector()), affinity, tolerations, exclusiveCpus, bound);
    }

    private static Selector selector(List<NodeSelectorRequirement> terms) {
        return new Selector(
                Map.of(),
                terms.stream()
                        .map(term -> new Selector.Requirement(
                                term.getKey(),
                                Arrays.stream(Selector.Operator.values())
                                        .filter(operator -> operator.spelling().equals(term.getOperator()))
                                        .findFirst()
                                        .orElseThrow(() -> new BadInputException(
                                                "node affinity has the unknown operator " + term.getOperator())),
                                term.getValues()))
                        .toList());
    }

    public boolean tolerates(NodeView.Mark taint) {
        return tolerations.stream().anyMatch(toleration -> toleration.tolerates(taint));
    }

    /** For a binding that only the cgroup shows, such as the Memory Manager's. */
    public Demand boundToNuma() {
        return new Demand(facts, nodeSelector, affinity, tolerations, exclusiveCpus, true);
    }
}
