package dev.spillway.policy.file;

import static dev.spillway.model.Units.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.model.BadInputException;
import dev.spillway.policy.Amount;
import dev.spillway.policy.Guards;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.Protections;
import dev.spillway.policy.Rules;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyFilesTest {
    private static final String POOLS = """
            extends: katalyst
            reserve: 512Mi
            pools:
              - name: big
                nodeSelector:
                  matchLabels: {size: "64", zone: "null"}
                policy:
                  runningOut: {enabled: true, trend: 10s}
            """;

    @TempDir
    Path folder;

    @Test
    void aPoolOverridesTheFileWhichOverridesWhatItExtends() {
        PolicySet set = PolicyFiles.parse(POOLS, "p.yaml");
        Policy big = set.forNode(Map.of("size", "64", "zone", "null"));
        assertThat(set.forNode(Map.of("size", "64")).runningOut().enabled()).isFalse();
        assertThat(big.runningOut())
                .extracting(Rules.RunningOut::enabled, Rules.RunningOut::trend)
                .containsExactly(true, Duration.ofSeconds(10));
        assertThat(big.reserve()).isEqualTo(new Amount(0, 512 * MIB));
        assertThat(big.katalyst().numaWatermark().enabled()).isTrue();
    }

    @Test
    void theEffectiveTextParsesToTheSamePolicy() {
        PolicySet set = PolicyFiles.parse(POOLS, "p.yaml");
        assertThat(PolicyFiles.parse(set.text(), "again")).isEqualTo(set);
    }

    @Test
    void aFileAsEditorsSaveItGivesTheSamePolicy() throws IOException {
        for (byte[] saved : List.of(
                ("\uFEFF" + POOLS.replace("\n", "\r\n")).getBytes(UTF_8),
                POOLS.getBytes(StandardCharsets.UTF_16),
                ("---\n# note\n" + POOLS.replace("512Mi", "'512Mi'  ") + "---\n").getBytes(UTF_8))) {
            assertThat(PolicyFiles.load(
                            Files.write(folder.resolve("p.yaml"), saved).toString()))
                    .isEqualTo(PolicyFiles.parse(POOLS, "p"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            thrashing:/  headroomBelw: 20%                   | p:2: thrashing.headroomBelw is not a known key; did you mean 'headroomBelow'?
            nodeFit: off/protection: {}                       | p:2: protection is not a known key; did you mean 'protections'?
            thrashing:/  headroomBelow: 30                   | p:2: thrashing.headroomBelow cannot be '30'
            thrashing:/  headroomBelow: 500m                 | cannot be '500m'
            thrashing:/  headroomBelow: 2,5%                 | cannot be '2,5%'
            reserve: 1Gi + 2Gi                  | reserve cannot be '2Gi'
            grace:/  urgent: 0s                               | p:2: grace.urgent must be between 1s and 24h
            grace:/  urgent: 5                                | a duration with a unit
            victims:/  ranking: [priorty.pod]                 | did you mean 'priority.pod'?
            katalyst: {numaWatermark: {timesThreshold: 0}}    | must be at least 1
            taint:/  enabled: true/  enabled: false           | p:3: taint.enabled is given twice
            protections: {namespaces: ['prod-*']}             | not a namespace's name
            protections: {selectors: [{}]}                    | would protect every pod
            protections: {namespaces: prod}                   | must be a list
            extends: katalist                                 | did you mean 'katalyst'?
            pools: [{name: a, policy: {}}]                    | pools[0].nodeSelector is missing
            a: [                                              | not valid YAML
            `# nothing`                                       | the policy is empty
            budgets: &b {node: *b}                            | with its aliases written out, it is past the limit
            protections:/  selectors:/  - matchLabels: {a: “b”} | p:3: protections.selectors[0].matchLabels.a has '“b”', which no label's value can be: it has typographic quotes
            protections: {selectors: [{matchExpressions: [{key: a, operator: In, values: ['b, c']}]}]} | it has a comma
            protections: {selectors: [{matchExpressions: [{key: 'a b', operator: Exists}]}]} | which no label's key can be
            protections: {selectors: [{matchExpressions: [{key: a, operator: Gt, values: [x]}]}]} | must be one whole number
            enforcement: {nodeSelector: {matchLabels: {pool: 'gpu-*'}}} | which no label's value can be
            apiVersion: v1/kind: ConfigMap/data: {}           | is a Kubernetes object, not a policy
            """)
    void anErrorNamesLineKeyAndCause(String text, String message) {
        assertThatThrownBy(() -> PolicyFiles.parse(text.replace('/', '\n'), "p"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFilePastTheLimitIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("big.yaml"), "#".repeat(300_000));
        assertThatThrownBy(() -> PolicyFiles.load(file.toString())).hasMessageContaining("256 KiB");
    }

    @Test
    void aBadEditKeepsTheLastGoodPolicyAndAGoodOneTakesOver() throws IOException {
        Path file = Files.writeString(folder.resolve("p.yaml"), "nodeFit: off");
        ReloadingPolicy policy = new ReloadingPolicy(file.toString());
        Files.writeString(file, "nodeFit: of");
        assertThatThrownBy(policy::reload).isInstanceOf(BadInputException.class);
        Files.writeString(file, "nodeFit: require");
        policy.reload();
        assertThat(policy.get().base().nodeFit()).isEqualTo(Guards.NodeFit.OFF);
        policy.reload();
        assertThat(policy.get().base().nodeFit()).isEqualTo(Guards.NodeFit.REQUIRE);
    }

    @Test
    void everyErrorIsToldOnceThoughPoolsInheritIt() {
        assertThatThrownBy(() -> PolicyFiles.parse("""
                        thrasing: {}
                        grace: {urgent: 5, shared: soon}
                        pools:
                          - {name: a, nodeSelector: {matchLabels: {Example.com/a: b}}, policy: {nodeFit: of}}
                          - {name: b, nodeSelector: {matchLabels: {example.com/a: ""}}, policy: {}}
                        """, "p"))
                .satisfies(error -> assertThat(error.getMessage().lines().map(line -> line.split(" ", 3)[1]))
                        .containsExactly(
                                "thrasing",
                                "grace.shared",
                                "grace.urgent",
                                "pools[0].nodeSelector.matchLabels",
                                "pools[0].policy.nodeFit"));
    }

    @Test
    void aSelectorThatAnEarlierReleaseRecordedStillOpens() {
        assertThat(PolicyFiles.recorded("protections: {selectors: [{matchLabels: {a: 'b, c'}}]}", "record", 1)
                        .base()
                        .protections()
                        .selectors())
                .hasSize(1);
    }

    @Test
    void aHundredPoolsCanShareOneAnchor() {
        String pools = IntStream.range(1, 100)
                .mapToObj(i -> "- {name: p" + i + ", nodeSelector: {}, policy: *shared}\n")
                .collect(Collectors.joining());

        assertThat(PolicyFiles.parse(
                                "pools:\n- {name: p, nodeSelector: {}, policy: &shared {nodeFit: off}}\n" + pools, "p")
                        .pools())
                .hasSize(100)
                .allMatch(pool -> pool.policy().nodeFit() == Guards.NodeFit.OFF);
    }

    @Test
    void aPoolsProtectionsAddToTheFiles() {
        Protections pool = PolicyFiles.parse("""
                protections: {namespaces: [a], selectors: [{matchLabels: {x: y}}]}
                pools: [{name: p, nodeSelector: {}, policy: {protections: {namespaces: [b], selectors: []}}}]
                """, "p").forNode(Map.of()).protections();

        assertThat(pool.namespaces()).containsExactly("a", "b");
        assertThat(pool.selectors()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "namespaces: []",
                "namespaces:\n  # - batch",
                "nodeSelector:",
                "nodeSelector: {}",
                "nodeSelector:\n    matchLabels:",
                "nodeSelector: {matchExpressions: []}"
            })
    void anEmptyEnforcementScopeIsNowhereThoughAnEarlierEngineRecordedItAsEverywhere(String scope) throws IOException {
        String text = "enforcement:\n  " + scope;
        PolicyFiles.Checked checked = PolicyFiles.check(
                Files.writeString(folder.resolve("p.yaml"), text).toString());

        assertThat(checked.warnings()).singleElement().asString().contains("is empty, so nothing is enforced");
        assertThat(List.of(
                        checked.policies(),
                        PolicyFiles.recorded(checked.policies().text(), "record", 3)))
                .allMatch(policies -> !policies.base().enforcement().covers("batch", Map.of("a", "b")));
        assertThat(PolicyFiles.recorded(text, "record", 2).base().enforcement().covers("batch", Map.of()))
                .isTrue();
        assertThat(PolicyFiles.load("default").base().enforcement().covers("batch", Map.of()))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "{matchLabels: null}", "{matchLabels: {}}", "{matchExpressions: []}"})
    void aSelectorThatHasLostItsEntriesMatchesNothing(String selector) {
        PolicySet policies = PolicyFiles.parse(
                "katalyst: {rssOveruse: {selector: %s}}\npools: [{name: p, nodeSelector: %<s, policy: {}}]"
                        .formatted(selector),
                "p");

        assertThat(policies.poolOf(Map.of("a", "b"))).isNull();
        assertThat(policies.base().katalyst().rssOveruse().selector().matches(Map.of("a", "b")))
                .isFalse();
        assertThat(PolicyFiles.parse(policies.text(), "again")).isEqualTo(policies);
    }

    @ParameterizedTest
    @ValueSource(strings = {"extends: default", "numaAnnotationNamespaces:", "numaAnnotationNamespaces: [hpc]"})
    void theNumaAnnotationCountsOnlyWhereListed(String text) {
        Policy policy = PolicyFiles.parse(text, "p").base();

        assertThat(policy.believesNumaAnnotation("tenant")).isFalse();
        assertThat(policy.believesNumaAnnotation("hpc")).isEqualTo(text.contains("hpc"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"128Mi + 2%", "2%+128Mi", "128 Mi  +  2 %"})
    void aReserveIsASizeAndAShareInEitherOrder(String text) {
        assertThat(PolicyFiles.parse("reserve: " + text, "p").base().reserve()).isEqualTo(new Amount(0.02, 128 * MIB));
    }

    @Test
    void aRetiredKeyOpensAndItsValueGoesToWhatReplacedIt() throws IOException {
        Path file = Files.writeString(
                folder.resolve("old.yaml"), "lastResort: {enabled: false}\nneed: {stall: 35%}\nvictims: {margin: 5%}");

        PolicyFiles.Checked checked = PolicyFiles.check(file.toString());

        assertThat(checked.policies().base().stuck().enabled()).isFalse();
        assertThat(checked.policies().base().thrashing().stall().fraction()).isEqualTo(0.35);
        assertThat(checked.warnings())
                .hasSize(3)
                .anyMatch(line -> line.contains("old.yaml:3: victims.margin is retired") && line.contains("`reserve`"));
    }

    @Test
    void everyValueThatIsOutOfRangeIsReportedAndNoOther() {
        String text = """
                grace: {reclaimed: 0s, shared: 0s, urgent: soon}
                breaker: {share: 200%, minNodes: 1, window: 48h}
                victims: {backoff: 5m, maxBackoff: 9h}
                numaAnnotationNamespaces: [Shop]
                pools: [{name: a, nodeSelector: {}, policy: {grace: {dedicated: 0s}}}]
                """;

        assertThat(org.assertj.core.api.Assertions.catchThrowable(() -> PolicyFiles.parse(text, "p"))
                        .getMessage()
                        .lines()
                        .map(line -> line.split(" ", -1)[1]))
                .containsExactlyInAnyOrder(
                        "grace.reclaimed",
                        "grace.shared",
                        "grace.urgent",
                        "breaker.share",
                        "breaker.minNodes",
                        "breaker.window",
                        "victims.maxBackoff",
                        "numaAnnotationNamespaces",
                        "pools[0].policy.grace.dedicated");
    }
}
