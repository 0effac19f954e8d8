package dev.spillway.lab.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that runs outside the guest: a broker, a control plane with the chart, and an enforcing ranker and actuator. */
record LiveRig(Path folder, ControlPlane plane, Kafka kafka, int guestKafkaPort, ServiceProcess actuator) {
    /** Who looks after the node. The kubelet alone is the same set-up with Spillway paused. */
    enum Arm {
        GENTLE("gentle", "gentle"),
        DEFAULT("default", "Spillway"),
        KUBELET("default", "kubelet alone");

        private final String policy;
        private final String label;

        Arm(String policy, String label) {
            this.policy = policy;
            this.label = label;
        }

        String label() {
            return label;
        }

        /** A built-in policy, less the budgets that thirty runs on one node would spend. */
        String policyText() {
            return "extends: " + policy + "\nbudgets: {node: {evictions: 100}, cluster: {evictions: 100}}\n";
        }
    }

    static LiveRig start(Path folder, Resources resources) throws IOException, InterruptedException {
        int port = Ports.free();
        int guestPort = Ports.free();
        String controller = "127.0.0.1:" + Ports.free();
        String guestSide = ControlPlane.GUEST_SIDE_HOST + ":" + guestPort;
        Kafka kafka = resources
                .add(new EmbeddedBroker(
                        folder.resolve("kafka"),
                        port,
                        Map.of(
                                "controller.quorum.voters",
                                "1@" + controller,
                                "listeners",
                                "CLIENT://127.0.0.1:" + port + ",GUEST://127.0.0.1:" + guestPort + ",CONTROLLER://"
                                        + controller,
                                "advertised.listeners",
                                "CLIENT://127.0.0.1:" + port + ",GUEST://" + guestSide,
                                "listener.security.protocol.map",
                                "CLIENT:PLAINTEXT,GUEST:PLAINTEXT,CONTROLLER:PLAINTEXT")))
                .withTopics(1);
        ControlPlane plane =
                resources.add(new ControlPlane(folder)).withControllers("disruption", "garbage-collector-controller");
        plane.startScheduler();
        // The guest has no Service addresses, so the collector is told where the API server is.
        plane.installChart(
                "--set=ranker.replicas=0,actuator.replicas=0,topics.create=false,collector.hostNetwork=true,image.prefix=localhost/spillway,image.pullPolicy=Never,kafka.bootstrapServers="
                        + guestSide,
                "--set-json=collector.extraEnv=[{\"name\":\"KUBERNETES_SERVICE_HOST\",\"value\":\""
                        + ControlPlane.GUEST_SIDE_HOST + "\"},{\"name\":\"KUBERNETES_SERVICE_PORT\",\"value\":\""
                        + plane.port() + "\"}]");
        Map<String, String> environment = Map.of(
                "SPILLWAY_BOOTSTRAP_SERVERS",
                kafka.bootstrapServers(),
                "KUBECONFIG",
                plane.kubeconfigOf("actuator").toString(),
                "SPILLWAY_POLICY",
                Files.writeString(folder.resolve("policy.yaml"), Arm.DEFAULT.policyText())
                        .toString());
        resources
                .add(ServiceProcess.start("ranker", folder, environment, List.of("-Xmx256m")))
                .awaitReady();
        ServiceProcess actuator = resources
                .add(ServiceProcess.start("actuator", folder, environment, List.of("-Xmx256m"), "--enforce"))
                .awaitReady();
        return new LiveRig(folder, plane, kafka, guestPort, actuator);
    }

    Guest boot(Guest.Kind kind) throws IOException, InterruptedException {
        if (kind == Guest.Kind.LINUX_6_12_WITH_REMEDIES) {
            plane.upgradeChart("collector.remedies=true,policy.extends=gentle");
        }
        long bootMillis = System.currentTimeMillis();
        plane.admin().pods().inNamespace("spillway").withGracePeriod(0).delete();
        Guest guest = new Guest(folder, plane, List.of(guestKafkaPort), folder.resolve("collector.tar"), kind);
        Tools.await("the collector in the guest", Duration.ofMinutes(10), () -> {
            Thread.sleep(2_000);
            return !new KafkaHistory(kafka)
                    .lastReports(new Span(bootMillis + 10_000, Long.MAX_VALUE / 2, Set.of()))
                    .isEmpty();
        });
        return guest;
    }

    /** Returns once the actuator has loaded that arm's policy. The ranker follows before any pod has started. */
    void switchTo(Arm arm) throws IOException {
        PauseSwitch pause = new PauseSwitch(plane.admin(), "spillway");
        if (arm == Arm.KUBELET) {
            pause.pause("the kubelet alone");
        } else {
            pause.resume();
        }
        WholeFile.replace(
                folder.resolve("policy.yaml"), out -> out.write(arm.policyText().getBytes(UTF_8)));
        String hash = PolicyFiles.parse(arm.policyText(), "policy").hash();
        Tools.await("the policy " + hash, () -> {
            List<String> changes = actuator.child()
                    .output()
                    .lines()
                    .filter(line -> line.contains(" is in force"))
                    .toList();
            return changes.get(changes.size() - 1).contains(hash);
        });
    }
}
