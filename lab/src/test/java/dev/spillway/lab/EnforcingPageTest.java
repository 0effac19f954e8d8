package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.fleet.ModelledFleet;
import dev.spillway.lab.fleet.Trouble;
import dev.spillway.lab.rig.Browser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The scorecard of the seeded fleet that docs/enforcing.md shows. */
class EnforcingPageTest {
    @TempDir
    static Path folder;

    private static String bundle;

    @BeforeAll
    static void seed() throws IOException {
        bundle = folder.resolve("fleet.zip").toString();
        BundleWriter.write(ModelledFleet.dryRun(), Span.ALL, Path.of(bundle));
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

    private static JsonNode episodeOf(String namespace, String assessment) {
        return Fixtures.spillway("audit", "--bundle", bundle, "--summary", "-n", namespace, "-o=json").json().stream()
                .filter(line -> line.path("assessment").asString().equals(assessment))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theRunbooksStepsExplainEachKill() {
        JsonNode blocked = episodeOf("search", "COULD_NOT_HELP");
        JsonNode spike = episodeOf("batch", "MISSED");

        assertThat(Fixtures.spillway("explain", blocked.path("id").asString(), "--bundle", bundle)
                        .out())
                .containsSubsequence("EVICT ", "BLOCKED_BY_PDB", "An OOM kill came");
        assertThat(Fixtures.spillway(
                                "explain",
                                "--node=" + spike.path("node").asString(),
                                "--at=" + spike.path("time").asString(),
                                "--bundle=" + bundle)
                        .out())
                .contains("the memory ran out between two samples");
        assertThat(Fixtures.spillway(
                                "explain",
                                "--node=" + spike.path("node").asString(),
                                "--at="
                                        + Instant.parse(spike.path("time").asString())
                                                .plusSeconds(120),
                                "--bundle=" + bundle)
                        .out())
                .contains("OOM_KILL")
                .doesNotContain("spike");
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
}
