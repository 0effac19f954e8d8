package dev.spillway.policy.pods;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.BadInputException;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads pods from what `kubectl get pods -o json` prints. */
public final class PodFiles {
    private static final long MAX_FILE_BYTES = 128 * MIB;

    private PodFiles() {}

    /** Takes a PodList, a List or a single Pod. */
    public static List<Pod> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > MAX_FILE_BYTES) {
                throw new BadInputException(file + " is past the limit of 128 MiB for a pod list");
            }
            JsonNode root = JsonMapper.shared().readTree(in);
            if (!root.path("items").isArray() && !root.has("spec")) {
                throw new BadInputException(file + " holds neither a PodList nor a Pod");
            }
            List<Pod> pods = new ArrayList<>();
            for (JsonNode item : root.has("items") ? root.path("items").values() : List.of(root)) {
                if (!item.path("metadata").path("uid").isString()
                        || !item.path("spec").isObject()) {
                    throw new BadInputException(file + ": pod " + (pods.size() + 1) + " lacks metadata.uid or spec");
                }
                pods.add(JsonMapper.shared().treeToValue(item, Pod.class));
                Facts.of(pods.get(pods.size() - 1));
            }
            return pods;
        } catch (NoSuchFileException e) {
            throw new BadInputException("the pod list " + file + " does not exist", e);
        } catch (IOException | JacksonException | IllegalArgumentException | ArithmeticException e) {
            throw new BadInputException(
                    file + " is not a pod list in JSON: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                    e);
        }
    }
}
