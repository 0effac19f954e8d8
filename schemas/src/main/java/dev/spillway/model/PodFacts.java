package dev.spillway.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the API server says of a pod.
 *
 * @param uid The pod's UID.
 * @param namespace Its namespace.
 * @param name Its name.
 * @param ownerKind Kind of its workload. A Deployment stands for its ReplicaSets.
 * @param ownerName Name of its workload.
 * @param priority Its priority.
 * @param qosClass Its Kubernetes QoS class.
 * @param qosLevel Its Katalyst level. Koordinator's BE counts as RECLAIMED.
 * @param requests Its effective requests.
 * @param graceSeconds Its own termination grace period.
 * @param deletionGraceSeconds The grace period of a deletion under way; null unless terminating.
 * @param localStorage True when it has an emptyDir on disk that its owner has not marked as safe to lose.
 * @param labels All its labels.
 * @param annotations The fixed list of annotations that Spillway reads.
 * @param devices True when it asks for a device or for hugepages.
 * @param spec What advice on its request needs; null from a collector that does not say.
 */
public record PodFacts(
        String uid,
        String namespace,
        String name,
        @Nullable String ownerKind,
        @Nullable String ownerName,
        @Nullable Integer priority,
        QosClass qosClass,
        QosLevel qosLevel,
        Requests requests,
        long graceSeconds,
        @Nullable Long deletionGraceSeconds,
        boolean localStorage,
        Map<String, String> labels,
        Map<String, String> annotations,
        boolean devices,
        @Nullable SpecFacts spec) {

    public PodRef ref() {
        return new PodRef(uid, namespace, name, ownerKind == null ? "Pod/" + name : ownerKind + "/" + ownerName);
    }
}
