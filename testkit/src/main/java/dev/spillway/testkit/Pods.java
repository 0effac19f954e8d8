package dev.spillway.testkit;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Kubernetes pod objects for tests. */
public final class Pods {
    private Pods() {}

    /** A BestEffort pod whose UID is its name. It has no controller, so it is marked as safe to evict. */
    public static PodBuilder named(String namespace, String name, String node) {
        return new PodBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .withUid(name)
                .addToAnnotations("cluster-autoscaler.kubernetes.io/safe-to-evict", "true")
                .endMetadata()
                .withNewSpec()
                .withNodeName(node)
                .addNewContainer()
                .withName("main")
                .withImage("app")
                .endContainer()
                .endSpec();
    }

    public static PodBuilder requesting(PodBuilder pod, String memory, String cpu, boolean guaranteed) {
        Map<String, Quantity> amounts = Map.of("memory", new Quantity(memory), "cpu", new Quantity(cpu));
        return pod.editSpec()
                .editFirstContainer()
                .withNewResources()
                .withRequests(amounts)
                .withLimits(guaranteed ? amounts : Map.of())
                .endResources()
                .endContainer()
                .endSpec();
    }

    /** From the reduced form that conformance cases use. */
    public static Pod fromCase(JsonNode reduced) {
        ObjectNode pod = JsonMapper.shared().createObjectNode();
        String name = reduced.path("name").asString();
        copy(reduced, pod.putObject("metadata").put("name", name).put("uid", name), "annotations", "labels");
        copy(reduced, pod.putObject("status"), "qosClass");
        ObjectNode spec = pod.putObject("spec");
        copy(reduced, spec, "priority", "overhead", "resources");
        for (String kind : List.of("containers", "initContainers")) {
            ArrayNode containers = spec.putArray(kind);
            for (JsonNode container : reduced.path(kind)) {
                ObjectNode full = containers.addObject();
                copy(container, full, "restartPolicy");
                copy(container, full.putObject("resources"), "requests", "limits");
            }
        }
        return JsonMapper.shared().treeToValue(pod, Pod.class);
    }

    private static void copy(JsonNode from, ObjectNode to, String... keys) {
        Arrays.stream(keys).filter(from::hasNonNull).forEach(key -> to.set(key, from.get(key)));
    }
}
