package dev.spillway.cli.advise;

import static dev.spillway.model.Units.MIB;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Strategic merge patches that set a memory request, for the kinds whose shape is known. */
final class Patches {
    /** Where each kind keeps its pod's spec. A ReplicaSet is not here, since whatever owns it would undo the patch. */
    private static final Map<String, String> TEMPLATES = Map.of(
            "Deployment", "/spec/template/spec",
            "StatefulSet", "/spec/template/spec",
            "DaemonSet", "/spec/template/spec",
            "Job", "/spec/template/spec",
            "CronJob", "/spec/jobTemplate/spec/template/spec");

    private static final Set<String> PODS = Set.of("Pod", Workload.STATIC_POD);

    private Patches() {}

    /** Null for any other kind, and for a custom resource that shares the name of a built-in one. */
    static @Nullable JsonNode of(Workload workload, boolean builtInOwner, Edit edit) {
        String path = PODS.contains(workload.kind()) ? "/spec" : builtInOwner ? TEMPLATES.get(workload.kind()) : null;
        if (path == null) {
            return null;
        }
        ObjectNode patch = JsonMapper.shared().createObjectNode();
        ObjectNode spec = patch.withObject(path);
        (edit.container() == null
                        ? spec
                        : spec.withArrayProperty("containers").addObject().put("name", edit.container()))
                .withObject("/resources/requests")
                .put("memory", edit.bytes() % MIB == 0 ? edit.bytes() / MIB + "Mi" : Long.toString(edit.bytes()));
        return patch;
    }

    /**
     * Null for a pod or a Job, which cannot be changed, so that the patch belongs in its manifest. Null too unless every name is one
     * that Kubernetes allows, since a person will paste it into a shell.
     */
    static @Nullable String command(Workload workload, JsonNode patch) {
        boolean plain = Stream.concat(
                        Stream.of(workload.namespace(), workload.name()), patch.findValuesAsString("name").stream())
                .allMatch(name -> name.matches("[a-z0-9][-.a-z0-9]*"));
        return plain
                        && TEMPLATES.containsKey(workload.kind())
                        && !workload.kind().equals("Job")
                ? "kubectl -n " + workload.namespace() + " patch "
                        + workload.kind().toLowerCase(Locale.ROOT) + " " + workload.name() + " -p '" + patch + "'"
                : null;
    }
}
