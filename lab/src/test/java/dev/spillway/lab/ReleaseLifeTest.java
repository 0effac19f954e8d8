package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.actuator.kube.Tainter;
import dev.spillway.collector.lease.NodeLease;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.NodeKey;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.orders.OrderMaps;
import dev.spillway.policy.pause.Pause;
import dev.spillway.testkit.Ran;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A release through upgrades, a pause and an uninstall, with real Helm, API server and controllers. */
class ReleaseLifeTest {
    private static final String CHART = Tools.ROOT.resolve("k8s/chart").toString();

    @AutoClose
    private ControlPlane plane;

    private Path folder;
    private String notes;

    @BeforeEach
    void install() throws Exception {
        folder = Tools.scratch("release");
        plane = new ControlPlane(folder).withControllers("garbage-collector-controller");
        plane.node("a", Map.of());
        notes = plane.installChart("--set=enforce=true,collector.remedies=true,policy.taint.enabled=true");
    }

    @Test
    void aPauseIsSaidFirstEverywhereAndATimedOneEndsByItself() throws Exception {
        Kafka kafka = Fixtures.kafka();
        assertThat(notes).contains("ENFORCING");
        assertThat(spillway("pause", "--for=2h", "--reason=drill").exitCode()).isZero();
        Pause pause = new PauseSwitch(plane.admin(), "spillway").inForce().orElseThrow();
        assertThat(Duration.between(pause.since(), pause.until())).hasHours(2);

        String words = "Spillway is PAUSED since " + pause.since() + " by admin, until " + pause.until() + ": drill";
        assertThat(spillway(Fixtures.flags(kafka, "status")).out()).startsWith(words);
        assertThat(spillway(Fixtures.flags(kafka, "doctor")).out()).startsWith("WARN  pause     " + words);
        JsonNode json =
                spillway(Fixtures.flags(kafka, "status", "-o=json")).json().get(0);
        assertThat(json.path("paused").asBoolean()).isTrue();
        assertThat(json.at("/pause/until").asString()).isEqualTo(pause.until().toString());
        assertThat(upgrade()).contains(words).doesNotContain("ENFORCING");

        kubectl("patch", "configmap", Pause.NAME, "--patch={\"data\": {\"until\": \"soon\"}}");
        assertThat(upgrade()).contains("until `spillway resume`").doesNotContain("ENFORCING");

        spillway("pause", "--for=1s");
        Tools.await(
                "the pause's end",
                () -> new PauseSwitch(plane.admin(), "spillway").reason().isEmpty());
        assertThat(kubectl("get", "configmaps")).contains(Pause.NAME);
        assertThat(spillway(Fixtures.flags(kafka, "status")).out()).startsWith("NODE");
        assertThat(upgrade()).contains("ENFORCING").doesNotContain("PAUSED");
    }

    @Test
    void commentingOutTheLastNamespaceEnforcesNowhereThroughLaterUpgrades() throws Exception {
        assertThat(policyText()).doesNotContain("enforcement");
        Path values = Files.writeString(folder.resolve("values.yaml"), """
                enforce: true
                collector: {remedies: true}
                policyCheck: {enabled: false}
                policy:
                  enforcement:
                    namespaces:
                    # - shop
                """);
        assertThat(plane.helm(Stream.of("upgrade", "spillway", CHART, "--values=" + values)))
                .contains("NOWHERE")
                .doesNotContain("ENFORCING");
        assertEnforcesNowhere();
        upgrade("--set=image.tag=next");
        assertEnforcesNowhere();

        upgrade("--set=policy.enforcement.namespaces={shop}");
        assertThat(PolicyFiles.parse(policyText(), "policy")
                        .base()
                        .enforcement()
                        .namespaces())
                .containsExactly("shop");
        assertThat(upgrade("--set-json=policy.enforcement.namespaces=[]")).contains("NOWHERE");
        assertEnforcesNowhere();
    }

    private void assertEnforcesNowhere() {
        assertThat(policyText()).contains("namespaces: []");
        assertThat(PolicyFiles.parse(policyText(), "policy").enforcesNowhere()).isTrue();
    }

    @Test
    void fencesAloneWarnOfTheWallAndTheirPodCarriesTheWholeScript() throws Exception {
        plane.node("linux", Map.of("kubernetes.io/os", "linux"));
        assertThat(upgrade("--set=enforce=fences"))
                .contains("FENCES", "OOM-KILLED")
                .doesNotContain("ENFORCING");
        assertThat(awaitPod("collector").getSpec().getContainers().get(1).getCommand())
                .containsExactly(
                        "/bin/sh",
                        "-c",
                        Files.readString(Path.of(CHART, "files/lift-fences.sh")),
                        "lift-fences",
                        "/run/spillway");
    }

    @Test
    void theRightToLiftATaintLastsAsLongAsOneStands() throws Exception {
        taint(Tainter.KEY);
        upgrade("--set=policy.taint.enabled=false");
        assertThat(kubectl("get", "clusterrole", "spillway-spillway-actuator", "-o=yaml"))
                .contains("- patch");
        assertThat(Tainter.liftAll(plane.admin())).containsExactly("a");
        upgrade();
        assertThat(kubectl("get", "clusterrole", "spillway-spillway-actuator", "-o=yaml"))
                .doesNotContain("- patch");
    }

    /** There is no kubelet, so the test runs the hook's command itself, with the hook's own account. */
    @Test
    void anUninstallLeavesOnlyTheTopicsAndKeepsThePauseWhileAnActuatorRuns() throws Exception {
        assertThatThrownBy(() -> upgrade("--set=policyCheck.enabled=true", "--timeout=1s"))
                .hasMessageContaining("pre-upgrade");
        assertThat(kubectl("get", "jobs")).contains("spillway-policy-check");
        leaveOneOfEverything();
        String slowActuator = awaitPod("actuator").getMetadata().getName();
        kubectl("patch", "pod", slowActuator, "--patch={\"metadata\": {\"finalizers\": [\"test/slow\"]}}");

        FutureTask<String> uninstall = new FutureTask<>(() -> plane.helm(Stream.of("uninstall", "spillway")));
        new Thread(uninstall).start();
        Pod hook = awaitPod("clean-up");
        assertThat(hook.getSpec().getServiceAccountName()).isEqualTo("spillway-clean-up");
        List<String> arguments = hook.getSpec().getContainers().get(0).getArgs();
        Path account = plane.kubeconfigOf("clean-up");
        Ran early = Fixtures.spillwayAs(
                account,
                Stream.concat(arguments.stream(), Stream.of("--wait=0")).toArray(String[]::new));
        assertThat(early.exitCode()).isOne();
        assertThat(early.err()).contains("spillway-actuator", "is still there");
        assertThat(kubectl("get", "configmaps")).contains(Pause.NAME);

        kubectl("patch", "pod", slowActuator, "--patch={\"metadata\": {\"finalizers\": null}}");
        Ran ran = Fixtures.spillwayAs(account, arguments.toArray(String[]::new));
        assertThat(ran.exitCode()).as("%s", ran).isZero();
        assertThat(ran.out()).contains("delete pvc data-trial", "--delete --topic 'spillway\\.(samples|");
        plane.admin()
                .resource(hook)
                .editStatus(pod -> new PodBuilder(pod)
                        .editStatus()
                        .withPhase("Succeeded")
                        .endStatus()
                        .build());
        assertThat(uninstall.get()).contains("uninstalled");

        Tools.await("the pods to go", () -> kubectl("get", "pods").contains("No resources"));
        assertThat(kubectl(
                                "get",
                                "all,configmaps,secrets,serviceaccounts,roles,rolebindings,pdb,pvc,resourcequotas,leases",
                                "-o=name")
                        .lines())
                .containsExactlyInAnyOrder(
                        "configmap/kube-root-ca.crt",
                        "serviceaccount/default",
                        "persistentvolumeclaim/data-trial",
                        "lease.coordination.k8s.io/theirs");
        assertThat(kubectl(
                        "get",
                        "clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings",
                        "-o=name"))
                .doesNotContain("spillway");
        assertThat(plane.admin().nodes().withName("a").get().getSpec().getTaints())
                .extracting(Taint::getKey)
                .containsExactly("theirs");
    }

    private void leaveOneOfEverything() throws Exception {
        taint(Tainter.KEY);
        taint("theirs");
        spillway("pause");
        plane.admin()
                .configMaps()
                .inNamespace("spillway")
                .resource(OrderMaps.write("a", List.of(), null))
                .create();
        kubectl("create", "--filename=" + Files.writeString(folder.resolve("claim.yaml"), """
                apiVersion: v1
                kind: PersistentVolumeClaim
                metadata:
                  name: data-trial
                  labels: {app.kubernetes.io/name: spillway, app.kubernetes.io/component: trial-kafka}
                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                """));
        plane.admin()
                .leases()
                .inNamespace("spillway")
                .resource(new LeaseBuilder()
                        .withNewMetadata()
                        .withName("theirs")
                        .endMetadata()
                        .build())
                .create();
        try (KubernetesClient collector =
                KubeCluster.connect(ControlPlane.config(plane.kubeconfigOfCollectorOn("a")))) {
            NodeLease.write(collector, "spillway", "a", NodeKey.generate());
        }
        plane.admin()
                .pods()
                .inNamespace("spillway")
                .withField("status.phase", "Succeeded")
                .delete();
    }

    private Pod awaitPod(String part) {
        var pods = plane.admin().pods().inNamespace("spillway").withLabel("app.kubernetes.io/component", part);
        Tools.await("a pod of " + part, () -> !pods.list().getItems().isEmpty());
        return pods.list().getItems().get(0);
    }

    private void taint(String key) {
        plane.admin()
                .nodes()
                .withName("a")
                .edit(node -> new NodeBuilder(node)
                        .editSpec()
                        .addToTaints(new TaintBuilder()
                                .withKey(key)
                                .withValue("99999999999")
                                .withEffect("NoSchedule")
                                .build())
                        .endSpec()
                        .build());
    }

    private String policyText() {
        return plane.admin()
                .configMaps()
                .inNamespace("spillway")
                .withName("spillway-policy")
                .get()
                .getData()
                .get("policy.yaml");
    }

    private String upgrade(String... flags) throws IOException, InterruptedException {
        return plane.helm(Stream.concat(Stream.of("upgrade", "spillway", CHART, "--reuse-values"), Stream.of(flags)));
    }

    private Ran spillway(String... arguments) throws IOException {
        return Fixtures.spillwayAs(plane.adminKubeconfig(), arguments);
    }

    private String kubectl(String... arguments) throws IOException, InterruptedException {
        return Child.run(
                Map.of(
                        "KUBECONFIG",
                        plane.adminKubeconfig().toString(),
                        "KUBECACHEDIR",
                        folder.resolve("cache").toString()),
                Stream.concat(Stream.of(Tools.program("kubectl"), "--namespace=spillway"), Stream.of(arguments))
                        .toArray(String[]::new));
    }
}
