package dev.spillway.lab;

import static dev.spillway.model.Units.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodRef;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.orders.OrderMaps;
import dev.spillway.policy.pause.Releases;
import dev.spillway.policy.pods.Facts;
import dev.spillway.ranker.RankerPipeline;
import dev.spillway.testkit.Ran;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A ranker, with an actuator and a collector as processes, under the accounts that the chart renders with remedies on. The node is a copy of a recorded frame. */
class RemedyPipelineTest {
    private final Resources resources = new Resources();
    private ControlPlane plane;
    private Kafka kafka;
    private Path folder;
    private Path frame;
    private Path fence;
    private Path policy;
    private PodRef leaker;
    private String node;
    private long uptimeSeconds;
    private long leakedBytes;

    @BeforeEach
    void startCluster() throws Exception {
        folder = Tools.scratch("remedies");
        kafka = Fixtures.kafka();
        // This reserve leaves NUMA node 0 no room, and nobody is evicted for it.
        policy = Files.writeString(folder.resolve("policy.yaml"), "{reserve: 700Mi + 10%, stuck: {enabled: false}}");
        plane = resources.add(new ControlPlane(folder));
        plane.installChart("--set=collector.remedies=true");
        Trace trace = resources.add(Trace.open(Recording.ARCHIVE));
        Recording.install(trace, plane, "lab");
        node = trace.node();
        frame = trace.frames().get(0);
        leaker = Facts.of(plane.admin()
                        .pods()
                        .inNamespace("lab")
                        .withName("leaker")
                        .get())
                .ref();
        try (Stream<Path> found = Files.find(
                frame,
                6,
                (path, attributes) ->
                        path.getFileName().toString().contains(leaker.uid().replace('-', '_')))) {
            fence = Files.writeString(found.findFirst().orElseThrow().resolve("memory.high"), "max\n");
        }
        Files.writeString(fence.getParent().getParent().resolveSibling("memory.high"), "max\n");
        uptimeSeconds = HostReader.uptimeMillis(new KernelFiles(frame)) / 1000;
        start("actuator").awaitReady();
        resources.add(RankerPipeline.start(
                kafka, () -> PolicyFiles.load(policy.toString()), new Telemetry("ranker"), sample -> {}));
    }

    @AfterEach
    void stopCluster() {
        resources.close();
    }

    private ServiceProcess start(String service, String... flags) throws IOException {
        return resources.add(ServiceProcess.start(
                service,
                folder,
                Map.of(
                        "KUBECONFIG",
                        plane.kubeconfigOf(service).toString(),
                        "SPILLWAY_POLICY",
                        policy.toString(),
                        "SPILLWAY_TRUST_SAMPLES",
                        "true"),
                List.of(),
                Fixtures.flags(kafka, flags)));
    }

    private ServiceProcess startCollector() throws IOException {
        return start("collector", "--remedies", "--root=" + frame, "--node-name=" + node, "--remedy-dir=" + folder)
                .awaitReady();
    }

    /** The recorded frame stands still, so the test moves its clock. The leaker grows by that much. */
    private void pass(long bytes) throws IOException {
        leakedBytes += bytes;
        WholeFile.replace(
                fence.resolveSibling("memory.stat"),
                out -> out.write(("anon " + (20 * MIB + leakedBytes) + "\n").getBytes(UTF_8)));
        WholeFile.replace(
                fence.resolveSibling("memory.current"),
                out -> out.write((20 * MIB + leakedBytes + "\n").getBytes(UTF_8)));
        uptimeSeconds++;
        WholeFile.replace(frame.resolve("proc/uptime"), out -> out.write((uptimeSeconds + ".00 0\n").getBytes(UTF_8)));
    }

    private void await(String what, Callable<Boolean> condition) {
        Tools.await(what, () -> {
            pass(MIB);
            return condition.call();
        });
    }

    private void hold() throws IOException {
        await("a standing fence", () -> !isLifted());
        pass(150 * MIB);
        await(
                "status to show the hold",
                () -> spillway(Fixtures.flags(kafka, "status")).contains("lab/leaker held at"));
    }

    private boolean isLifted() throws IOException {
        return Files.readString(fence).strip().equals("max");
    }

    private String spillway(String... arguments) throws IOException {
        Ran ran = Fixtures.spillwayAs(plane.adminKubeconfig(), arguments);
        assertThat(ran.exitCode()).as("%s", ran).isZero();
        return ran.out();
    }

    @Test
    void theNodeHoldsByItselfTheAuditFollowsAndTheFenceEndsInEveryWay() throws Exception {
        ServiceProcess collector = startCollector();
        hold();
        await(
                "its Event",
                () -> plane.admin().events().v1().events().inNamespace("lab").list().getItems().stream()
                        .anyMatch(event -> event.getReason().equals("MemoryHeld")));
        assertThat(spillway(Fixtures.flags(kafka, "audit")))
                .containsPattern("HOLD +AT_FENCE +lab/leaker +HELD +enforce");
        assertThat(collector.metric("spillway_collector_remedies{kind=\"HOLD\"}"))
                .isOne();
        assertThat(plane.admin()
                        .configMaps()
                        .inNamespace("spillway")
                        .withLabel(OrderMaps.LABEL)
                        .list()
                        .getItems())
                .isEmpty();

        for (String subject : List.of("lab/leaker", "--node=" + node, "--all")) {
            spillway("release", subject);
            await(
                    "the release",
                    () -> isLifted()
                            && !spillway(Fixtures.flags(kafka, "status")).contains("held at"));
            spillway("resume");
            hold();
        }
        await(
                "the three releases in the audit",
                () -> spillway(Fixtures.flags(kafka, "audit", "--kind=RELEASE", "--output=json"))
                                .lines()
                                .filter(line -> line.contains("an operator released it"))
                                .count()
                        == 3);

        spillway("pause");
        await(
                "the pause to take the wall down",
                () -> Files.readString(fence.resolveSibling("memory.max"))
                        .strip()
                        .equals("max"));
        assertThat(isLifted()).isFalse();
        spillway("resume");

        collector.child().terminate();
        assertThat(isLifted()).isTrue();
        collector = startCollector();
        await("a standing fence", () -> !isLifted());
        collector.close();
        assertThat(spillway("release", "--here", "--root=" + frame, "--remedy-dir=" + folder))
                .contains("Released 1 of 1");
        assertThat(isLifted()).isTrue();

        try (KubernetesClient client = KubeCluster.connect(ControlPlane.config(plane.kubeconfigOf("collector")))) {
            assertThatThrownBy(() -> new PauseSwitch(client, "spillway").release(Releases.ALL))
                    .hasMessageContaining("forbidden");
        }
    }
}
