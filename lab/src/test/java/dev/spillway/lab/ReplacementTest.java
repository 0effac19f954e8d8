package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.Tainter;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Capacity;
import dev.spillway.model.Logged;
import dev.spillway.model.NumaCapacity;
import dev.spillway.model.Result;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where replacements land, with a real scheduler and controllers, on three nodes. Every workload prefers the node "a". */
class ReplacementTest {
    private static final Resources RESOURCES = new Resources();
    private static final List<String> NODES = List.of("a", "b", "c");

    /** So long that only the replacement can end a taint. */
    private static final String POLICY = "taint: {duration: 1h}";

    private static ControlPlane plane;
    private static KubeCluster cluster;

    private final String namespace = plane.namespace(Fixtures.unique("ns"), "baseline");

    /** A scheduler would bind the other tests' pods, so these have a control plane of their own. */
    @BeforeAll
    static void start() throws Exception {
        plane = RESOURCES.add(new ControlPlane(Tools.scratch("replacements"))).withControllers("statefulset");
        plane.startScheduler();
        NODES.forEach(name -> plane.node(name, Map.of("kubernetes.io/hostname", name)));
        plane.installChart(
                "--set=enforce=true,collector.remedies=false,ranker.replicas=0,actuator.replicas=0,topics.create=false");
        cluster = RESOURCES.add(new KubeCluster(
                ControlPlane.config(plane.kubeconfigOf("actuator")), "spillway", new Telemetry("test")));
        Tools.await("the node cache", () -> cluster.nodes().size() == NODES.size());
    }

    @AfterAll
    static void stop() {
        RESOURCES.close();
    }

    @BeforeEach
    void awaitNoTaint() {
        Tools.await(
                "no taint",
                () -> cluster.nodes().stream().allMatch(node -> node.taints().isEmpty())
                        && taints("a").isEmpty());
    }

    private static List<Taint> taints(String node) {
        return plane.admin().nodes().withName(node).get().getSpec().getTaints();
    }

    /** Returns its one pod, once that is bound. {@code more} are further fields of the pod's spec, each with its comma. */
    private Pod deploy(String kind, String more) {
        String name = Fixtures.unique("app");
        plane.admin().resource("""
                ---
                {apiVersion: apps/v1, kind: %1$s, metadata: {namespace: %2$s, name: %3$s},
                 spec: {selector: {matchLabels: {app: %3$s}}, template: {metadata: {labels: {app: %3$s}}, spec: {%4$s
                   containers: [{name: main, image: none}],
                   affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
                     {weight: 100, preference: {matchFields: [{key: metadata.name, operator: In, values: [a]}]}}]}}}}}}
                """.formatted(kind, namespace, name, more)).create();
        return awaitBound(name, "");
    }

    private Pod awaitBound(String app, String otherThanUid) {
        Supplier<Optional<Pod>> bound =
                () -> plane.admin().pods().inNamespace(namespace).withLabel("app", app).list().getItems().stream()
                        .filter(pod -> pod.getSpec().getNodeName() != null
                                && !pod.getMetadata().getUid().equals(otherThanUid))
                        .findFirst();
        Tools.await("a bound pod of " + app, () -> bound.get().isPresent());
        return bound.get().orElseThrow();
    }

    private String nodeOfReplacement(Pod pod) {
        return awaitBound(
                        pod.getMetadata().getLabels().get("app"),
                        pod.getMetadata().getUid())
                .getSpec()
                .getNodeName();
    }

    private static void evict(Pod pod, String policy) {
        MemoryJournal journal = new MemoryJournal(System.currentTimeMillis());
        Fleet fleet = new Fleet();
        NODES.forEach(node -> fleet.add(new Logged<>(
                0,
                0,
                journal.nowMillis(),
                new Capacity(node, 1, 0, 0, 0, 0, List.of(new NumaCapacity(0, 9 * GIB, 16, null))))));
        PolicySet policies = PolicyFiles.parse(policy, "policy");
        DecisionExecutor.execute(
                        new ActuatorContext(cluster, journal, fleet, () -> policies, true),
                        Records.evict(
                                Fixtures.unique("d"),
                                pod.getSpec().getNodeName(),
                                journal.nowMillis(),
                                Records.candidate(Facts.of(pod).ref(), true)))
                .block();
        assertThat(journal.records())
                .extracting(record -> record.value().result())
                .containsExactly(Result.INTENT, Result.EVICTED);
    }

    /** As the kubelet does once the containers have stopped. */
    private static void finishOff(Pod pod) {
        plane.admin().resource(pod).withGracePeriod(0).delete();
    }

    @Test
    void twentyOfTwentyReplacementsGoToAnotherNodeWhereWithoutTheTaintOneComesBack() {
        Pod control = deploy("Deployment", "");
        evict(control, "taint: {enabled: false}");
        assertThat(nodeOfReplacement(control)).isEqualTo("a");

        List<Pod> pods =
                Stream.generate(() -> deploy("Deployment", "")).limit(20).toList();
        assertThat(pods).extracting(pod -> pod.getSpec().getNodeName()).containsOnly("a");
        List<String> landings = new ArrayList<>();
        for (Pod pod : pods) {
            evict(pod, POLICY);
            landings.add(nodeOfReplacement(pod));
            awaitNoTaint();
        }
        assertThat(landings).hasSize(20).isSubsetOf("b", "c");
    }

    @Test
    void theTaintWaitsForAStatefulSetsReplacementAndMeanwhileNoOtherOfThreeNodesIsTainted() {
        Pod onB = deploy("StatefulSet", "nodeName: b,");
        Pod pod = deploy("StatefulSet", "");
        evict(pod, POLICY);
        evict(onB, POLICY);
        assertThat(taints("a"))
                .extracting(Taint::getKey, Taint::getEffect)
                .containsExactly(tuple(Tainter.KEY, "NoSchedule"));
        assertThat(taints("b")).isEmpty();

        finishOff(pod);
        assertThat(nodeOfReplacement(pod)).isNotEqualTo("a");
        awaitNoTaint();
    }

    @Test
    void aNodeIsNotTaintedForAPodThatFitsNowhereElseOrToleratesIt() {
        for (String spec :
                List.of("nodeSelector: {kubernetes.io/hostname: a},", "tolerations: [{operator: Exists}],")) {
            evict(deploy("StatefulSet", spec), POLICY);
            assertThat(taints("a")).isEmpty();
        }
    }

    /** Spillway's own fit ignores ports, so it takes the other nodes to have room. */
    @Test
    void aReplacementThatTheSchedulerCanPlaceNowhereElseIsNotLeftPending() {
        String port =
                "initContainers: [{name: proxy, image: none, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}],";
        plane.admin()
                .namespaces()
                .withName(namespace)
                .edit(found -> new NamespaceBuilder(found)
                        .editMetadata()
                        .withLabels(Map.of())
                        .endMetadata()
                        .build());
        List.of("b", "c").forEach(node -> deploy("Deployment", port + "nodeName: " + node + ","));
        Pod pod = deploy("StatefulSet", port);
        evict(pod, POLICY);
        assertThat(taints("a")).hasSize(1);

        finishOff(pod);
        assertThat(nodeOfReplacement(pod)).isEqualTo("a");
    }

    @Test
    void aTaintThatNoReplicaRemembersIsLiftedByItsTimeAsIsReleaseTwosAndNobodyElsesIs() {
        change(
                plane.admin(),
                node -> node.editSpec()
                        .addToTaints(
                                taint("theirs", "NoSchedule"),
                                taint(Tainter.KEY, "NoSchedule"),
                                taint("spillway.dev/memory-pressure", "NoSchedule"))
                        .endSpec());

        Tools.await("the taints to be lifted", () -> taints("c").size() == 1);
        assertThat(taints("c")).extracting(Taint::getKey).containsExactly("theirs");
        change(plane.admin(), node -> node.editSpec().withTaints(List.of()).endSpec());
    }

    @Test
    void theActuatorMayChangeNothingOfANodeButItsOwnTaint() throws IOException {
        change(
                plane.admin(),
                node -> node.editSpec()
                        .addToTaints(taint("theirs", "NoSchedule"))
                        .endSpec());
        try (KubernetesClient actuator = KubeCluster.connect(ControlPlane.config(plane.kubeconfigOf("actuator")))) {
            List<UnaryOperator<NodeBuilder>> changes = List.of(
                    node -> node.editSpec()
                            .addToTaints(taint("another", "NoSchedule"))
                            .endSpec(),
                    node -> node.editSpec()
                            .addToTaints(taint(Tainter.KEY, "NoExecute"))
                            .endSpec(),
                    node -> node.editSpec().withTaints(List.of()).endSpec(),
                    node -> node.editSpec().withUnschedulable(true).endSpec(),
                    node -> node.editMetadata().addToAnnotations("a", "b").endMetadata(),
                    node -> node.editMetadata().withLabels(Map.of()).endMetadata());
            assertThat(changes)
                    .allSatisfy(edit -> assertThatThrownBy(() -> change(actuator, edit))
                            .hasMessageContaining("nothing of a node but its own NoSchedule taint"));
        } finally {
            change(plane.admin(), node -> node.editSpec().withTaints(List.of()).endSpec());
        }
    }

    private static Taint taint(String key, String effect) {
        return new TaintBuilder()
                .withKey(key)
                .withValue("1000")
                .withEffect(effect)
                .build();
    }

    private static void change(KubernetesClient client, UnaryOperator<NodeBuilder> edit) {
        client.nodes()
                .withName("c")
                .edit(node -> edit.apply(new NodeBuilder(node)).build());
    }

    @ParameterizedTest
    @CsvSource({
        "'enforce=true,collector.remedies=false', true",
        "'enforce=true,collector.remedies=false,policy.taint.enabled=false', false",
        "'enforce=fences,collector.remedies=true', false",
        "enforce=false, false"
    })
    void theRightsToSteerComeWithEvictions(String values, boolean granted) throws Exception {
        String roles =
                String.join("", ChartTest.objects(ChartTest.render("--no-hooks", "--set=" + values), "ClusterRole"));
        assertThat(List.of(roles.contains("watch, patch]"), roles.contains("[pods], verbs: [get, list]")))
                .containsOnly(granted);
    }
}
