package dev.spillway.cli.export;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportCommandTest {
    @TempDir
    Path folder;

    @Test
    void anExportHoldsTheSameAuditAsItsSource() {
        assertSucceeded(
                spillway("export", "--bundle", BUNDLE, "--out", out()),
                "Wrote " + out(),
                "5 decisions, 3 outcomes, 85 samples");
        assertThat(spillway("audit", "--bundle", out(), "-o=json").json())
                .hasSize(4)
                .isEqualTo(spillway("audit", "--bundle", BUNDLE, "-o=json").json());
    }

    @Test
    void aCompactBundleIsSmallerAndGivesTheSameSamplesAndDecisions() throws IOException {
        Path whole = folder.resolve("whole.zip");
        assertSucceeded(spillway("export", "--bundle", BUNDLE, "--out", whole), "85 samples");
        assertSucceeded(spillway("export", "--bundle", BUNDLE, "--out", out(), "--compact"), "85 samples");

        assertThat(Files.size(out())).isLessThan(Files.size(whole));
        assertThat(samples(out(), Span.ALL)).hasSize(85).isEqualTo(samples(whole, Span.ALL));
        Span late = new Span(samples(whole, Span.ALL).get(50).timeMillis(), Span.ALL.toMillis(), Set.of());
        assertThat(samples(out(), late)).hasSize(35).isEqualTo(samples(whole, late));
        assertThat(spillway("replay", out()).out())
                .contains("leaker")
                .isEqualTo(spillway("replay", whole).out());
    }

    private static List<Logged<Sample>> samples(Path file, Span span) throws IOException {
        List<Logged<Sample>> samples = new ArrayList<>();
        try (Bundle bundle = new Bundle(file)) {
            bundle.samples(span, samples::add);
        }
        return samples;
    }

    @Test
    void exportReplacesAFileOnlyWhenForced() throws IOException {
        Files.writeString(out(), "precious");
        assertRefused(spillway("export", "--bundle", BUNDLE, "--out", out()), "pass --force");
        assertThat(out()).hasContent("precious");
        assertSucceeded(spillway("export", "--bundle", BUNDLE, "--out", out(), "--force"), "85 samples");
    }

    @Test
    void exportNeverReplacesItsInput() throws IOException {
        Files.copy(BUNDLE, out());
        assertRefused(spillway("export", "--bundle", out(), "--out", out(), "--force"), "is the input itself");
        assertThat(out()).hasSameBinaryContentAs(BUNDLE);
    }

    @Test
    void exportOnlyWarnsOfABundleWithNoSamples() {
        Ran ran = spillway("export", "--bundle", BUNDLE, "--node=other", "--out", out());
        assertSucceeded(ran, " 0 samples");
        assertThat(ran.err()).contains("warning: the bundle has no samples");
    }

    @Test
    void exportExitsOneWhenRecordsCouldNotBeRead() throws IOException {
        Ran ran = spillway("export", "--bundle", Inputs.bundleWith(folder, "foreignRecords", 2), "--out", out());
        assertThat(ran.exitCode()).isOne();
        assertThat(ran.err()).contains("the bundle lacks 2 records");
    }

    @Test
    void exportFailsAndLeavesNoFileWhenKafkaIsAway() {
        assertFailed(spillway("export", "--out", out()), "check --bootstrap-servers");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void exportNeedsAFileToWrite() {
        assertRefused(spillway("export", "--bundle", BUNDLE), "Missing required option", "--out");
    }

    private Path out() {
        return folder.resolve("out.zip");
    }
}
