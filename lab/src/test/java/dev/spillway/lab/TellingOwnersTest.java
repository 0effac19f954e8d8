package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Announcer;
import dev.spillway.actuator.eviction.Confirmation;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.FollowUps;
import dev.spillway.actuator.eviction.PodAlerts;
import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.rig.Alertmanager;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Prometheus;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.platform.service.ProbeServer;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** What an owner hears, through a real API server, Prometheus and Alertmanager. */
class TellingOwnersTest extends ActuatorRig {
    private Candidate replica(String name) {
        return run(
                pod(name)
                        .editMetadata()
                        .addToLabels("pod-template-hash", "abc")
                        .addNewOwnerReference()
                        .withController(true)
                        .withApiVersion("apps/v1")
                        .withKind("ReplicaSet")
                        .withName("cart-abc")
                        .withUid("u")
                        .endOwnerReference()
                        .endMetadata(),
                true);
    }

    private Decision caused(Decision decision, PodRef pod) {
        return Records.edited(
                decision,
                Decision.class,
                json -> json.set(
                        "causes",
                        JsonMapper.shared()
                                .valueToTree(List.of(new Cause(pod, GIB, 3 * GIB, null, PodState.RUNNING)))));
    }

    @Test
    void describingTheDeploymentShowsAnEventThatIsCompleteByItself() throws Exception {
        plane.admin()
                .resource(new DeploymentBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName("cart")
                        .endMetadata()
                        .withNewSpec()
                        .withNewSelector()
                        .addToMatchLabels("app", "cart")
                        .endSelector()
                        .withNewTemplate()
                        .withNewMetadata()
                        .addToLabels("app", "cart")
                        .endMetadata()
                        .withSpec(pod("any").build().getSpec())
                        .endTemplate()
                        .endSpec()
                        .build())
                .create();
        cluster = resources.add(new KubeCluster(
                ControlPlane.config(plane.kubeconfigOf("actuator")),
                "spillway",
                new Telemetry("test"),
                "https://spillway.example/"));
        Candidate leaker = replica("cart-abc-1");
        Decision decision = caused(decision(leaker), leaker.pod());

        assertThat(results(decision)).containsExactly(Result.EVICTED);
        assertThat(Child.run(
                        Map.of(),
                        Tools.program("kubectl"),
                        "--kubeconfig=" + plane.adminKubeconfig(),
                        "-n",
                        namespace,
                        "describe",
                        "deployment",
                        "cart"))
                .contains(
                        "Spillway evicted " + leaker.pod().path(),
                        "uses 3072 MiB and requests 1024 MiB",
                        "2048 MiB beyond its request",
                        "https://spillway.example/#/incident?id=" + decision.id())
                .doesNotContain("`spillway ");
    }

    @Test
    void aHoldAnEvictionARefusalAndAKillReachAlertmanagerWithTheirWorkload() throws Exception {
        Telemetry telemetry = new Telemetry("actuator");
        Path folder = Tools.scratch("alerts");
        int metrics = Ports.free();
        resources.add(new ProbeServer("127.0.0.1:" + metrics, telemetry, () -> true));
        Alertmanager alertmanager = resources.add(new Alertmanager(folder));
        resources.add(new Prometheus(folder, Map.of("actuator", metrics), List.of(alertmanager.port())));
        ActuatorContext context = new ActuatorContext(
                cluster,
                journal,
                fleet,
                () -> PolicyFiles.load("default"),
                true,
                new Announcer(cluster, false, new PodAlerts(telemetry)),
                Confirmation.TRUSTING);
        Candidate kept = replica("kept");
        guard("kept");

        RemedyExecutor.execute(
                        context,
                        Records.edited(
                                Records.remedy(
                                        "hold", node, journal.nowMillis(), kept.pod(), RemedyKind.HOLD, GIB, false),
                                Decision.class,
                                json -> {
                                    json.put("rule", "AT_FENCE")
                                            .withObject("/remedies/0")
                                            .put("rule", "AT_FENCE")
                                            .put("reported", true);
                                }))
                .block();
        DecisionExecutor.execute(context, decision(kept)).block();
        DecisionExecutor.execute(context, decision(replica("evicted"))).block();
        FollowUps.of(
                        context,
                        Records.edited(
                                decision(),
                                Decision.class,
                                json -> json.put("kind", "OOM_KILL")
                                        .put("rule", "OOM_KILL_AT_WALL")
                                        .set("oomKilled", JsonMapper.shared().valueToTree(List.of(kept.pod())))))
                .block();

        Tools.await(
                "four alerts",
                () -> alertmanager.labels().stream()
                                .filter(labels -> labels.has("workload"))
                                .count()
                        == 4);
        assertThat(alertmanager.labels())
                .filteredOn(labels -> labels.has("workload"))
                .allMatch(labels -> labels.path("node").asString().equals(node)
                        && labels.path("namespace").asString().equals(namespace)
                        && labels.path("workload").asString().equals("Deployment/cart"))
                .map(labels -> labels.path("alertname").asString() + " "
                        + labels.path("cause").asString())
                .containsExactlyInAnyOrder(
                        "SpillwayPodHeld AT_FENCE",
                        "SpillwayPodNotEvicted BLOCKED_BY_PDB",
                        "SpillwayPodEvicted RUNNING_OUT",
                        "SpillwayKilledAtWall OOM_KILL_AT_WALL");
        assertThat(events(namespace)).map(event -> event.getReason()).contains("KilledAtWall");
    }
}
