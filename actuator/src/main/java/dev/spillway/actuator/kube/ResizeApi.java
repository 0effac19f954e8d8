package dev.spillway.actuator.kube;

import static dev.spillway.model.Units.MIB;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.LiveContainer;
import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import dev.spillway.model.Result;
import dev.spillway.platform.service.Failures;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Patches pods/resize. The patch first tests the pod's UID and the limit that was read, so it can neither hit a successor nor undo another's change. */
final class ResizeApi {
    private static final int MAX_DETAIL_CHARS = 500;

    private final KubernetesClient client;

    /** The client must have its retries off. */
    ResizeApi(KubernetesClient client) {
        this.client = client;
    }

    Cluster.Answer resize(PodFacts pod, LiveContainer container, long limitBytes, boolean dryRun) {
        String resources = container.path() + "/resources";
        String size = limitBytes % MIB == 0 ? limitBytes / MIB + "Mi" : Long.toString(limitBytes);
        List<Map<String, String>> patch = new ArrayList<>(List.of(
                operation("test", "/metadata/uid", pod.uid()),
                operation("test", resources + "/limits/memory", container.limitText()),
                operation("replace", resources + "/limits/memory", size)));
        if (pod.qosClass() == QosClass.GUARANTEED) {
            patch.add(operation("replace", resources + "/requests/memory", size));
        }
        try {
            client.pods()
                    .inNamespace(pod.namespace())
                    .withName(pod.name())
                    .subresource("resize")
                    .patch(
                            new PatchContext.Builder()
                                    .withPatchType(PatchType.JSON)
                                    .withFieldManager("spillway")
                                    .withDryRun(dryRun ? List.of("All") : List.of())
                                    .build(),
                            JsonMapper.shared().writeValueAsString(patch));
            return new Cluster.Answer(Result.RESIZED, "");
        } catch (KubernetesClientException e) {
            Status status = e.getStatus();
            return status == null
                    ? new Cluster.Answer(Result.UNKNOWN, "no answer: " + Failures.describe(e))
                    : classify(e.getCode(), String.valueOf(status.getMessage()));
        }
    }

    private static Map<String, String> operation(String op, String path, String value) {
        return Map.of("op", op, "path", path, "value", value);
    }

    private static Cluster.Answer classify(int code, String message) {
        Result result;
        if (message.matches("(?s).*(admission webhook .* denied|ValidatingAdmissionPolicy .* denied).*")) {
            result = Result.DENIED_BY_WEBHOOK;
        } else {
            result = switch (code) {
                case 401, 403 ->
                    message.matches("(?s).*(exceeded quota|maximum memory usage|max limit to request ratio).*")
                            ? Result.OVER_QUOTA
                            : Result.FORBIDDEN;
                // A cluster older than 1.33 has no such subresource, and answers 404.
                case 400, 404, 405, 422 -> Result.RESIZE_INFEASIBLE;
                case 409, 429 -> Result.THROTTLED;
                default -> Result.UNKNOWN;
            };
        }
        return new Cluster.Answer(
                result, code + " " + message.substring(0, Math.min(message.length(), MAX_DETAIL_CHARS)));
    }
}
