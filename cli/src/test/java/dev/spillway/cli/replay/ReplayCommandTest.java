package dev.spillway.cli.replay;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.cli.Spillway;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
    @TempDir
    Path folder;

    @Test
    void replayOfATraceListsItsDecisions() throws IOException {
        Ran ran = spillway("replay", Inputs.trace());
        assertSucceeded(ran, "HOLD", "EVICT", "STUCK", "lab/leaker");
        assertThat(ran.err()).contains("85 samples");
    }

    @Test
    void aDiffOfATraceIsTimedAsItsReplayIs() throws IOException {
        long seconds = Math.round(spillway("replay", Inputs.trace(), "-o=json")
                .json()
                .get(0)
                .path("elapsedSeconds")
                .asDouble());
        assertThat(spillway("replay", Inputs.trace(), "--policy=default", "--diff")
                        .out())
                .startsWith("ELAPSED")
                .containsPattern("\n" + seconds + " s +guest +SAME");
    }

    @Test
    void replayPrintsNoTerminalEscapeFromAPodsName() throws IOException {
        Path trace = Inputs.traceWithPods(folder, pods -> pods.replace("\"leaker\"", "\"leaker\\u001b[2J\""));
        assertThat(spillway("replay", trace).out()).contains("[2J").doesNotContain("\u001b");
    }

    @Test
    void verifyExitsOneWhenTheBundleLacksRecords() throws IOException {
        Ran ran = spillway("replay", Inputs.bundleWith(folder, "foreignRecords", 2), "--verify");
        assertThat(ran.exitCode()).isOne();
        assertThat(ran.out()).contains("MISSING_HISTORY: 2 records could not be read", "NO MATCH");
    }

    @Test
    void replayFailsWhenKafkaIsAway() {
        assertFailed(spillway("replay"), "check --bootstrap-servers");
    }

    @Test
    void replayRefusesATruncatedTrace() throws IOException {
        Path cut = Files.write(folder.resolve("cut.tar.gz"), Arrays.copyOf(Files.readAllBytes(Inputs.ARCHIVE), 4096));
        assertRefused(spillway("replay", cut), "truncated or damaged");
    }

    @Test
    void replayRefusesAFolderThatIsNoTrace() {
        assertRefused(spillway("replay", folder), "is not one trace");
    }

    @Test
    void replayRefusesAMissingInput() {
        assertRefused(spillway("replay", folder.resolve("absent")), "does not exist");
    }

    @Test
    void replayRefusesABundleOfALaterFormat() throws IOException {
        assertRefused(
                spillway("replay", Inputs.bundleWith(folder, "formatVersion", 99)),
                "has bundle format 99",
                "upgrade spillway");
    }

    @Test
    void aTraceCannotBeVerified() throws IOException {
        assertRefused(spillway("replay", Inputs.trace(), "--verify"), "no recorded decisions");
    }

    @Test
    void verifyTakesNoOtherPolicy() {
        assertRefused(spillway("replay", BUNDLE, "--verify", "--policy=katalyst"), "neither --policy nor --diff");
    }

    @Test
    void aDiffNeedsAPolicy() {
        assertRefused(spillway("replay", BUNDLE, "--diff"), "--diff needs the --policy");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            extends: default                     | extends: default                     | 0 | SAME         |
            extends: default                     | enforcement: {namespaces: [lab]}     | 0 | SAME         |
            extends: default                     | enforcement: {namespaces: [other]}   | 1 | NOW_DRY_RUN  |
            enforcement: {enabled: false}        | extends: default                     | 1 | NOW_ENFORCED |
            extends: default                     | budgets: {node: {evictions: 0}}      | 1 | SAME         | also differ in budgets
            """)
    void aDiffPassesOnlyIfThePoliciesAreSeenToActAlike(
            String then, String now, int exitCode, String change, String note) throws IOException {
        Ran ran = spillway(
                "replay",
                Inputs.bundleJudgedBy(folder, then),
                "--diff",
                "--exit-code",
                "-o=json",
                "--policy",
                Files.writeString(folder.resolve("p.yaml"), now));

        assertThat(ran.json()).extracting(row -> row.path("change").asString()).containsOnly(change);
        assertThat(ran.exitCode()).isEqualTo(exitCode);
        assertThat(ran.err()).matches(note == null ? "" : "(?s).*" + note + ".*");
    }

    @Test
    void aDiffShowsHolds() throws IOException {
        assertThat(spillway("replay", Inputs.trace(), "--diff", "--policy=gentle", "-o=json")
                        .json())
                .anyMatch(row -> row.path("kind").asString().equals("HOLD")
                        && row.at("/after/victim").asString().equals("lab/leaker"));
    }

    @Test
    void aBundleWhoseRangeEndsBeforeItBeginsOpens() throws IOException {
        Path bundle = Inputs.unzippedBundle(folder);
        Path manifest = bundle.resolve("manifest.json");
        Files.writeString(
                manifest, Files.readString(manifest).replaceFirst("(\"fromMillis\" *: *)\\d+", "$19999999999999"));

        assertSucceeded(spillway("replay", bundle), "lab/leaker");
        assertSucceeded(spillway("explain", "lab/leaker", "--bundle", bundle), "was evicted");
    }

    @Test
    void sigtermLeavesNoUnpackedTraceBehind() throws Exception {
        Process replay = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Spillway.class.getName(),
                        "replay",
                        "/dev/stdin")
                .start();
        try {
            // A pipe holds 64 KiB and so does the reader's buffer, so this returns only once some of it is unpacked.
            GZIPOutputStream stored = new GZIPOutputStream(replay.getOutputStream(), true) {
                {
                    def.setLevel(0);
                }
            };
            try (InputStream tar = new GZIPInputStream(Files.newInputStream(Inputs.ARCHIVE))) {
                stored.write(tar.readNBytes(1 << 20));
            }
            stored.flush();
            assertThat(folder).isNotEmptyDirectory();

            replay.toHandle().destroy();

            assertThat(replay.waitFor()).isEqualTo(143);
            assertThat(folder).isEmptyDirectory();
        } finally {
            replay.destroyForcibly();
        }
    }
}
