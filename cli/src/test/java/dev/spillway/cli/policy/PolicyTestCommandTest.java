package dev.spillway.cli.policy;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Inputs;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTestCommandTest {
    private static final String QUIET_POOL = """
            protections: {namespaces: [pay]}
            pools:
              - name: quiet
                nodeSelector: {matchLabels: {pool: quiet}}
                policy: {protections: {namespaces: [lab]}}
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void saveIncidents() throws IOException {
        assertSucceeded(spillway("export", "--bundle", Inputs.trace(), "--out", folder.resolve("leak.zip")), "Wrote");
        Inputs.traceWithPods(Files.createDirectory(folder.resolve("trace")), pods -> pods);
    }

    private Ran test(Object policy, String verdicts) throws IOException {
        return spillway(
                "policy",
                "test",
                policy,
                "--expect",
                Files.writeString(folder.resolve("v.json"), verdicts.replace('\'', '"')));
    }

    private Path quietPool() throws IOException {
        return Files.writeString(folder.resolve("pools.yaml"), QUIET_POOL);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'victim': 'leaker', 'numaNode': 0, 'from': 11, 'by': 33} | 0",
                "[{'victim': 'lab/leaker'}, {'kind': 'MOVE', 'victim': null}] | 0",
                "{'victim': 'db'} | 1",
                "{'victim': null} | 1",
                "{'victim': 'leaker', 'numaNode': null} | 1",
                "{'victim': 'leaker', 'by': 20} | 1",
                "{'victim': 'leaker', 'from': 40} | 1",
                "{'kind': 'HOLD', 'victim': 'leaker'} | 0",
                "{'kind': 'EVICT', 'victim': 'leaker', 'by': 33} | 1",
                "{'victim': null, 'names': 'db'} | 1"
            })
    void everyPartOfAVerdictCanFailIt(String verdict, int exitCode) throws IOException {
        assertThat(test("default", "{'leak': " + verdict + "}").exitCode()).isEqualTo(exitCode);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{} | no verdicts",
                "{'leak': {'victm': null}} | unknown key victm",
                "{'leak': {'by': 3}} | needs a victim",
                "{'leak': []} | needs a victim",
                "{'leak': {'victim': 'a', 'by': '3s'}} | as its by",
                "{'leak': {'victim': null, 'kind': 'EVIKT'}} | unknown kind",
                "{'leak': {'victim': null, 'node': 'other'}} | no samples of the node other",
                "{'lost': {'victim': null}} | no lost.tar.gz",
                "{'leak': {'victim': null}, 'leak': {'victim': 'a'}} | Duplicate"
            })
    void aVerdictThatCouldNotFailIsRefused(String verdicts, String words) throws IOException {
        assertRefused(test("default", verdicts), words);
    }

    @Test
    void aTracesOwnLabelsChooseItsPool() throws IOException {
        assertThat(test(quietPool(), "{'trace': {'victim': null}}").exitCode()).isOne();

        Files.writeString(folder.resolve("trace/node.json"), "{\"metadata\": {\"labels\": {\"pool\": \"quiet\"}}}");
        assertSucceeded(test(quietPool(), "{'trace': {'victim': null}}"), "ok");
    }

    @Test
    void aDiffOfSeveralInputsFailsOnADifferenceOnlyWhenAsked() throws IOException {
        Object[] same = {
            "replay",
            folder.resolve("leak.zip"),
            folder.resolve("trace"),
            "--diff",
            "--policy",
            quietPool(),
            "--exit-code"
        };
        assertSucceeded(spillway(same), "leak.zip:", "trace:", "SAME");

        Ran quiet = spillway(
                "replay",
                folder.resolve("trace"),
                "--diff",
                "--policy",
                quietPool(),
                "--node-labels=pool=quiet",
                "--exit-code");
        assertThat(quiet.out()).contains("DROPPED");
        assertThat(quiet.exitCode()).isOne();
    }

    @Test
    void showGivesWhatAppliesInOnePoolAsAPolicyOfItsOwn() throws IOException {
        String byName = spillway("policy", "show", quietPool(), "--pool=quiet").out();

        assertThat(byName)
                .contains("pay", "lab")
                .doesNotContain("pools:")
                .isEqualTo(spillway("policy", "show", quietPool(), "--node-labels=a=b,pool=quiet")
                        .out());
        assertThat(spillway("policy", "show", quietPool(), "--node-labels=pool=other")
                        .out())
                .contains("In no pool", "pay")
                .doesNotContain("lab\n", "lab]");
        assertSucceeded(
                spillway("policy", "check", Files.writeString(folder.resolve("one.yaml"), byName)), "0 node pools");
        assertRefused(spillway("policy", "show", quietPool(), "--pool=loud"), "it has [quiet]");
    }
}
