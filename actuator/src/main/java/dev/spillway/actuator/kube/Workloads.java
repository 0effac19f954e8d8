package dev.spillway.actuator.kube;

import dev.spillway.model.PodRef;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.Optional;

/** Finds a pod's workload. `kubectl describe` shows only the Events that carry its UID, which a pod of a Deployment does not know. */
final class Workloads {
    private static final Map<String, Class<? extends HasMetadata>> KINDS = Map.of(
            "Deployment",
            Deployment.class,
            "StatefulSet",
            StatefulSet.class,
            "DaemonSet",
            DaemonSet.class,
            "ReplicaSet",
            ReplicaSet.class,
            "Job",
            Job.class);

    private Workloads() {}

    /** Empty for a workload that is gone, or of another kind. */
    static Optional<ObjectReference> of(KubernetesClient client, PodRef pod) {
        String[] parts = pod.workload().split("/", 2);
        Class<? extends HasMetadata> type = KINDS.get(parts[0]);
        if (type == null || parts.length < 2 || !parts[1].matches("[a-z0-9][-.a-z0-9]{0,252}")) {
            return Optional.empty();
        }
        HasMetadata workload = client.resources(type)
                .inNamespace(pod.namespace())
                .withName(parts[1])
                .get();
        return Optional.ofNullable(workload)
                .map(found -> new ObjectReferenceBuilder()
                        .withApiVersion(found.getApiVersion())
                        .withKind(found.getKind())
                        .withNamespace(pod.namespace())
                        .withName(parts[1])
                        .withUid(found.getMetadata().getUid())
                        .build());
    }
}
