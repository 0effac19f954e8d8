package dev.spillway.cli.policy;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a file of verdicts. A key that it does not know is refused, since a misspelt one would weaken the test. */
final class VerdictFiles {
    private static final Map<String, Predicate<JsonNode>> KEYS = Map.of(
            "victim",
            value -> value.isString() || value.isNull(),
            "numaNode",
            value -> value.isInt() || value.isNull(),
            "kind",
            JsonNode::isString,
            "node",
            JsonNode::isString,
            "names",
            JsonNode::isString,
            "from",
            JsonNode::isNumber,
            "by",
            JsonNode::isNumber);

    private VerdictFiles() {}

    /** By the incident's name, in the file's order. */
    static Map<String, List<Verdict>> read(Path file) {
        JsonNode tree;
        try {
            tree = JsonMapper.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build()
                    .readTree(file);
        } catch (JacksonException e) {
            throw new BadInputException(
                    Files.exists(file)
                            ? file + " is not valid JSON"
                                    + (e.getLocation() == null
                                            ? ""
                                            : " at line " + e.getLocation().getLineNr()) + ": " + e.getOriginalMessage()
                            : "the verdicts " + file + " do not exist",
                    e);
        }
        if (!tree.isObject() || tree.isEmpty()) {
            throw new BadInputException(
                    file + " has no verdicts; write them as {\"NAME\": {\"victim\": \"POD\", \"by\": SECONDS}}");
        }
        Map<String, List<Verdict>> verdicts = new LinkedHashMap<>();
        tree.forEachEntry((name, value) -> verdicts.put(
                name,
                (value.isArray() && !value.isEmpty() ? value.valueStream() : Stream.of(value))
                        .map(each -> verdict(each, file + ": the verdict on " + name))
                        .toList()));
        return verdicts;
    }

    private static Verdict verdict(JsonNode json, String where) {
        json.forEachEntry((key, value) -> {
            if (!KEYS.containsKey(key)) {
                throw new BadInputException(where + " has the unknown key " + key + "; the keys are "
                        + KEYS.keySet().stream().sorted().toList());
            }
            if (!KEYS.getOrDefault(key, any -> false).test(value)) {
                throw new BadInputException(where + " cannot have " + value + " as its " + key);
            }
        });
        if (!json.has("victim")) {
            throw new BadInputException(where + " needs a victim: a pod's name, or null for none");
        }
        Kind kind = Arrays.stream(Kind.values())
                .filter(each ->
                        each.name().equalsIgnoreCase(json.path("kind").asString("EVICT")) && each != Kind.POLICY)
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        where + " has the unknown kind " + json.path("kind") + "; try EVICT, HOLD or MOVE"));
        return new Verdict(
                json.has("kind") ? kind : null,
                json.path("victim").stringValue(null),
                json.has("numaNode"),
                json.path("numaNode").isInt() ? json.path("numaNode").intValue() : null,
                json.path("from").asDouble(0),
                json.path("by").asDouble(Double.POSITIVE_INFINITY),
                json.path("node").stringValue(null),
                json.path("names").stringValue(null));
    }

    /** The trace or bundle of that name beside the file. */
    static Path incident(Path file, String name) {
        List<Path> found = Stream.of(".tar.gz", ".tgz", ".zip", "")
                .map(suffix -> file.resolveSibling(name + suffix))
                .filter(Files::exists)
                .toList();
        if (found.isEmpty()) {
            throw new BadInputException(file + " names " + name + ", but no " + name + ".tar.gz, " + name
                    + ".zip or such folder is beside it");
        }
        if (found.stream().filter(Files::isRegularFile).count() > 1) {
            throw new BadInputException(
                    file + " names " + name + ", which could be any of " + found + "; give the whole file name");
        }
        return found.get(0);
    }
}
