package dev.spillway.policy.pods;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.BadInputException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Reads pods from what `kubectl get pods` prints as JSON or YAML, one at a time, since a list is several times its size as a tree. */
public final class PodFiles {
    private static final long MAX_FILE_BYTES = 128 * MIB;
    private static final Set<String> QUANTITY_MAPS = Set.of("requests", "limits", "overhead", "allocatedResources");

    private PodFiles() {}

    /** Takes a PodList, a List or a single Pod. Items of other kinds are left out. */
    public static List<Pod> read(Path file) {
        return read(file, pod -> pod);
    }

    /** Likewise, and holds only what {@code keep} makes of each pod. */
    public static <T> List<T> read(Path file, Function<Pod, T> keep) {
        try (InputStream in = Files.newInputStream(file);
                JsonParser json = parser(file, in)) {
            if (Files.size(file) > MAX_FILE_BYTES) {
                throw new BadInputException(file + " is past the limit of 128 MiB for a pod list");
            }
            List<T> kept = new ArrayList<>();
            ObjectNode rest = JsonMapper.shared().createObjectNode();
            boolean list = false;
            json.nextToken();
            for (String key = json.nextName(); key != null; key = json.nextName()) {
                if (json.nextToken() == JsonToken.START_ARRAY && key.equals("items")) {
                    list = true;
                    for (int number = 1; json.nextToken() != JsonToken.END_ARRAY; number++) {
                        pod(json.readValueAsTree(), number, file).map(keep).ifPresent(kept::add);
                    }
                } else {
                    rest.set(key, json.readValueAsTree());
                }
            }
            if (!list && !(rest.has("spec") && isPod(rest))) {
                throw new BadInputException(file + " holds neither a PodList nor a Pod");
            }
            if (json.nextToken() != null) {
                throw new BadInputException(file + " holds more than one document");
            }
            return list ? kept : pod(rest, 1, file).map(keep).stream().toList();
        } catch (NoSuchFileException e) {
            throw new BadInputException("the pod list " + file + " does not exist", e);
        } catch (IOException | JacksonException | IllegalArgumentException | ArithmeticException e) {
            throw new BadInputException(file + " is not a pod list in JSON or YAML: " + ParseErrors.describe(e), e);
        }
    }

    /** Nearly all JSON is YAML too, so a pipe may bring either. JSON's own parser is quicker, and takes control characters that YAML forbids. */
    private static JsonParser parser(Path file, InputStream in) {
        if (file.toString().endsWith(".json")) {
            return JsonMapper.shared().createParser(in);
        }
        LoadSettings settings =
                LoadSettings.builder().setCodePointLimit((int) MAX_FILE_BYTES).build();
        return new YAMLMapper(YAMLFactory.builder().loadSettings(settings).build())
                .createParser(new YamlUnicodeReader(in));
    }

    /** The items of a PodList need not say their kind. */
    private static boolean isPod(JsonNode item) {
        return item.path("kind").asString("Pod").equals("Pod");
    }

    private static Optional<Pod> pod(JsonNode item, int number, Path file) {
        if (!isPod(item)) {
            return Optional.empty();
        }
        if (!item.at("/metadata/uid").isString() || !item.path("spec").isObject()) {
            throw new BadInputException(file + ": pod " + number + " lacks metadata.uid or spec");
        }
        String name = file + ": the pod " + item.at("/metadata/namespace").asString("default") + "/"
                + item.at("/metadata/name").asString("");
        List.of("spec", "status").forEach(part -> requireQuantities(item.path(part), part, false, name));
        return Optional.of(JsonMapper.shared().treeToValue(item, Pod.class));
    }

    private static void requireQuantities(JsonNode node, String path, boolean ofQuantities, String pod) {
        if (node.isArray()) {
            IntStream.range(0, node.size())
                    .forEach(i -> requireQuantities(node.get(i), path + "[" + i + "]", false, pod));
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            if (ofQuantities && !isQuantity(field.getValue())) {
                throw new BadInputException(pod + " has " + field.getValue() + " in " + path + "." + field.getKey()
                        + ", which is not a Kubernetes quantity");
            }
            if (field.getValue().isContainer()) {
                requireQuantities(
                        field.getValue(), path + "." + field.getKey(), QUANTITY_MAPS.contains(field.getKey()), pod);
            }
        }
    }

    private static boolean isQuantity(JsonNode value) {
        try {
            return value.isNull() || new Quantity(value.asString("")).getNumericalAmount() != null;
        } catch (IllegalArgumentException | ArithmeticException e) {
            return false;
        }
    }
}
