package dev.spillway.policy.pods;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.NodeFacts;
import dev.spillway.model.PodFacts;
import dev.spillway.model.QosLevel;
import dev.spillway.policy.Annotations;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Reads the facts of a pod or a node. Collector and actuator both use it, so they cannot disagree. */
public final class Facts {
    private static final long DEFAULT_GRACE_SECONDS = 30;

    private Facts() {}

    public static PodFacts of(Pod pod) {
        ObjectMeta meta = pod.getMetadata();
        PodSpec spec = pod.getSpec();
        OwnerReference owner = meta.getOwnerReferences().stream()
                .filter(reference -> Boolean.TRUE.equals(reference.getController()))
                .findFirst()
                .orElse(null);
        String ownerKind = owner == null ? null : owner.getKind();
        String ownerName = owner == null ? null : owner.getName();
        String hashSuffix = "-" + meta.getLabels().get("pod-template-hash");
        if ("ReplicaSet".equals(ownerKind) && ownerName != null && ownerName.endsWith(hashSuffix)) {
            ownerKind = "Deployment";
            ownerName = ownerName.substring(0, ownerName.length() - hashSuffix.length());
        }
        long graceSeconds = requireNonNullElse(spec.getTerminationGracePeriodSeconds(), DEFAULT_GRACE_SECONDS);
        Long deletionGraceSeconds = meta.getDeletionTimestamp() == null
                ? null
                : requireNonNullElse(meta.getDeletionGracePeriodSeconds(), graceSeconds);
        return new PodFacts(
                requireNonNullElse(meta.getUid(), ""),
                requireNonNullElse(meta.getNamespace(), "default"),
                requireNonNullElse(meta.getName(), ""),
                ownerKind,
                ownerName,
                spec.getPriority(),
                RequestArithmetic.qosClass(pod),
                level(meta),
                RequestArithmetic.requests(pod),
                graceSeconds,
                deletionGraceSeconds,
                hasDataOnDisk(pod),
                labels(meta),
                annotations(meta),
                hasDevices(spec),
                RequestArithmetic.specFacts(
                        pod,
                        owner != null && String.valueOf(owner.getApiVersion()).matches("(apps|batch)/.*")));
    }

    public static NodeFacts of(Node node) {
        Map<String, Quantity> allocatable =
                node.getStatus() == null ? null : node.getStatus().getAllocatable();
        return new NodeFacts(
                labels(node.getMetadata()),
                RequestArithmetic.amount(allocatable, RequestArithmetic.RECLAIMED_MEMORY),
                RequestArithmetic.amount(allocatable, RequestArithmetic.RECLAIMED_MILLI_CPU));
    }

    public static boolean isFinished(Pod pod) {
        return pod.getStatus() != null
                && Arrays.asList("Succeeded", "Failed").contains(pod.getStatus().getPhase());
    }

    /** A volume in memory is part of the shortage, and a hostPath outlives the pod. */
    private static boolean hasDataOnDisk(Pod pod) {
        List<String> safeToLose =
                List.of(requireNonNullElse(pod.getMetadata().getAnnotations().get(Annotations.SAFE_VOLUMES), "")
                        .strip()
                        .split("\\s*,\\s*", -1));
        return pod.getSpec().getVolumes().stream()
                .anyMatch(volume -> (volume.getEphemeral() != null
                                || (volume.getEmptyDir() != null
                                        && requireNonNullElse(
                                                        volume.getEmptyDir().getMedium(), "")
                                                .isEmpty()))
                        && !safeToLose.contains(requireNonNullElse(volume.getName(), "?")));
    }

    /** Extended resources have a domain. Those of Katalyst and Koordinator stand for CPU and memory. */
    private static boolean hasDevices(PodSpec spec) {
        return !spec.getResourceClaims().isEmpty()
                || Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                        .map(Container::getResources)
                        .filter(Objects::nonNull)
                        .flatMap(resources -> Stream.concat(
                                resources.getRequests().keySet().stream(), resources.getLimits().keySet().stream()))
                        .anyMatch(name -> name.startsWith("hugepages-")
                                || (name.contains("/")
                                        && !name.startsWith("kubernetes.io/")
                                        && !name.startsWith("resource.katalyst.kubewharf.io/")));
    }

    private static Map<String, String> labels(ObjectMeta meta) {
        return meta.getLabels().entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, label -> requireNonNullElse(label.getValue(), "")));
    }

    private static QosLevel level(ObjectMeta meta) {
        String level = meta.getAnnotations().get(Annotations.QOS_LEVEL);
        if (level == null) {
            return "BE".equals(meta.getLabels().get("koordinator.sh/qosClass")) ? QosLevel.RECLAIMED : QosLevel.SHARED;
        }
        return switch (level) {
            case "reclaimed_cores" -> QosLevel.RECLAIMED;
            case "shared_cores" -> QosLevel.SHARED;
            case "dedicated_cores" -> QosLevel.DEDICATED;
            case "system_cores" -> QosLevel.SYSTEM;
            default -> QosLevel.INVALID;
        };
    }

    /** Values are cut short, so that one tenant's annotation cannot push the node's sample past the record limit. */
    private static Map<String, String> annotations(ObjectMeta meta) {
        Map<String, String> kept = new HashMap<>();
        for (String key : Annotations.COPIED) {
            if (meta.getAnnotations().containsKey(key)) {
                kept.put(key, requireNonNullElse(meta.getAnnotations().get(key), ""));
            }
        }
        JsonNode enhancement = json(meta.getAnnotations().get(Annotations.MEMORY_ENHANCEMENT));
        for (String key : List.of(Annotations.RSS_OVERUSE_THRESHOLD, Annotations.NUMA_BINDING)) {
            if (enhancement.path(key).isValueNode()) {
                kept.put(key, enhancement.path(key).asString());
            }
        }
        kept.replaceAll((key, value) -> value.substring(0, Math.min(value.length(), Annotations.MAX_CHARS)));
        return Map.copyOf(kept);
    }

    private static JsonNode json(@Nullable String text) {
        try {
            return text == null
                    ? MissingNode.getInstance()
                    : JsonMapper.shared().readTree(text);
        } catch (JacksonException e) {
            return MissingNode.getInstance();
        }
    }
}
