package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Result;
import dev.spillway.policy.pods.RequestArithmetic;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What decides whether one container of a pod, as it is now, can be resized.
 *
 * @param path where its pod's JSON holds it
 * @param limitText its memory limit as the spec spells it
 * @param limitBytes the same as a number. During a resize, the kubelet may not have granted it yet.
 * @param restartsOnResize true when its resizePolicy restarts it for a change of memory
 * @param pending the kubelet's answer to an earlier resize of its pod that it has not granted
 */
public record LiveContainer(
        String path,
        String limitText,
        long limitBytes,
        boolean restartsOnResize,
        @Nullable Refusal pending) {

    /** By name, the containers that have a memory limit. */
    static Map<String, LiveContainer> allOf(Pod pod) {
        Map<String, LiveContainer> containers = new HashMap<>();
        add(containers, pod, "containers", pod.getSpec().getContainers());
        add(containers, pod, "initContainers", pod.getSpec().getInitContainers());
        return Map.copyOf(containers);
    }

    private static void add(Map<String, LiveContainer> containers, Pod pod, String field, List<Container> listed) {
        for (int i = 0; i < listed.size(); i++) {
            Container container = listed.get(i);
            Map<String, Quantity> limits = container.getResources() == null
                    ? Map.of()
                    : container.getResources().getLimits();
            Long limitBytes = RequestArithmetic.amount(limits, RequestArithmetic.MEMORY);
            if (limitBytes != null) {
                containers.put(
                        requireNonNullElse(container.getName(), ""),
                        new LiveContainer(
                                "/spec/" + field + "/" + i,
                                String.valueOf(limits.get(RequestArithmetic.MEMORY)),
                                limitBytes,
                                container.getResizePolicy().stream()
                                        .anyMatch(policy -> RequestArithmetic.MEMORY.equals(policy.getResourceName())
                                                && "RestartContainer".equals(policy.getRestartPolicy())),
                                pendingOf(pod)));
            }
        }
    }

    private static @Nullable Refusal pendingOf(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getConditions().stream())
                .filter(condition ->
                        "PodResizePending".equals(condition.getType()) && "True".equals(condition.getStatus()))
                .map(condition -> new Refusal(
                        "Infeasible".equals(condition.getReason()) ? Result.RESIZE_INFEASIBLE : Result.RESIZE_DEFERRED,
                        "the kubelet has not granted an earlier resize: " + condition.getMessage(),
                        true))
                .findFirst()
                .orElse(null);
    }
}
