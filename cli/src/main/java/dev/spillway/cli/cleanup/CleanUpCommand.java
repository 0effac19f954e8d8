package dev.spillway.cli.cleanup;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.KubeOrders;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.actuator.kube.Tainter;
import dev.spillway.platform.kafka.NodeKey;
import dev.spillway.platform.options.NamespaceOption;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "clean-up",
        description =
                "Once the services are deleted, remove the taints, orders, Leases and pause that they left. `helm uninstall` runs this itself. It never deletes the topics.")
public final class CleanUpCommand implements Callable<Integer> {
    private static final Duration POLL_PERIOD = Duration.ofSeconds(2);

    /** A working kubelet has reported a pod's end by this long after its grace period. */
    private static final Duration OVERDUE_AFTER = Duration.ofMinutes(1);

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            defaultValue = "4m",
            description = "How long to wait for the services to stop. Default: ${DEFAULT-VALUE}.")
    private Duration wait = Duration.ZERO;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            defaultValue = "spillway.",
            description = "For the advice on deleting the topics. Default: ${DEFAULT-VALUE}")
    private String topicPrefix;

    @Mixin
    private NamespaceOption namespace;

    @Spec
    private CommandSpec spec;

    /** The pause goes last, when nothing is left that obeys it. */
    @Override
    public Integer call() throws InterruptedException {
        Instant deadline = Instant.now().plus(wait);
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            awaitGone(deadline, () -> actuators(client));
            Tainter.liftAll(client).forEach(node -> say("Lifted the taint of the node " + node + "."));
            say("Removed "
                    + new KubeOrders(client, namespace.name()).removeAll().size() + " order(s).");
            client.leases()
                    .inNamespace(namespace.name())
                    .withLabel(NodeKey.LEASE_LABEL)
                    .list()
                    .getItems()
                    .forEach(lease -> client.resource(lease).delete());
            client.batch()
                    .v1()
                    .jobs()
                    .inNamespace(namespace.name())
                    .withLabels(labelsOf("policy-check"))
                    .list()
                    .getItems()
                    .forEach(job -> client.resource(job).delete());
            PauseSwitch pause = new PauseSwitch(client, namespace.name());
            if (pause.inForce().isPresent()) {
                awaitGone(deadline, () -> pods(client, "collector"));
            }
            if (pause.resume()) {
                say("Removed the pause.");
            }
            adviseOnTopics(client);
        }
        return 0;
    }

    private Stream<HasMetadata> actuators(KubernetesClient client) {
        return Stream.concat(
                client
                        .apps()
                        .deployments()
                        .inNamespace(namespace.name())
                        .withLabels(labelsOf("actuator"))
                        .list()
                        .getItems()
                        .stream(),
                pods(client, "actuator"));
    }

    /** The pod of a node that is down outstays its grace period for good, and must not hold up the rest. */
    private Stream<Pod> pods(KubernetesClient client, String part) {
        return client.pods().inNamespace(namespace.name()).withLabels(labelsOf(part)).list().getItems().stream()
                .filter(pod -> !pod.isMarkedForDeletion()
                        || Instant.parse(pod.getMetadata().getDeletionTimestamp())
                                .plus(OVERDUE_AFTER)
                                .isAfter(Instant.now()));
    }

    private static void awaitGone(Instant deadline, Supplier<Stream<? extends HasMetadata>> objects)
            throws InterruptedException {
        while (true) {
            HasMetadata left = objects.get().findFirst().orElse(null);
            if (left == null) {
                return;
            }
            if (!Instant.now().isBefore(deadline)) {
                throw new IllegalStateException("the " + left.getKind() + " "
                        + left.getMetadata().getName()
                        + " is still there, so any pause stays. Run `spillway clean-up` once it is gone");
            }
            Thread.sleep(POLL_PERIOD.toMillis());
        }
    }

    private void adviseOnTopics(KubernetesClient client) {
        List<String> claims = client
                .persistentVolumeClaims()
                .inNamespace(namespace.name())
                .withLabels(labelsOf("trial-kafka"))
                .list()
                .getItems()
                .stream()
                .map(claim -> claim.getMetadata().getName())
                .toList();
        if (!claims.isEmpty()) {
            say("The trial broker's topics are kept on its volume. To delete them:");
            say("  kubectl -n " + namespace.name() + " delete pvc " + String.join(" ", claims));
        }
        say("Topics in your own Kafka are kept, since they hold the audit. To delete them:");
        say("  kafka-topics.sh --bootstrap-server HOST:9092 --delete --topic '" + topicPrefix.replace(".", "\\.")
                + "(samples|capacity|decisions|outcomes)'");
        say("If Strimzi made them, delete their KafkaTopic objects instead.");
    }

    private static Map<String, String> labelsOf(String part) {
        return Map.of("app.kubernetes.io/name", "spillway", "app.kubernetes.io/component", part);
    }

    private void say(String line) {
        spec.commandLine().getOut().println(line);
    }
}
