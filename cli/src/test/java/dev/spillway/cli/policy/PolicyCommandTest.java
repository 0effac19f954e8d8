package dev.spillway.cli.policy;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyCommandTest {
    @TempDir
    Path folder;

    @Test
    void whatShowPrintsCheckAcceptsAsTheSamePolicy() throws IOException {
        Path shown = Files.writeString(
                folder.resolve("shown.yaml"),
                spillway("policy", "show", "katalyst").out());
        assertSucceeded(
                spillway("policy", "check", shown),
                "valid: policy " + PolicyFiles.load("katalyst").hash());
    }

    @Test
    void showPrintsTheDefaultPolicyWhenNoneIsNamed() throws IOException {
        assertSucceeded(
                spillway("policy", "show"), PolicyFiles.load("default").text().strip());
    }

    @Test
    void checkNamesTheLineOfAMisspeltKeyAndSuggestsTheRightOne() throws IOException {
        assertRefused(
                spillway("policy", "check", Inputs.misspeltPolicy(folder)),
                "p.yaml:2: thrasing is not a known key; did you mean 'thrashing'?");
    }

    @Test
    void showRefusesAnUnknownPolicy() {
        assertRefused(spillway("policy", "show", "invented"), "is neither a file nor one of");
    }

    @Test
    void policyNeedsShowOrCheck() {
        assertRefused(spillway("policy"), "Missing required subcommand");
    }

    @Test
    void strictFailsOnAWarningAloneAndPassesEveryBuiltInPolicy() throws IOException {
        Path nowhere = Files.writeString(folder.resolve("p.yaml"), "enforcement: {namespaces: []}");

        assertSucceeded(spillway("policy", "check", nowhere), "valid");
        assertThat(spillway("policy", "check", "--strict", nowhere).exitCode()).isOne();
        PolicyFiles.BUILT_IN.forEach(name -> assertSucceeded(spillway("policy", "check", "--strict", name), "valid"));
    }
}
