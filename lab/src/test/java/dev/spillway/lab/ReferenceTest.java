package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What the manual lists must be what the product has. PipelineTest does the same for the metrics. */
class ReferenceTest {
    @Test
    void everyCommandIsListedAsItsHelpDescribesIt() throws IOException {
        String help = Fixtures.spillway("--help").out();

        assertThat(Manual.text("docs/reference.md"))
                .contains("```text\n" + help.substring(help.indexOf("Try it:")) + "```");
    }

    @Test
    void everyPolicyKeyHasARowWithItsDefault() throws IOException {
        Map<String, String> defaultsByKey = new HashMap<>();
        String section = "";
        for (MatchResult row :
                Manual.find("(?m)^\\| (Key|`.*?`)(?: under `(\\w+)`)? \\| (.*?) \\|", Manual.text("docs/policy.md"))) {
            if (row.group(1).equals("Key")) {
                section = row.group(2) == null ? "" : row.group(2) + ".";
                continue;
            }
            // In "`a.b`, `c`", the second key is a.c.
            String parent = "";
            for (MatchResult name : Manual.find("`(\\w+\\.)*(\\w+)`", row.group(1))) {
                String whole = name.group().replace("`", "");
                parent = name.group(1) == null ? parent : whole.substring(0, whole.lastIndexOf('.') + 1);
                defaultsByKey.put(section + parent + name.group(2), row.group(3).replaceAll(";.*", ""));
            }
        }

        YAMLMapper.shared()
                .readTree(Fixtures.spillway("policy", "show", "default").out())
                .properties()
                .stream()
                .filter(top -> !List.of("katalyst", "pools").contains(top.getKey()))
                .forEach(top -> requireRows(top.getKey(), top.getValue(), defaultsByKey));
    }

    /** A budget is one row, which gives its count and its period. */
    private static void requireRows(String key, JsonNode value, Map<String, String> defaultsByKey) {
        if (value.isObject() && !value.has("per")) {
            value.properties()
                    .forEach(inner -> requireRows(key + "." + inner.getKey(), inner.getValue(), defaultsByKey));
            return;
        }
        assertThat(defaultsByKey).containsKey(key);
        (value.isValueNode() ? Stream.of(value) : value.valueStream())
                .forEach(each -> assertThat(defaultsByKey.get(key)).as(key).contains(each.asString()));
    }

    @Test
    void everyAnnotationOfOursIsOnTheOwnersPage() throws IOException {
        assertThat(Manual.words("`(spillway\\.dev/[-a-z]+)", "docs/owners.md"))
                .hasSameElementsAs(Manual.words(
                        "\"(spillway\\.dev/[-a-z]+)\"", "policy/src/main/java/dev/spillway/policy/Annotations.java"));
    }

    @Test
    void everyAlertLinksToItsOwnRunbookEntry() throws IOException {
        JsonNode rules = YAMLMapper.shared()
                .readTree(Manual.text("k8s/chart/files/alerts.yaml"))
                .at("/groups/0/rules");

        assertThat(Manual.words("(?m)^### (\\w+)$", "docs/runbook.md"))
                .containsExactlyInAnyOrderElementsOf(rules.findValuesAsString("alert"));
        rules.forEach(rule -> assertThat(rule.at("/annotations/runbook_url").asString())
                .isEqualTo("docs/runbook.md#" + rule.path("alert").asString().toLowerCase(Locale.ROOT)));
    }

    @Test
    void theRetentionsAreTheCharts() throws IOException {
        JsonNode topics = YAMLMapper.shared()
                .readTree(Manual.text("k8s/chart/values.yaml"))
                .path("topics");
        String audit = topics.path("auditRetentionDays").asString();

        assertThat(Manual.words("(?m)^\\| `\\w+` \\|.*\\| (\\d+) days \\|", "docs/architecture.md"))
                .containsExactly("" + topics.path("sampleRetentionHours").asInt() / 24, audit, audit);
    }

    @ParameterizedTest
    @MethodSource("dev.spillway.lab.Manual#pages")
    void everyLinkLeadsToAFileAndAHeading(String page) throws IOException {
        for (String link : Manual.words("\\]\\(([^):]+)\\)", page)) {
            String[] parts = link.split("#", 2);
            Path file = parts[0].isEmpty() ? Path.of(page) : Path.of(page).resolveSibling(parts[0]);
            assertThat(Tools.ROOT.resolve(file)).exists();
            if (parts.length == 2) {
                assertThat(Manual.words("(?m)^#+ (.*)$", file.toString()))
                        .as("%s in %s", link, page)
                        .map(heading -> heading.toLowerCase(Locale.ROOT)
                                .replaceAll("[^-\\w ]", "")
                                .replace(' ', '-'))
                        .contains(parts[1]);
            }
        }
    }
}
