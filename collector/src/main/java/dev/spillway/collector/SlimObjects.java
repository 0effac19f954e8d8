package dev.spillway.collector;

import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/**
 * Binds only the fields that {@link WatchedPod#of} and {@link Facts} read. The rest of a pod, such as its probes, affinity
 * and volume sources, would load hundreds of classes on every node.
 */
final class SlimObjects {
    @JsonIncludeProperties({
        "name",
        "namespace",
        "uid",
        "resourceVersion",
        "labels",
        "annotations",
        "ownerReferences",
        "deletionTimestamp",
        "deletionGracePeriodSeconds"
    })
    private interface OfMetadata {}

    @JsonIncludeProperties({
        "containers",
        "initContainers",
        "overhead",
        "priority",
        "resources",
        "terminationGracePeriodSeconds",
        "volumes"
    })
    private interface OfSpec {}

    @JsonIncludeProperties({"name", "resources", "restartPolicy"})
    private interface OfContainer {}

    @JsonIncludeProperties({"emptyDir", "hostPath"})
    private interface OfVolume {}

    @JsonIncludeProperties({"phase", "qosClass", "conditions", "containerStatuses", "initContainerStatuses"})
    private interface OfStatus {}

    @JsonIncludeProperties({"name", "containerID", "resources", "allocatedResources"})
    private interface OfContainerStatus {}

    @JsonIncludeProperties({"apiVersion", "kind", "metadata", "status"})
    private interface OfNode {}

    @JsonIncludeProperties("allocatable")
    private interface OfNodeStatus {}

    private SlimObjects() {}

    /** It knows three kinds. By default the client loads the class of every one. */
    static KubernetesSerialization serialization() {
        JsonMapper mapper = JsonMapper.builder()
                .addMixIn(ObjectMeta.class, OfMetadata.class)
                .addMixIn(PodSpec.class, OfSpec.class)
                .addMixIn(Container.class, OfContainer.class)
                .addMixIn(Volume.class, OfVolume.class)
                .addMixIn(PodStatus.class, OfStatus.class)
                .addMixIn(ContainerStatus.class, OfContainerStatus.class)
                .addMixIn(Node.class, OfNode.class)
                .addMixIn(NodeStatus.class, OfNodeStatus.class)
                .build();
        KubernetesSerialization serialization = new KubernetesSerialization(mapper, false);
        List.of(Pod.class, Node.class, Status.class).forEach(serialization::registerKubernetesResource);
        return serialization;
    }
}
