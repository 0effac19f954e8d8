package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.KubeOrders;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.PodRef;
import dev.spillway.model.RemedyKind;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.orders.OrderMaps;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An actuator and a collector as processes, under the accounts that the chart renders with remedies on. The node is a copy of a recorded frame. */
class RemedyPipelineTest {
    private final Resources resources = new Resources();
    private ControlPlane plane;
    private Kafka kafka;
    private Path folder;
    private Path frame;
    private Path fence;
    private PodRef leaker;
    private String node;
    private int decisions;

    @BeforeEach
    void startCluster() throws Exception {
        folder = Tools.scratch("remedies");
        kafka = Fixtures.kafka();
        plane = resources.add(new ControlPlane(folder));
        plane.installChart("--set=collector.remedies=true,policy.extends=gentle");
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
        start("actuator", "--enforce").awaitReady();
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
                        "gentle",
                        "SPILLWAY_TRUST_SAMPLES",
                        "true"),
                List.of(),
                Fixtures.flags(kafka, flags)));
    }

    private ServiceProcess startCollector() throws IOException {
        return start("collector", "--remedies", "--root=" + frame, "--node-name=" + node, "--remedy-dir=" + folder)
                .awaitReady();
    }

    /** Each is a remedy of its own, and not a renewal of the last. */
    private void hold() {
        long sinceMillis = ++decisions;
        Decision decision = Records.edited(
                Records.remedy(
                        "hold" + decisions, node, System.currentTimeMillis(), leaker, RemedyKind.HOLD, GIB, false),
                Decision.class,
                json -> json.withObject("/remedies/0").put("sinceUptimeMillis", sinceMillis));
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(10))) {
            publisher.append(
                    kafka.decisions(), node, decision, decision.origin().timeMillis());
        }
        awaitFence(Long.toString(GIB));
    }

    private void awaitFence(String value) {
        Tools.await(
                "memory.high to be " + value,
                () -> Files.readString(fence).strip().equals(value));
    }

    private String spillway(String... arguments) throws IOException {
        Ran ran = Fixtures.spillwayAs(plane.adminKubeconfig(), arguments);
        assertThat(ran.exitCode()).as("%s", ran).isZero();
        return ran.out();
    }

    @Test
    void aHoldReachesTheNodeIsSeenAndEndsInEveryWay() throws Exception {
        ServiceProcess collector = startCollector();
        hold();
        Tools.await(
                "status to show it",
                () -> spillway(Fixtures.flags(kafka, "status")).contains("lab/leaker held at 1024 MiB"));
        Tools.await(
                "its Event",
                () -> plane.admin()
                        .events()
                        .v1()
                        .events()
                        .inNamespace("lab")
                        .list()
                        .getItems()
                        .get(0)
                        .getReason()
                        .equals("MemoryHeld"));
        assertThat(spillway(Fixtures.flags(kafka, "audit")))
                .containsPattern("HOLD +RUNNING_OUT +lab/leaker +HELD +enforce");
        assertThat(spillway(Fixtures.flags(kafka, "explain", "lab/leaker")))
                .contains("HELD lab/leaker at 1024 MiB, for 120 s unless renewed");
        assertThat(spillway("doctor", "--only=rbac", "--release=spillway"))
                .contains("orders for remedies can be written");
        assertThat(collector.metric("spillway_collector_remedies{kind=\"HOLD\"}"))
                .isOne();

        for (String[] release : List.of(
                new String[] {"release", "lab/leaker"},
                new String[] {"release", "--node=" + node},
                new String[] {"release", "--all"})) {
            assertThat(spillway(release)).contains("Removed the order to hold");
            awaitFence("max");
            assertThat(plane.admin()
                            .configMaps()
                            .inNamespace("spillway")
                            .withLabel(OrderMaps.LABEL)
                            .list()
                            .getItems())
                    .isEmpty();
            hold();
        }

        collector.child().terminate();
        assertThat(fence).content().isEqualTo("max\n");

        collector = startCollector();
        awaitFence(Long.toString(GIB));
        collector.close();
        assertThat(spillway("release", "--here", "--root=" + frame, "--remedy-dir=" + folder))
                .contains("Released 1 of 1");
        assertThat(fence).content().isEqualTo("max\n");

        startCollector();
        awaitFence(Long.toString(GIB));
        try (KubernetesClient client = KubeCluster.connect(ControlPlane.config(plane.kubeconfigOf("collector")))) {
            assertThatThrownBy(() -> new KubeOrders(client, "spillway").removeAll())
                    .hasMessageContaining("forbidden");
        }
        plane.apiServer().close();
        WholeFile.replace(frame.resolve("proc/uptime"), out -> out.write("99999.00 0\n".getBytes(UTF_8)));
        awaitFence("max");
    }
}
