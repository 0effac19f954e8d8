package dev.spillway.cli.report;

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

class AuditCommandTest {
    @TempDir
    Path folder;

    @Test
    void auditListsOnlyTheDecisionsThatMatchEveryFilter() {
        Ran ran = spillway("audit", "--bundle", BUNDLE, "--pod=lab/leaker", "--result=evicted", "-o=json");
        assertThat(ran.exitCode()).isZero();
        assertThat(ran.json()).extracting(row -> row.path("id").asString()).containsExactly("bf91feb4dc0d2b5a");
    }

    @Test
    void aSummaryThatMatchesNothingSaysSoAndSucceeds() {
        Ran ran = spillway("audit", "--bundle", BUNDLE, "--summary", "--namespace=other");
        assertThat(ran.exitCode()).isZero();
        assertThat(ran.err()).contains("No episode or OOM kill matches.");
    }

    @Test
    void aNamespaceCannotBecomeAFormulaInASpreadsheet() throws IOException {
        Path trace = Inputs.traceWithPods(folder, pods -> pods.replace("\"lab\"", "\"=cmd()\""));
        assertThat(spillway("audit", "--bundle", trace, "-o=csv").out())
                .contains("'=cmd()/")
                .doesNotContain(",=cmd", ",\"=cmd");
    }

    @Test
    void auditFailsWhenKafkaIsAway() {
        assertFailed(spillway("audit"), "check --bootstrap-servers");
    }

    @Test
    void auditRefusesATimeWithNoZone() {
        assertRefused(spillway("audit", "--bundle", BUNDLE, "--since=2026-03-01T10:00"), "has no time zone");
    }

    @Test
    void auditRefusesARangeThatEndsBeforeItBegins() {
        assertRefused(spillway("audit", "--bundle", BUNDLE, "--since=1h", "--until=2h"), "the range is empty");
    }

    @Test
    void auditListsTheKindsWhenGivenAnUnknownOne() {
        assertRefused(spillway("audit", "--bundle", BUNDLE, "--kind=invented"), "--kind", "OOM_KILL");
    }

    @Test
    void aBundleCannotBeFollowed() {
        assertRefused(spillway("audit", "--bundle", BUNDLE, "--follow"), "--follow reads from Kafka");
    }
}
