package dev.spillway.cli;

import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static dev.spillway.cli.Inputs.RELEASED;
import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What the first release, f88a778, wrote and offered still works. The files in released/1 are its own, and never change. */
class CompatibilityTest {
    @TempDir
    Path folder;

    @Test
    void theReleasedBundleOpensWithEveryRecord() throws IOException {
        List<Sample> samples = new ArrayList<>();
        List<Outcome> outcomes = new ArrayList<>();
        try (Bundle bundle = new Bundle(BUNDLE)) {
            bundle.samples(Span.ALL, sample -> samples.add(sample.value()));
            bundle.outcomes(Span.ALL, outcome -> outcomes.add(outcome.value()));
            assertThat(bundle.decisionList(Span.ALL))
                    .extracting(Decision::kind)
                    .containsExactly(Kind.POLICY, Kind.EVICT, Kind.EVICT, Kind.OOM_KILL, Kind.RELIEVED);
        }
        assertThat(samples).hasSize(85).allSatisfy(sample -> {
            assertThat(sample.node()).isEqualTo("guest");
            assertThat(sample.numaNodes()).hasSize(2);
        });
        assertThat(outcomes)
                .extracting(Outcome::result)
                .containsExactly(Result.INTENT, Result.EVICTED, Result.ALREADY_GONE);
    }

    @Test
    void theReleasedBundleStillVerifies() {
        Ran ran = spillway("replay", BUNDLE, "--verify");
        assertThat(ran.out()).startsWith("MATCH: 4 decisions reproduced from 85 samples");
        assertThat(ran.exitCode()).isZero();
    }

    @Test
    void theReleasedBundleStillMakesAReport() {
        Path report = folder.resolve("r.html");
        assertThat(spillway("report", BUNDLE, "--out", report).exitCode()).isZero();
        assertThat(report).content().contains("leaker", "marker evicted", "marker killed");
    }

    @Test
    void theReleasedBundleStillGivesAStatus() {
        assertSucceeded(
                spillway("status", "--bundle", BUNDLE), "guest", "711 MiB (51%)", "lab/Pod/leaker", "1 of 3 in 10 min");
    }

    @ParameterizedTest
    @CsvSource({"audit, audit.txt", "audit --output=json, audit.jsonl", "explain lab/leaker, explain.txt"})
    void aCommandPrintsForTheReleasedBundleWhatTheReleaseDid(String command, String file) throws IOException {
        Ran ran = spillway(Stream.concat(Stream.of(command.split(" ", -1)), Stream.of("--bundle", BUNDLE))
                .toArray());
        assertThat(ran.exitCode()).isZero();
        assertThat(ran.out()).isEqualTo(Files.readString(RELEASED.resolve(file)));
    }

    @Test
    void theSummaryBeginsWithTheReleasesColumns() throws IOException {
        List<String> released = Files.readAllLines(RELEASED.resolve("audit-summary.txt"));

        assertThat(spillway("audit", "--summary", "--bundle", BUNDLE)
                        .out()
                        .lines()
                        .limit(released.size()))
                .zipSatisfy(released, (line, before) -> assertThat(line).startsWith(before));
    }

    @Test
    void theReleasedPolicyFileKeepsItsMeaning() {
        PolicySet policies = PolicyFiles.load(RELEASED.resolve("policy.yaml").toString());
        Policy base = policies.forNode(Map.of());
        Policy batch = policies.forNode(Map.of("pool", "batch"));
        assertThat(base.runningOut().headroomBelow().of(100 * GIB)).isEqualTo(25 * GIB);
        assertThat(batch.runningOut().headroomBelow().of(100 * GIB)).isEqualTo(8 * GIB);
        assertThat(List.of(base, batch)).allSatisfy(policy -> {
            assertThat(policy.runningOut().trend()).hasSeconds(6);
            assertThat(policy.budgets().node().evictions()).isEqualTo(2);
            assertThat(policy.budgets().node().per()).hasMinutes(10);
            assertThat(policy.protections().namespaces()).containsExactly("payments");
            assertThat(policy.protections().selectors())
                    .singleElement()
                    .matches(selector ->
                            selector.matches(Map.of("tier", "database")) && !selector.matches(Map.of("tier", "web")));
            assertThat(policy.enforcement().covers("batch", Map.of())).isTrue();
            assertThat(policy.enforcement().covers("other", Map.of())).isFalse();
        });
    }

    /** policy-show.yaml is the release's own `policy show` of policy.yaml, so it has the defaults too. */
    @ParameterizedTest
    @ValueSource(strings = {"policy.yaml", "policy-show.yaml"})
    void everyValueOfTheReleasedPolicyIsStillInForce(String file) {
        assertThat(changedValues(RELEASED.resolve(file))).isEmpty();
    }

    @Test
    void aChangedPolicyValueIsNoticed() throws IOException {
        Path edited = Files.writeString(
                folder.resolve("p.yaml"),
                Files.readString(RELEASED.resolve("policy.yaml")).replace("trend: 6s", "trend: 7s"));
        assertThat(changedValues(edited)).containsExactly(".runningOut.trend: \"6s\"");
    }

    @Test
    void everyReleasedFlagJsonFieldAndPolicyKeyIsStillThere() throws IOException {
        List<String> released = Files.readAllLines(RELEASED.resolve("surface.txt"));
        assertThat(released).hasSize(619);
        assertThat(missingFromSurface(released)).isEmpty();
    }

    @Test
    void anInventedFlagJsonFieldOrPolicyKeyIsMissed() throws IOException {
        List<String> invented = List.of(
                "flag audit --invented",
                "flag audit --enforce",
                "flag invented --help",
                "json audit .candidates[].invented",
                "json status .candidates",
                "policy runningOut.invented");
        assertThat(missingFromSurface(invented)).isEqualTo(invented);
    }

    @Test
    void everyReleasedJavaTypeAndMemberIsStillThere() throws IOException {
        assertThat(Files.readAllLines(RELEASED.resolve("java-types.txt")))
                .hasSize(614)
                .allMatch(JavaTypes::has);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "dev.spillway.model.Invented",
                "dev.spillway.cli.CompletionCommand",
                "dev.spillway.model.Kind: static dev.spillway.model.Kind INVENTED",
                "dev.spillway.model.Candidate: String invented()",
                "dev.spillway.model.Candidate: int freesBytes()",
                "dev.spillway.model.Candidate: static long freesBytes()",
                "dev.spillway.model.Candidate: dev.spillway.model.Candidate(String)",
                "dev.spillway.model.Decision: List<String> candidates()",
                "dev.spillway.model.Durations: static Duration parse(long)"
            })
    void anInventedHiddenOrAlteredJavaSignatureIsMissed(String line) {
        assertThat(JavaTypes.has(line)).isFalse();
    }

    private List<String> missingFromSurface(List<String> lines) throws IOException {
        Set<String> today = Surface.today(folder);
        // surface.txt was read off printed text, and two kinds of line show it. It leaves out a key that opens a list
        // item...
        if (today.contains("policy protections.selectors.matchLabels.tier")) {
            today.add("policy protections.selectors.tier");
        }
        // ...and it has the help footer's example as a flag of commands that never took it.
        Stream.of("completion", "demo", "help", "pause", "policy", "record", "resume", "sample", "standalone")
                .filter(command -> spillway("help", command).out().contains("--topic-prefix"))
                .forEach(command -> today.add("flag " + command + " --topic-prefix"));
        return lines.stream().filter(line -> !today.contains(line)).toList();
    }

    /** The release's values that the file does not have today. */
    private static List<String> changedValues(Path policy) {
        List<String> changed = values(YAMLMapper.shared().readTree(RELEASED.resolve("policy-show.yaml")));
        changed.removeAll(values(Surface.shown(policy)));
        return changed;
    }

    private static List<String> values(JsonNode policy) {
        List<String> values = new ArrayList<>();
        Surface.walk("", policy, (path, value) -> {
            if (value.isEmpty() || value.path(0).isValueNode()) {
                values.add(path + ": " + value);
            }
        });
        return values;
    }
}
