package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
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
        List<String> rows = Manual.text("docs/policy.md")
                .lines()
                .filter(line -> line.startsWith("| `"))
                .toList();
        JsonNode defaults = YAMLMapper.shared()
                .readTree(Fixtures.spillway("policy", "show", "default").out());

        defaults.properties().stream()
                .filter(section -> !List.of("katalyst", "pools").contains(section.getKey()))
                .forEach(section -> requireRows(section.getKey(), section.getValue(), rows));
    }

    /** A budget is one row, which gives its count and its period. */
    private static void requireRows(String key, JsonNode value, List<String> rows) {
        if (value.isObject() && !value.has("per")) {
            value.properties().forEach(inner -> requireRows(inner.getKey(), inner.getValue(), rows));
            return;
        }
        List<String> defaults = (value.isValueNode() ? Stream.of(value) : value.valueStream())
                .map(JsonNode::asString)
                .toList();
        assertThat(rows)
                .as("a row for %s: %s", key, value)
                .map(row -> row.split("\\|", -1))
                .anyMatch(cells -> cells[1].matches(".*[`.]" + key + "`.*")
                        && defaults.stream().allMatch(cells[2]::contains));
    }

    @Test
    void everyAnnotationOfOursIsOnTheOwnersPage() throws IOException {
        assertThat(Manual.words("`(spillway\\.dev/[-a-z]+)", "docs/owners.md"))
                .containsExactlyInAnyOrderElementsOf(Manual.words(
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
