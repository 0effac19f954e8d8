package dev.spillway.policy;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodFacts;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.PodFields;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class ProtectionsTest {
    private static final Policy DEFAULT = PolicyFiles.load("default").base();

    private static ModelPod pod() {
        return new ModelNode("n", 1, GIB).pod("p");
    }

    @Test
    void eachBuiltInProtectionApplies() {
        Map<Protection, ModelPod> pods = Map.of(
                Protection.CRITICAL,
                pod().priority(2_000_000_000),
                Protection.STATIC,
                pod().annotated(Annotations.CONFIG_SOURCE, "file"),
                Protection.SPILLWAY,
                pod().labelled("app.kubernetes.io/name", "spillway"),
                Protection.OPT_OUT,
                pod().annotated(Annotations.PROTECT, "True"),
                Protection.DAEMON_SET,
                pod().ownedBy("DaemonSet", "d"),
                Protection.KAFKA,
                pod().labelled("strimzi.io/kind", "Kafka"),
                Protection.SAFE_TO_EVICT,
                pod().annotated(Annotations.SAFE_TO_EVICT, "false"),
                Protection.DO_NOT_DISRUPT,
                pod().annotated(Annotations.DO_NOT_DISRUPT, "30m"));
        pods.forEach((protection, pod) ->
                assertThat(DEFAULT.protections().of(pod.facts())).contains(protection));
        assertThat(DEFAULT.protections()
                        .of(pod().annotated(Annotations.CONFIG_MIRROR, "").facts()))
                .contains(Protection.STATIC);
        assertThat(DEFAULT.protections()
                        .of(Facts.of(Pods.named("a", "p", "n")
                                .editMetadata()
                                .addToAnnotations(Annotations.QOS_LEVEL, "system_cores")
                                .endMetadata()
                                .build())))
                .contains(Protection.SYSTEM_CORES);
    }

    @Test
    void theOthersApplyOnlyWhenThePolicySaysSo() {
        PodFacts facts = Facts.of(Pods.named("pay", "p", "n")
                .editMetadata()
                .addToLabels("tier", "db")
                .addToAnnotations(Annotations.CONFIG_SOURCE, "api")
                .endMetadata()
                .build());
        assertThat(DEFAULT.protections().of(facts)).isEmpty();
        Map.of(
                        "namespaces: [pay]",
                        Protection.NAMESPACE,
                        "selectors: [{matchExpressions: [{key: tier, operator: In, values: [db]}]}]",
                        Protection.SELECTOR)
                .forEach((key, protection) -> assertThat(PolicyFiles.parse("protections: {" + key + "}", "p")
                                .base()
                                .protections()
                                .of(facts))
                        .contains(protection));
    }

    @Test
    void graceIsCappedButNeverZeroAndNeverCutForGuaranteedOrStatefulPods() {
        GraceCaps caps = DEFAULT.grace();
        assertThat(caps.secondsFor(pod().reclaimed(0).grace(600).facts(), false))
                .isEqualTo(15);
        assertThat(caps.secondsFor(pod().grace(600).facts(), false)).isEqualTo(60);
        assertThat(caps.secondsFor(pod().grace(600).facts(), true)).isEqualTo(3);
        assertThat(caps.secondsFor(pod().grace(0).facts(), true)).isEqualTo(1);
        assertThat(caps.secondsFor(pod().grace(600).guaranteed(GIB).facts(), true))
                .isEqualTo(600);
        assertThat(caps.secondsFor(pod().grace(600).ownedBy("StatefulSet", "s").facts(), true))
                .isEqualTo(600);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | {}                                    | {}                                |
                  | {}                                    | {}                                | OWNERLESS
            false | {}                                    | {}                                | OWNERLESS
                  | {}                                    | {"CA/safe-to-evict": "true"}      |
            true  | {"emptyDir": {}}                      | {}                                | LOCAL_STORAGE
            true  | {"emptyDir": {"sizeLimit": "1Gi"}}    | {"CA/safe-to-evict": "true"}      |
            true  | {"emptyDir": {}}                      | {"CA/VOLUMES": "logs, data"}      |
            true  | {"emptyDir": {}}                      | {"CA/VOLUMES": "logs,database"}   | LOCAL_STORAGE
                  | {"emptyDir": {}}                      | {"CA/VOLUMES": "data"}            | OWNERLESS
            true  | {"emptyDir": {"medium": "Memory"}}    | {}                                |
            true  | {"emptyDir": {"medium": "HugePages"}} | {}                                |
            true  | {"hostPath": {"path": "/var/log"}}    | {}                                |
            """)
    void byDefaultNoPodGoesThatWouldBeLostOrLoseItsData(
            Boolean controller, String volume, String annotations, Protection expected) {
        Pod pod = JsonMapper.shared()
                .readValue(
                        """
                {"metadata": {"annotations": %s, "ownerReferences": [%s]}, "spec": {"volumes": [%s]}}""".formatted(
                                        annotations
                                                .replace("CA", "cluster-autoscaler.kubernetes.io")
                                                .replace("VOLUMES", "safe-to-evict-local-volumes"),
                                        controller == null
                                                ? ""
                                                : "{\"kind\": \"ReplicaSet\", \"name\": \"r\", \"controller\": "
                                                        + controller + "}",
                                        volume),
                        Pod.class);
        pod.getSpec().getVolumes().get(0).setName("data");

        assertThat(List.of(pod, PodFields.keep(List.of(pod)).get(0)))
                .allSatisfy(each ->
                        assertThat(DEFAULT.protections().of(Facts.of(each))).isEqualTo(Optional.ofNullable(expected)));
    }
}
