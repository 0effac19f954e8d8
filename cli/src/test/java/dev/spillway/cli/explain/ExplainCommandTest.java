package dev.spillway.cli.explain;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.testkit.Ran;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainCommandTest {

    @Test
    void explainFindsADecisionByTheStartOfItsId() {
        assertSucceeded(spillway("explain", "bf91", "--bundle", BUNDLE), "EVICT bf91feb4dc0d2b5a on guest");
    }

    @Test
    void explainSaysWhyNothingWasEvictedAtAMoment() {
        assertSucceeded(
                spillway("explain", "--node=guest", "--at=2026-12-25T23:37:38Z", "--bundle", BUNDLE),
                "guest",
                "there was plenty of headroom");
    }

    @Test
    void explainFailsWhenKafkaIsAway() {
        assertFailed(spillway("explain", "lab/leaker"), "check --bootstrap-servers");
    }

    @ParameterizedTest
    @CsvSource({"lab/unknown, were not read", "leaker, write NAMESPACE/POD"})
    void explainExitsOneWhenNoDecisionMatches(String subject, String advice) {
        Ran ran = spillway("explain", subject, "--bundle", BUNDLE);
        assertThat(ran.exitCode()).isOne();
        assertThat(ran.err()).contains("No decision in this range", advice);
        assertThat(ran.out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "explain",
                "explain --at=1h",
                "explain --node=guest",
                "explain --node=a,b --at=1h",
                "explain lab/leaker --at=1h"
            })
    void explainNeedsEitherASubjectOrOneNodeAndAMoment(String line) {
        assertRefused(
                spillway((Object[]) line.split(" ", -1)),
                "give a decision's id, or NAMESPACE/POD, or one --node with --at");
    }
}
