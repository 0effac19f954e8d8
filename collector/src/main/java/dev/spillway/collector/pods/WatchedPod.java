package dev.spillway.collector.pods;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.PodFacts;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.RequestArithmetic;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The little that the collector keeps of a pod.
 *
 * @param cgroupUid the UID in its cgroup's name, which for a static pod is not the mirror's own
 */
public record WatchedPod(
        PodFacts facts,
        String cgroupUid,
        List<String> containerIds,
        boolean running,
        boolean finished,
        List<ContainerUsage> containers,
        Map<String, String> containerNamesById) {
    /** A pod known only from its cgroup. Its UID stands in for its name. */
    public static WatchedPod unnamed(String uid) {
        return of(new PodBuilder()
                .withNewMetadata()
                .withUid(uid)
                .withName(uid)
                .withNamespace("")
                .endMetadata()
                .withNewSpec()
                .endSpec()
                .build());
    }

    public static WatchedPod of(Pod pod) {
        PodFacts facts = Facts.of(pod);
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Map<String, String> namesById = new LinkedHashMap<>();
        Stream.concat(status.getContainerStatuses().stream(), status.getInitContainerStatuses().stream())
                .forEach(container -> {
                    String id = requireNonNullElse(container.getContainerID(), "");
                    namesById.put(id.substring(id.lastIndexOf('/') + 1), requireNonNullElse(container.getName(), ""));
                });
        namesById.remove("");
        String cgroupUid = facts.annotations().getOrDefault(Annotations.CONFIG_MIRROR, facts.uid());
        return new WatchedPod(
                facts,
                cgroupUid,
                List.copyOf(namesById.keySet()),
                "Running".equals(status.getPhase()),
                Facts.isFinished(pod),
                RequestArithmetic.containers(pod),
                Map.copyOf(namesById));
    }
}
