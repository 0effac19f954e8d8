package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands' cases that need a broker or a browser. The rest are beside each command. */
class CommandsTest {
    private static final String HOSTILE = "</title><script>document.title='ran'</script><img src=x>";

    @TempDir
    Path folder;

    @Test
    void demoPassesReplaysDecisionsThroughTheBrokerAndEvictsTheLeaker() {
        List<JsonNode> demo = Fixtures.spillway("demo", "--output", "json", "--report=" + folder.resolve("r.html"))
                .json();
        List<JsonNode> replay = Fixtures.spillway("replay", Recording.ARCHIVE.toString(), "--output", "json")
                .json();
        Function<JsonNode, String> contract =
                line -> Stream.of("id", "kind", "node", "numaNode", "rule", "elapsedSeconds", "candidates")
                        .map(line::required)
                        .toList()
                        .toString();
        assertThat(demo.stream().filter(line -> line.has("kind")).map(contract).toList())
                .isEqualTo(replay.stream().map(contract).toList());
        assertThat(replay.get(0).at("/candidates/0/namespace").asString()).isEqualTo("lab");
        assertThat(demo)
                .filteredOn(line -> line.path("result").asString("").equals("EVICTED"))
                .extracting(line -> line.path("name").asString(), line -> line.path("decisionId"))
                .containsExactly(tuple(
                        "leaker",
                        replay.stream()
                                .filter(line -> line.path("kind").asString().equals("EVICT"))
                                .findFirst()
                                .orElseThrow()
                                .path("id")));
        assertThat(folder.resolve("r.html")).content().contains("evicted it");
    }

    @Test
    void hostileTextStaysTextInChromium() throws Exception {
        Path report = folder.resolve("report.html");
        try (Trace trace = Trace.open(Recording.ARCHIVE)) {
            Path home = trace.frames().get(0).getParent();
            Files.writeString(
                    home.resolve("pods.json"),
                    Files.readString(home.resolve("pods.json"))
                            .replace("\"leaker\"", "\"" + HOSTILE + "\\u001b[2J\"")
                            .replace("\"guest\"", "\"" + HOSTILE + "\""));
            assertThat(Fixtures.spillway("report", home.toString(), "--out", report.toString())
                            .exitCode())
                    .isZero();
        }
        Browser browser = Fixtures.browser();
        browser.open(report.toUri().toString());
        browser.awaitText("h1", HOSTILE, "an OOM kill followed");
        browser.find("canvas");
        for (String link : List.of(
                ".crumbs a",
                "nav a[href^='#/workloads']",
                "main td.name a[title*='script']",
                "nav a[href^='#/value']",
                "nav a[href^='#/incidents']")) {
            String before = browser.text("main");
            browser.find(link).click();
            Tools.await("the next view", () -> !browser.text("main").equals(before));
            assertThat(browser.text("main")).contains(HOSTILE).doesNotContain("NaN", "undefined");
            assertThat(browser.driver().findElements(org.openqa.selenium.By.cssSelector("#app script, #app img")))
                    .isEmpty();
            assertThat(browser.driver().getTitle()).endsWith("Spillway");
        }
        assertThat(browser.errors()).isEmpty();
    }
}
