package dev.spillway.cli.advise;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.ContainerUsage;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Strategic merge patches that set containers' memory requests. */
final class Patches {
    /** A Job's template cannot change, and a bare pod's patch belongs in its manifest. */
    private static final Set<String> PATCHABLE = Set.of("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet");

    private Patches() {}

    static JsonNode of(String kind, Map<ContainerUsage, Long> requestBytes) {
        ObjectNode patch = JsonMapper.shared().createObjectNode();
        ObjectNode spec = patch.withObject(kind.equals("Pod") ? "/spec" : "/spec/template/spec");
        requestBytes.forEach(
                (container, bytes) -> spec.withArrayProperty(container.sidecar() ? "initContainers" : "containers")
                        .addObject()
                        .put("name", container.name())
                        .withObject("/resources/requests")
                        .put("memory", bytes % MIB == 0 ? bytes / MIB + "Mi" : bytes.toString()));
        return patch;
    }

    /** Null unless every name is one that Kubernetes allows, since a person will paste it into a shell. */
    static @Nullable String command(String namespace, String kind, String name, JsonNode patch) {
        boolean plain = (namespace + " " + name + " " + String.join(" ", patch.findValuesAsString("name")))
                        .matches("[a-z0-9][-.a-z0-9]*( [a-z0-9][-.a-z0-9]*)*")
                && !(namespace + name).contains(" ");
        return plain && PATCHABLE.contains(kind)
                ? "kubectl -n " + namespace + " patch " + kind.toLowerCase(Locale.ROOT) + " " + name + " -p '" + patch
                        + "'"
                : null;
    }
}
