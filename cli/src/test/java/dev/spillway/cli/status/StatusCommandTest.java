package dev.spillway.cli.status;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class StatusCommandTest {

    @Test
    void statusAtAnEarlierMomentShowsTheEpisodeThenOpen() {
        Ran ran = spillway("status", "--bundle", BUNDLE, "--until=2026-12-25T23:37:45Z", "-o=json");
        assertThat(ran.exitCode()).isZero();
        assertThat(ran.json().get(0).at("/nodes/0/openEpisodes")).hasSize(1);
    }

    @Test
    void statusNamesANodeThatNeverReported() {
        Ran ran = spillway("status", "--bundle", BUNDLE, "--node=other");
        assertThat(ran.exitCode()).isZero();
        assertThat(ran.err()).contains("No node named other has reported");
    }

    @Test
    void statusFailsWhenKafkaIsAway() {
        assertFailed(spillway("status"), "check --bootstrap-servers");
    }

    @Test
    void statusRefusesAMomentThatIsNoTime() {
        assertRefused(spillway("status", "--bundle", BUNDLE, "--until=teatime"), "'teatime' is not a time");
    }

    @Test
    void statusHasNoCsv() {
        assertRefused(spillway("status", "--bundle", BUNDLE, "-o=csv"), "use table or json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            enforcement: {namespaces: []}     | enforcement.namespaces is empty
            enforcement: {nodeSelector: null} | enforcement.nodeSelector is empty
            enforcement: {enabled: false}     | enforcement.enabled is false
            enforcement: {namespaces: [shop]} |
            {enforcement: {enabled: false}, pools: [{name: a, nodeSelector: {}, policy: {enforcement: {enabled: true}}}]} |
            """)
    void statusSaysFirstWhenThePolicyEnforcesNowhere(String policy, String why, @TempDir Path folder)
            throws IOException {
        Path bundle = Inputs.bundleJudgedBy(folder, policy);

        assertThat(spillway("status", "--bundle", bundle).out())
                .startsWith(why == null ? "NODE" : "Spillway enforces NOWHERE, since the policy's " + why);
        assertThat(spillway("status", "--bundle", bundle, "-o=json")
                        .json()
                        .get(0)
                        .path("enforcesNowhere")
                        .stringValue(null))
                .isEqualTo(why);
    }

    @Test
    void statusNamesTheCauseAndTheTimeLeft() {
        JsonNode node = spillway("status", "--bundle", Inputs.ARCHIVE, "--until=1970-01-01T00:00:36Z", "-o=json")
                .json()
                .get(0)
                .at("/nodes/0");

        assertThat(node.path("cause").asString()).isEqualTo("lab/leaker");
        assertThat(node.path("secondsLeft").asInt()).isBetween(15, 35);
    }
}
