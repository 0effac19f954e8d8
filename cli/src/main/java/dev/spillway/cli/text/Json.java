package dev.spillway.cli.text;

import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Records as scripts get them. A pod's own fields stand in place of a nested "pod" or "facts". */
public final class Json {
    private Json() {}

    public static JsonNode of(Object value) {
        JsonNode tree = JsonMapper.shared().valueToTree(value);
        flatten(tree);
        return tree;
    }

    public static ObjectNode object(Object value) {
        return (ObjectNode) of(value);
    }

    public static ObjectNode decision(Decision decision) {
        ObjectNode json =
                object(decision).put("time", Times.format(decision.origin().timeMillis()));
        json.remove(decision.policyText() == null ? List.of("policyText") : List.of());
        return json;
    }

    public static ObjectNode outcome(Logged<Outcome> outcome) {
        ObjectNode json = object(outcome.value()).put("time", Times.format(outcome.timeMillis()));

        if (json.remove("pod") != null) {
            List.of("uid", "namespace", "name", "workload").forEach(json::putNull);
        }
        return json;
    }

    private static void flatten(JsonNode node) {
        node.forEach(Json::flatten);
        if (node instanceof ObjectNode object) {
            for (String key : List.of("pod", "facts")) {
                if (object.get(key) instanceof ObjectNode inner) {
                    object.remove(key);
                    ObjectNode rest = object.objectNode().setAll(object);
                    object.removeAll().setAll(inner).setAll(rest);
                }
            }
        }
    }
}
