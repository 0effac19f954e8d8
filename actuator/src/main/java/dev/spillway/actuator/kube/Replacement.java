package dev.spillway.actuator.kube;

import dev.spillway.model.PodFacts;
import dev.spillway.policy.pods.Facts;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;

/** The pod that a controller makes in place of one that was evicted at {@code evictedAt}. Nothing links the two, so it is any newer pod of the workload. */
record Replacement(PodFacts evicted, Instant evictedAt, long untilMillis) {
    /** True until the scheduler has bound it, or has found no node for it. */
    boolean isAwaited(KubernetesClient client) {
        List<Pod> unbound = find(client, new ListOptionsBuilder().withFieldSelector("spec.nodeName="));
        if (!unbound.isEmpty()) {
            return unbound.stream().noneMatch(Replacement::isUnschedulable);
        }
        // The labels only keep the list short. If the pod had gained one while it ran, the taint ends by its time.
        String labels = evicted.labels().entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .collect(Collectors.joining(","));
        return find(
                        client,
                        new ListOptionsBuilder()
                                .withFieldSelector("spec.nodeName!=")
                                .withLabelSelector(labels))
                .isEmpty();
    }

    /** From the API server's cache, which spares etcd. */
    private List<Pod> find(KubernetesClient client, ListOptionsBuilder options) {
        return client
                .pods()
                .inNamespace(evicted.namespace())
                .list(options.withResourceVersion("0").build())
                .getItems()
                .stream()
                .filter(pod -> !Instant.parse(pod.getMetadata().getCreationTimestamp())
                        .isBefore(evictedAt.truncatedTo(ChronoUnit.SECONDS)))
                .filter(pod -> !pod.getMetadata().getUid().equals(evicted.uid())
                        && Facts.of(pod).ref().workload().equals(evicted.ref().workload()))
                .toList();
    }

    private static boolean isUnschedulable(Pod pod) {
        return pod.getStatus().getConditions().stream()
                .anyMatch(condition ->
                        "PodScheduled".equals(condition.getType()) && "Unschedulable".equals(condition.getReason()));
    }
}
