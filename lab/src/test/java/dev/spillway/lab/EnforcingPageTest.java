package dev.spillway.lab;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.fleet.ModelledFleet;
import dev.spillway.lab.fleet.Trouble;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.Tools;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** docs/enforcing.md, on its seeded fleet. */
class EnforcingPageTest {
    @TempDir
    static Path folder;

    private static String bundle;

    @BeforeAll
    static void seed() throws IOException {
        bundle = folder.resolve("fleet.zip").toString();
        BundleWriter.write(ModelledFleet.dryRun(), Span.ALL, Path.of(bundle));
    }

    private static List<MatchResult> matches(String regex, String file) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(Tools.ROOT.resolve(file)))
                .results()
                .toList();
    }

    private static Stream<String> words(String text) {
        return text.lines().map(line -> line.strip().replaceAll(" +", " "));
    }

    /** A line that ends in "..." is the start of one. */
    @Test
    void everyCommandRunsAndPrintsWhatThePageShows() throws IOException {
        for (MatchResult file : matches("(?m)^    \\$ cat (\\S+)\n((?:    [^$].*\n)+)", "docs/enforcing.md")) {
            Files.writeString(folder.resolve(file.group(1)), file.group(2).replaceAll("(?m)^    ", ""));
        }
        List<MatchResult> commands =
                matches("(?m)^    \\$ \\./spillway (.*?)( +# exits 1)?\n((?:    [^$].*\n)*)", "docs/enforcing.md");

        assertThat(commands).hasSizeGreaterThan(8).allSatisfy(command -> {
            Ran ran = Fixtures.spillway(Stream.of(command.group(1).split(" ", -1))
                    .map(word -> word.matches("[-\\w]+\\.(zip|yaml|json|html)")
                            ? folder.resolve(word).toString()
                            : word)
                    .toArray(String[]::new));
            assertThat(ran.exitCode())
                    .as("%s: %s", command.group(1), ran.err())
                    .isEqualTo(command.group(2) == null ? 0 : 1);
            words(command.group(3))
                    .filter(line -> !line.equals("..."))
                    .forEach(shown -> assertThat(words(ran.out()))
                            .as("%s prints %s", command.group(1), shown)
                            .anyMatch(line -> shown.endsWith("...")
                                    ? line.startsWith(shown.replace("...", "").strip())
                                    : line.equals(shown)));
        });
    }

    @Test
    void theScorecardCountsWhatWasSeeded() {
        Map<String, JsonNode> totals =
                Fixtures.spillway("audit", "--bundle", bundle, "--summary", "--by=workload", "-o=json").json().stream()
                        .collect(Collectors.toMap(
                                total -> total.path("name").asString().replaceAll(".*/", ""), total -> total));
        Map<Trouble, String> scores = Map.of(
                Trouble.LEAK,
                "foreseen",
                Trouble.JOB,
                "needless",
                Trouble.PROTECTED_LEAK,
                "couldNotHelp",
                Trouble.BLOCKED_LEAK,
                "couldNotHelp",
                Trouble.SPIKE,
                "missed");

        assertThat(Stream.of(Trouble.values()).mapToInt(Trouble::nodes).sum()).isEqualTo(50);
        assertThat(totals).hasSameSizeAs(scores);
        scores.forEach((trouble, score) -> Stream.of(
                        "foreseen",
                        "needless",
                        "couldNotHelp",
                        "missed",
                        "stopped",
                        "contained",
                        "slowed",
                        "unproven",
                        "open",
                        "tooLate",
                        "noHarm",
                        "unknown",
                        "ownLimit")
                .forEach(column -> assertThat(
                                totals.get(trouble.workload()).path(column).asInt())
                        .as("%s %s", trouble, column)
                        .isEqualTo(column.equals(score) ? trouble.nodes() : 0)));
    }

    @Test
    void eachEpisodeSaysWhatEndedIt() {
        assertThat(Fixtures.spillway("audit", "--bundle", bundle, "--summary", "-o=json").json().stream()
                        .filter(line -> !line.path("assessment").asString().equals("MISSED"))
                        .map(line -> line.at("/pods/0/workload").asString().replace("Deployment/", "") + ": "
                                + line.path("story").asString().replaceAll(".*, and ", ""))
                        .distinct())
                .containsExactlyInAnyOrder(
                        "importer: an OOM kill followed.",
                        "renderer: the cause exited or gave its memory back.",
                        "ledger: an OOM kill followed.",
                        "shard: an OOM kill followed.");
    }

    @Test
    void theScorecardsPageLoadsInChromium() throws Exception {
        Path page = folder.resolve("page.html");
        Fixtures.spillway("audit", "--bundle", bundle, "--summary", "--html", page.toString());

        Browser browser = Fixtures.browser();
        browser.open(page.toUri().toString());
        browser.awaitText("main", "By pool", "batch/Deployment/renderer");
        assertThat(browser.text("#foreseen, #not-stopped, #needless")).isEqualTo("6 9 2");
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void everyAlertLinksToItsOwnRunbookEntry() throws IOException {
        JsonNode rules = YAMLMapper.shared()
                .readTree(Tools.ROOT.resolve("k8s/chart/files/alerts.yaml"))
                .at("/groups/0/rules");

        assertThat(matches("(?m)^### (\\w+)$", "docs/runbook.md"))
                .map(entry -> entry.group(1))
                .containsExactlyInAnyOrderElementsOf(rules.findValuesAsString("alert"));
        rules.forEach(rule -> assertThat(rule.at("/annotations/runbook_url").asString())
                .isEqualTo("docs/runbook.md#" + rule.path("alert").asString().toLowerCase(Locale.ROOT)));
    }
}
