package dev.spillway.lab.guest;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The guest, and what runs outside it: a broker, a control plane with the chart's accounts, a ranker and an enforcing actuator. */
public record GuestRig(
        ControlPlane plane,
        BrokerProcess broker,
        KafkaHistory history,
        Guest guest,
        GuestPods pods,
        CollectorPod collector) {
    /** The policy and the chart allow resizes and evictions at a limit here. */
    public static final String LIMITS_NAMESPACE = "limits";

    /** The guest needs both of this machine's cores, so these JVMs spend none on optimising. */
    private static final List<String> FRUGAL = List.of("-Xmx512m", "-XX:TieredStopAtLevel=1");

    /** The collector is not started. The policy is that built-in one, less the budgets that sixty runs on one node would spend. */
    public static GuestRig start(Path folder, String policyName, Resources resources)
            throws IOException, InterruptedException {
        Guest.build();
        int guestPort = Ports.free();
        ControlPlane plane = resources.add(new ControlPlane(folder)).withControllers("disruption");
        Guest guest = resources.add(new Guest(folder, List.of(plane.port(), guestPort)));
        BrokerProcess broker = resources.add(
                BrokerProcess.withListener(folder, FRUGAL, guestPort, ControlPlane.GUEST_SIDE_HOST + ":" + guestPort));
        // With no scheduler, the chart's own pods never run.
        plane.installChart(
                "--set=ranker.replicas=0,actuator.replicas=0,topics.create=false,collector.remedies=true",
                "--set=policy.ownLimit.resizeNamespaces={" + LIMITS_NAMESPACE + "}");
        broker.awaitServing();
        Kafka kafka = broker.topics("spillway.", 1);
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"),
                "extends: " + policyName + "\nbudgets: {node: {evictions: 100}, cluster: {evictions: 100}}\n"
                        + "ownLimit: {resizeNamespaces: [%1$s], evictNamespaces: [%1$s]}\n"
                                .formatted(LIMITS_NAMESPACE));
        Map<String, String> environment = Map.of(
                "SPILLWAY_BOOTSTRAP_SERVERS", kafka.bootstrapServers(),
                "KUBECONFIG", plane.kubeconfigOf("actuator").toString(),
                "SPILLWAY_POLICY", policy.toString());
        resources
                .add(ServiceProcess.start("ranker", folder, environment, FRUGAL))
                .awaitReady();
        resources
                .add(ServiceProcess.start("actuator", folder, environment, FRUGAL, "--enforce"))
                .awaitReady();

        CollectorPod.install(guest, policy);
        installHeapLoad(guest);
        guest.join(plane, "");
        GuestPods pods = resources.add(new GuestPods(plane, guest));
        KafkaHistory history = new KafkaHistory(kafka);
        plane.namespace(Neighbours.NAMESPACE, "privileged");
        plane.namespace(LIMITS_NAMESPACE, "privileged");
        return new GuestRig(
                plane, broker, history, guest, pods, new CollectorPod(guest, pods, history, plane.port(), guestPort));
    }

    private static void installHeapLoad(Guest guest) throws IOException {
        try (InputStream load = requireNonNull(HeapLoad.class.getResourceAsStream("HeapLoad.class"))) {
            Files.copy(load, guest.shared().resolve("HeapLoad.class"));
        }
        guest.runChecked("install -D -t /usr/local/classes/"
                + HeapLoad.class.getPackageName().replace('.', '/') + " /out/HeapLoad.class");
    }
}
