package dev.spillway.policy.pods;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Requests;
import dev.spillway.policy.Annotations;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class FactsTest {
    private static PodFacts facts(String json) {
        return Facts.of(Pods.fromCase(JsonMapper.shared()
                .readTree(json.replace('\'', '"').replace("RM", RequestArithmetic.RECLAIMED_MEMORY))));
    }

    @Test
    void sidecarsRunBesideContainersAndUnderLaterInitContainers() {
        String pod =
                "{'name': 'p', 'overhead': {'memory': '1Mi'}, 'containers': [{'requests': {'memory': '3Mi', 'RM': '3Mi'}}, {}], 'initContainers': ["
                        + "{'restartPolicy': 'Always', 'requests': {'memory': '2Mi', 'RM': '2Mi'}}, {'requests': {'memory': '%s', 'RM': '0'}}]}";
        assertThat(facts(pod.formatted("1Mi")).requests())
                .isEqualTo(new Requests(6 * MIB, 0, MIB, 5 * MIB, 0, 205 * MIB, 300, false));
        assertThat(facts(pod.formatted("7Mi")).requests().memoryBytes()).isEqualTo(10 * MIB);
    }

    @Test
    void aResizeCountsAtItsLargest() {
        Pod pod = Pods.requesting(Pods.named("a", "p", "n"), "1Gi", "1", false)
                .withNewStatus()
                .addNewContainerStatus()
                .withName("main")
                .withNewResources()
                .addToRequests("memory", new Quantity("3Gi"))
                .endResources()
                .endContainerStatus()
                .endStatus()
                .build();
        assertThat(Facts.of(pod).requests().memoryBytes()).isEqualTo(3 * GIB);
    }

    @Test
    void classAndLevelComeFromResourcesAnnotationAndKoordinatorsLabel() {
        assertThat(Facts.of(Pods.requesting(Pods.named("a", "p", "n"), "1Gi", "1", true)
                                .build())
                        .qosClass())
                .isEqualTo(QosClass.GUARANTEED);
        assertThat(Facts.of(Pods.requesting(Pods.named("a", "p", "n"), "1Gi", "1", false)
                                .build())
                        .qosClass())
                .isEqualTo(QosClass.BURSTABLE);
        assertThat(facts("{'name': 'p', 'labels': {'koordinator.sh/qosClass': 'BE'}}"))
                .extracting(PodFacts::qosClass, PodFacts::qosLevel)
                .containsExactly(QosClass.BEST_EFFORT, QosLevel.RECLAIMED);
        assertThat(facts("{'name': 'p', 'annotations': {'katalyst.kubewharf.io/qos_level': 'Reclaimed'}}")
                        .qosLevel())
                .isEqualTo(QosLevel.INVALID);
    }

    @Test
    void aDeploymentStandsForItsReplicaSetsAndOtherAnnotationsAreLeftOut() {
        PodFacts facts = Facts.of(Pods.named("a", "web-7d4-x", "n")
                .editMetadata()
                .addToLabels("pod-template-hash", "7d4")
                .addToAnnotations("secret", "s")
                .addToAnnotations(Annotations.MEMORY_ENHANCEMENT, "{\"rss_overuse_threshold\": 1.5}")
                .addNewOwnerReference()
                .withController(true)
                .withKind("ReplicaSet")
                .withName("web-7d4")
                .endOwnerReference()
                .endMetadata()
                .build());
        assertThat(facts.ref().workload()).isEqualTo("Deployment/web");
        assertThat(facts.annotations())
                .isEqualTo(Map.of(Annotations.RSS_OVERUSE_THRESHOLD, "1.5", Annotations.SAFE_TO_EVICT, "true"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Deferred", "Infeasible"})
    void aResizeThatWasNotGrantedIsNotOwed(String reason) {
        Pod pod = Pods.requesting(Pods.named("a", "p", "n"), "40Gi", "1", false)
                .withNewStatus()
                .addNewCondition()
                .withType("PodResizePending")
                .withReason(reason)
                .endCondition()
                .addNewContainerStatus()
                .withName("main")
                .addToAllocatedResources("memory", new Quantity("4Gi"))
                .endContainerStatus()
                .endStatus()
                .build();
        assertThat(Facts.of(pod).requests().memoryBytes()).isEqualTo(4 * GIB);
    }

    @Test
    void anEphemeralVolumeIsLostWithItsPodAsAnEmptyDirIs() {
        assertThat(Facts.of(Pods.named("a", "p", "n")
                                .editSpec()
                                .addNewVolume()
                                .withName("scratch")
                                .withNewEphemeral()
                                .endEphemeral()
                                .endVolume()
                                .endSpec()
                                .build())
                        .localStorage())
                .isTrue();
    }
}
