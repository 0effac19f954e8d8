package dev.spillway.cli.report;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
    @TempDir
    Path folder;

    @Test
    void aReportOfATraceMarksItsOomKill() throws IOException {
        Path out = folder.resolve("r.html");
        assertSucceeded(spillway("report", Inputs.trace(), "--out", out, "-o=json"), out.toString());
        assertThat(out).content().contains("an OOM kill followed", "\"kind\":\"OOM_KILL\"}");
    }

    @Test
    void reportFailsAndLeavesNoFileWhenKafkaIsAway() {
        assertFailed(spillway("report", "--out", folder.resolve("r.html")), "check --bootstrap-servers");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void reportNeverReplacesItsInput() throws IOException {
        Path bundle = Files.copy(BUNDLE, folder.resolve("b.zip"));
        assertRefused(spillway("report", bundle, "--out", bundle), "is the input itself");
        assertThat(bundle).hasSameBinaryContentAs(BUNDLE);
    }

    @Test
    void reportRefusesAFolderThatDoesNotExist() {
        assertRefused(
                spillway("report", BUNDLE, "--out", folder.resolve("absent/r.html")),
                "a plain file in a folder that exists");
    }

    @Test
    void reportNeedsAFileToWrite() {
        assertRefused(spillway("report", BUNDLE), "Missing required option", "--out");
    }
}
