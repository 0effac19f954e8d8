package dev.spillway.cli.sample;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class SampleCommandTest {
    @TempDir
    Path folder;

    @Test
    void sampleGivesTheKernelsFiguresInBytes() throws IOException {
        Ran ran = spillway(
                "sample", "--root", Inputs.frame(), "--pods", Inputs.pods(), "--page-size", "4096", "--output", "json");
        assertThat(ran.exitCode()).isZero();
        JsonNode sample = ran.json().get(0);
        assertThat(sample.at("/numaNodes/0/lowWatermarkBytes").asLong()).isEqualTo(13_475 * 4096L);
        assertThat(sample.at("/pods/1/name").asString()).isEqualTo("db");
        assertThat(sample.at("/pods/1/numa/0/anonBytes").asLong()).isBetween(400 * MIB, 401 * MIB);
    }

    @Test
    void sampleShowsNumaNodesAndPodsAsTables() throws IOException {
        assertSucceeded(
                spillway("sample", "--root", Inputs.frame(), "--pods", Inputs.pods()), "HEADROOM", "lab/leaker");
    }

    @Test
    void theComposePodListIsTheRecordings() throws IOException {
        assertThat(Inputs.ROOT.resolve("k8s/compose/pods.json")).hasSameTextualContentAs(Inputs.pods());
    }

    @Test
    void sampleNamesTheKernelFileThatIsMissing() {
        assertRefused(spillway("sample", "--root", folder), "proc/meminfo cannot be read");
    }

    @Test
    void sampleRefusesAPageSizeThatIsNoPowerOfTwo() throws IOException {
        assertRefused(spillway("sample", "--root", Inputs.frame(), "--page-size=1000"), "power of two");
    }

    @Test
    void sampleRefusesAFileThatIsNoPodList() throws IOException {
        assertRefused(
                spillway("sample", "--root", Inputs.frame(), "--pods", Inputs.misspeltPolicy(folder)),
                "neither a PodList nor a Pod");
    }
}
