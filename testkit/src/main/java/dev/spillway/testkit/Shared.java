package dev.spillway.testkit;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Material that lives beside the checkout. A test that needs it is skipped, visibly, without it. */
public final class Shared {
    private Shared() {}

    public static Path path(String relativePath) {
        return existing(folder("spillway.shared").resolve(relativePath));
    }

    /** One test for each conformance case, given its input and expected result. A case that records a quirk we depart from is skipped. */
    public static Stream<DynamicTest> cases(String rule, Set<String> departures, BiConsumer<JsonNode, JsonNode> check) {
        return JsonMapper.shared()
                .readTree(existing(folder("spillway.cases").resolve(rule + ".json")))
                .path("cases")
                .valueStream()
                .map(each -> dynamicTest(each.path("name").asString(), () -> {
                    String quirk = each.path("quirk").asString("");
                    assumeTrue(!departures.contains(quirk), "a documented departure: " + quirk);
                    check.accept(each.path("input"), each.path("expected"));
                }));
    }

    public static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }

    public static @Nullable Long numberOrNull(JsonNode number) {
        return number.isNumber() ? number.asLong() : null;
    }

    private static Path folder(String property) {
        return Path.of(System.getProperty("spillway.root", ".")).resolve(System.getProperty(property, "absent"));
    }

    private static Path existing(Path path) {
        assumeTrue(Files.exists(path), path + " is not there");
        return path;
    }
}
