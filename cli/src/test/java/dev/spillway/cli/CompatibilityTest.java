package dev.spillway.cli;

import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Ran;
import dev.spillway.wire.Codec;
import dev.spillway.wire.ContainerFiles;
import dev.spillway.wire.RecordType;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the releases stored still opens. The files under released/1 are f88a778's own and those under released/2 are 4e48943's. They never change. */
class CompatibilityTest {
    /** The list was taken from --help, whose footer gives this flag as an example under commands that never had it. */
    private static final String ONLY_IN_THE_FOOTER =
            "flag (completion|demo|help|pause|policy|record|release|resume|sample|standalone) --topic-prefix";

    /** The changelog says how to move from these. */
    private static final String REPLACED_BY_ASSESSMENT = "json summary \\.(ending|endedBy|score)";

    /** The changelog has its upgrade step. */
    private static final String RETIRED = " --keep-resident";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "1/incident.zip, 85, POLICY EVICT EVICT OOM_KILL RELIEVED, INTENT EVICTED ALREADY_GONE",
        "2/incident.zip, 36, POLICY HOLD HOLD EVICT, ORDER_INTENT HELD ORDER_INTENT HELD INTENT EVICTED",
        "2/incident-compact.zip, 36, POLICY HOLD HOLD EVICT, ORDER_INTENT HELD ORDER_INTENT HELD INTENT EVICTED"
    })
    void aBundleOpensWithTheKindsAndResultsThatItHad(String file, int samples, String kinds, String results)
            throws IOException {
        List<Outcome> outcomes = new ArrayList<>();
        try (Bundle bundle = new Bundle(RELEASED.resolve(file))) {
            bundle.outcomes(Span.ALL, outcome -> outcomes.add(outcome.value()));
            assertThat(bundle.decisionList(Span.ALL))
                    .map(decision -> decision.kind().name())
                    .containsExactly(kinds.split(" ", -1));
            assertThat(bundle.policyAt(bundle.nowMillis()).base().enforcement().covers("any", Map.of()))
                    .isTrue();
        }
        assertThat(outcomes).map(outcome -> outcome.result().name()).containsExactly(results.split(" ", -1));
        assertThat(samplesOf(file))
                .hasSize(samples)
                .allMatch(sample -> sample.numaNodes().size() == 2);
    }

    @Test
    void storedChangesGiveTheSameSamplesAsWholeOnes() throws IOException {
        assertThat(samplesOf("2/incident-compact.zip")).isEqualTo(samplesOf("2/incident.zip"));
    }

    private static List<Sample> samplesOf(String file) throws IOException {
        List<Sample> samples = new ArrayList<>();
        try (Bundle bundle = new Bundle(RELEASED.resolve(file))) {
            bundle.samples(Span.ALL, sample -> samples.add(sample.value()));
        }
        return samples;
    }

    /** A release put the same bodies on its topics as into its bundles, behind Avro's single-object header. */
    @ParameterizedTest
    @ValueSource(strings = {"1/incident.zip", "2/incident.zip", "2/incident-compact.zip"})
    void theRecordsOfItsTopicsOpenToo(String file) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(RELEASED.resolve(file))) {
            for (RecordType<?> type : List.of(RecordType.SAMPLE, RecordType.DECISION, RecordType.OUTCOME)) {
                assertOpensFromATopic(type, zip.getPath(type.topicSuffix() + ".avro"));
            }
        }
    }

    private static <T> void assertOpensFromATopic(RecordType<T> type, Path file) throws IOException {
        Codec<T> codec = new Codec<>(type, "topic", null);
        try (DataFileStream<GenericRecord> stored =
                        new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>());
                DataFileStream<Logged<T>> opened = ContainerFiles.read(type, Files.newInputStream(file))) {
            BinaryMessageEncoder<Object> topic = new BinaryMessageEncoder<>(
                    GenericData.get(), stored.getSchema().getField("value").schema());
            assertThat(stored.hasNext()).isTrue();
            for (GenericRecord record : stored) {
                assertThat(codec.decode(topic.encode(record.get("value")).array()))
                        .isEqualTo(opened.next().value());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1/incident.zip", "2/incident.zip"})
    void everyCommandReadsABundleAndVerifySaysWhichEngineItNeeds(String file) {
        Path bundle = RELEASED.resolve(file);
        assertSucceeded(spillway("audit", "--bundle", bundle), "lab/leaker", "EVICTED");
        assertSucceeded(spillway("explain", "lab/leaker", "--bundle", bundle), "EVICTED");
        assertSucceeded(spillway("status", "--bundle", bundle), "guest", "1 of 3 in 10 min");
        assertSucceeded(spillway("replay", bundle), "EVICT", "lab/leaker");
        assertThat(spillway("report", bundle, "--out", folder.resolve("r.html")).exitCode())
                .isZero();
        assertThat(folder.resolve("r.html")).content().contains("leaker", "evicted it");

        Ran verified = spillway("replay", bundle, "--verify");
        assertThat(verified.exitCode()).isOne();
        assertThat(verified.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("OTHER_ENGINE: engine version " + file.charAt(0)),
                        line -> assertThat(line).startsWith("NOT VERIFIED"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1/policy.yaml", "2/policy.yaml"})
    void aPolicyFileKeepsItsMeaning(String file) {
        PolicySet policies = PolicyFiles.load(RELEASED.resolve(file).toString());

        assertThat(policies.all()).hasSize(2).allSatisfy(policy -> {
            assertThat(policy.protections().namespaces()).contains("payments");
            assertThat(policy.victims().ranking()).hasSize(4);
            assertThat(policy.enforcement().covers("batch", Map.of())).isTrue();
            assertThat(policy.enforcement().covers("other", Map.of())).isFalse();
        });
    }

    @Test
    void aRetiredKeyGetsOneLineThatNamesWhatReplacedIt() {
        PolicyFiles.Checked checked =
                PolicyFiles.check(RELEASED.resolve("2/policy.yaml").toString());

        assertThat(checked.policies()
                        .forNode(Map.of("pool", "batch"))
                        .protections()
                        .namespaces())
                .containsExactly("payments", "ledger");
        assertThat(checked.warnings())
                .filteredOn(line -> line.contains("keepProtections"))
                .singleElement()
                .asString()
                .contains("policy.yaml:16", "always add to the file's");
    }

    @Test
    void everyReleasedFlagAndJsonFieldIsStillThereAndEveryPolicyKeyOpens() throws IOException {
        List<String> released = Files.readAllLines(RELEASED.resolve("2/surface.txt"));

        assertThat(Surface.today(folder))
                .containsAll(released.stream()
                        .filter(line -> !line.startsWith("policy ") && !line.matches(ONLY_IN_THE_FOOTER))
                        .filter(line -> !line.endsWith(RETIRED) && !line.matches(REPLACED_BY_ASSESSMENT))
                        .toList());
        // A recorded policy has every key of its release.
        try (Bundle bundle = new Bundle(RELEASED.resolve("2/incident.zip"))) {
            Path shown = Files.writeString(
                    folder.resolve("shown.yaml"),
                    bundle.decisionList(Span.ALL).get(0).policyText());
            assertSucceeded(spillway("policy", "check", shown), "valid");
        }
    }
}
