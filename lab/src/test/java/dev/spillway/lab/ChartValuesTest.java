package dev.spillway.lab;

import static dev.spillway.lab.ChartTest.objects;
import static dev.spillway.lab.ChartTest.render;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real Helm makes of values that grant a right or widen a scope. */
class ChartValuesTest {
    @TempDir
    Path folder;

    private String renderWith(String values) throws Exception {
        return render("--no-hooks", "--values=" + Files.writeString(folder.resolve("values.yaml"), values));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                             | false
            {taint: {enabled: false}}                                      | false
            {taint: null, pools: [{name: a, policy: null}]}                | false
            {taint: {enabled: true}}                                       | true
            {pools: [{policy: {}}, {policy: {taint: {enabled: true}}}]}    | true
            """)
    void theActuatorMayPatchNodesOnlyWhereTaintsAreEnabled(String policy, boolean patches) throws Exception {
        assertThat(String.join("", objects(renderWith("policy: " + policy), "ClusterRole"))
                        .contains("patch"))
                .isEqualTo(patches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {ownLimit: {evictNamespaces: [a], resizeNamespaces: []}}                     | false
            {ownLimit: {resizeNamespaces: [a]}}                                          | true
            {pools: [{policy: null}, {policy: {ownLimit: {resizeNamespaces: [a]}}}]}     | true
            """)
    void theActuatorMayResizeOnlyWhereANamespaceIsListed(String policy, boolean resizes) throws Exception {
        assertThat(String.join("", objects(renderWith("policy: " + policy), "ClusterRole"))
                        .contains("resources: [pods/resize], verbs: [patch]"))
                .isEqualTo(resizes);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{extends: gentle}",
                "{remedies: {move: {enabled: true}}}",
                "{pools: [{policy: {remedies: {move: {enabled: true}}}}]}"
            })
    void movesNeedACollectorThatMayWrite(String policy) throws Exception {
        assertThatThrownBy(() -> renderWith("policy: " + policy)).hasMessageContaining("Set collector.remedies=true");
        assertThat(objects(renderWith("collector: {remedies: true}\npolicy: " + policy), "Role"))
                .anyMatch(role -> role.contains("create, update, delete"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            collector: {nodeSelector: null}                            | collector.nodeSelector is null
            actuator: {nodeSelector: null}                             | actuator.nodeSelector is null
            policy: {enforcement: {nodeSelector: null}}                | nodeSelector has no term left
            policy: {enforcement: {nodeSelector: {matchLabels: null}}} | nodeSelector has no term left
            """)
    void aSelectorThatLostItsLastEntryIsRefused(String values, String reason) {
        assertThatThrownBy(() -> renderWith(values)).hasMessageContaining(reason);
    }

    @Test
    void aSelectorWithATermLeavesTheNamespacesOut() throws Exception {
        assertThat(objects(renderWith("policy: {enforcement: {nodeSelector: {matchLabels: {a: b}}}}"), "ConfigMap"))
                .singleElement()
                .asString()
                .contains("a: b")
                .doesNotContain("namespaces");
    }

    @ParameterizedTest
    @CsvSource({"'', true", "'metricsFrom: []', false", "'metricsFrom: null', false"})
    void anEmptyListOfScrapersAdmitsNobody(String scrapers, boolean admits) throws Exception {
        String policy = objects(renderWith("networkPolicy: {enabled: true, " + scrapers + "}"), "NetworkPolicy")
                .get(0);
        assertThat(policy).contains("policyTypes: [Ingress, Egress]");
        assertThat(policy.contains("ingress:")).isEqualTo(admits);
    }

    @ParameterizedTest
    @CsvSource({
        "false, null, false, false",
        "false, true, false, false",
        "fences, true, true, false",
        "true, true, true, true",
        "true, false, false, true"
    })
    void onlyACollectorThatKeepsFencesIsRootAndHasItsFencesLifted(
            String enforce, String remedies, boolean writes, boolean evicts) throws Exception {
        String rendered = renderWith("{enforce: " + enforce + ", collector: {remedies: " + remedies + "}}");
        String collector = objects(rendered, "DaemonSet").get(0);
        assertThat(List.of(
                        "SPILLWAY_REMEDIES",
                        "runAsUser: 0",
                        "/host/sys/fs/cgroup, readOnly: false",
                        "/run/spillway",
                        "name: lift-fences"))
                .allSatisfy(
                        sign -> assertThat(collector.contains(sign)).as(sign).isEqualTo(writes));
        assertThat(rendered).contains("{name: SPILLWAY_ENFORCE, value: \"" + evicts + "\"}");
        assertThat(objects(rendered, "Deployment")).noneMatch(service -> service.contains("runAsUser: 0"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            enforce: true                                   | state collector.remedies
            enforce: fences                                 | needs collector.remedies=true
            {enforce: fences, collector: {remedies: false}} | needs collector.remedies=true
            enforce: 'false'                                | enforce
            """)
    void enforcementThatLeavesTheCollectorsRightsOpenIsRefused(String values, String reason) {
        assertThatThrownBy(() -> renderWith(values)).hasMessageContaining(reason);
    }

    @Test
    void theTrialBrokerMayServeFences() throws Exception {
        assertThat(renderWith("{enforce: fences, collector: {remedies: true}, trialKafka: {enabled: true}}"))
                .contains("kind: StatefulSet", "SPILLWAY_REMEDIES");
    }
}
