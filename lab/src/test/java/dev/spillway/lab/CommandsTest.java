package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.Recording;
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
        assertThat(folder.resolve("r.html")).content().contains("marker evicted");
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
        assertThat(Fixtures.inChromium(report))
                .contains(
                        "<title>Spillway incident report</title>",
                        "&lt;script&gt;document.title",
                        "<polygon",
                        "<polyline",
                        "marker killed")
                .doesNotContain("<script", "<img", "NaN");
    }
}
