package dev.spillway.fences;

import dev.spillway.model.HoldEnd;
import dev.spillway.model.PodFacts;
import dev.spillway.model.RemedyKind;
import dev.spillway.policy.Policy;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What operators allow on a node, besides the policy's protections.
 *
 * @param released the pods that an operator has released, by UID
 */
public record Permit(Map<String, String> nodeLabels, boolean paused, Predicate<String> released) {
    public static final Permit FULL = new Permit(Map.of(), false, uid -> false);

    /** Why nothing may be written for that pod, if so. */
    Optional<HoldEnd> objectionTo(PodFacts pod, Policy policy) {
        if (policy.objectionTo(RemedyKind.HOLD, pod).isPresent()
                || !policy.enforcement().covers(pod.namespace(), nodeLabels)) {
            return Optional.of(HoldEnd.NOT_ALLOWED);
        }
        return released.test(pod.uid()) ? Optional.of(HoldEnd.BY_OPERATOR) : Optional.empty();
    }
}
