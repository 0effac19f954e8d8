package dev.spillway.policy.pods;

import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import dev.spillway.policy.Annotations;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The one list of the fields of a pod that Spillway reads. The collector binds no others, since probes, affinity and
 * volume sources would load hundreds of classes on every node. A trace keeps no others, since it gets passed around.
 */
public final class PodFields {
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
        "nodeName",
        "overhead",
        "priority",
        "resourceClaims",
        "resources",
        "terminationGracePeriodSeconds",
        "volumes"
    })
    private interface OfSpec {}

    @JsonIncludeProperties({"name", "resources", "restartPolicy"})
    private interface OfContainer {}

    @JsonIncludeProperties({"name", "emptyDir", "ephemeral"})
    private interface OfVolume {}

    @JsonIncludeProperties({"phase", "qosClass", "containerStatuses", "initContainerStatuses"})
    private interface OfStatus {}

    @JsonIncludeProperties({"name", "containerID", "resources", "allocatedResources"})
    private interface OfContainerStatus {}

    private static final Set<String> ANNOTATIONS = Stream.concat(
                    Annotations.COPIED.stream(),
                    Stream.of(Annotations.QOS_LEVEL, Annotations.MEMORY_ENHANCEMENT, Annotations.SAFE_VOLUMES))
            .collect(Collectors.toUnmodifiableSet());

    private PodFields() {}

    /** A mapper that knows only these fields of a pod. */
    public static JsonMapper.Builder mapper() {
        return JsonMapper.builder()
                .addMixIn(ObjectMeta.class, OfMetadata.class)
                .addMixIn(PodSpec.class, OfSpec.class)
                .addMixIn(Container.class, OfContainer.class)
                .addMixIn(Volume.class, OfVolume.class)
                .addMixIn(PodStatus.class, OfStatus.class)
                .addMixIn(ContainerStatus.class, OfContainerStatus.class);
    }

    /** Copies with these fields alone: no environment, commands, images, or annotations that Spillway does not read. */
    public static List<Pod> keep(List<Pod> pods) {
        JsonMapper mapper = mapper().build();
        List<Pod> copies = pods.stream()
                .map(pod -> mapper.treeToValue(JsonMapper.shared().valueToTree(pod), Pod.class))
                .toList();
        for (Pod copy : copies) {
            copy.getAdditionalProperties().clear();
            copy.getMetadata().getAnnotations().keySet().retainAll(ANNOTATIONS);
        }
        return copies;
    }

    /** The same pod, less the parts that make a real one large and that nothing here reads. Unlike {@link #keep}, it can still be placed. */
    public static Pod withoutBulk(Pod pod) {
        pod.getMetadata().setManagedFields(new ArrayList<>(0));
        pod.getMetadata().getAnnotations().keySet().retainAll(ANNOTATIONS);
        Stream.concat(pod.getSpec().getContainers().stream(), pod.getSpec().getInitContainers().stream())
                .forEach(container -> container.setEnv(new ArrayList<>(0)));
        return pod;
    }
}
