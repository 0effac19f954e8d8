package dev.spillway.lab.cluster;

import dev.spillway.lab.rig.Authority;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Helm release, with its Secrets and its pods. */
final class Release {
    static final List<String> SERVICES = List.of("actuator", "collector", "ranker");

    /** One eviction for each namespace, so that a second leak there shows whether the first is remembered. Equal shares of the CPU let each service start within its probe's five minutes. */
    private static final String VALUES = """
            enforce: true
            image: {prefix: localhost/spillway, pullPolicy: Never}
            kafka: {bootstrapServers: "%s"}
            policy:
              budgets: {node: {evictions: 100}, namespace: {evictions: 1, per: 3h}}
            topics: {kafkaSecret: admin, partitions: 2}
            collector: {remedies: false, kafkaSecret: collector, extraEnv: %s}
            ranker: {kafkaSecret: ranker, replicas: 1, extraEnv: %2$s, resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 384Mi}}}
            actuator: {kafkaSecret: actuator, replicas: 1, extraEnv: %2$s, resources: {requests: {cpu: 50m, memory: 128Mi}}}
            """;

    /** A JVM in the emulated guest is some fifteen times slower, and its first handshake outlasts the usual timeouts. */
    static final String PATIENCE = "request.timeout.ms=60000\ndefault.api.timeout.ms=120000\n";

    /** Under emulation, compiling and verifying are much of a JVM's start. */
    static final String FRUGAL_JVM =
            "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=4 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    private final ControlPlane plane;
    private final Path values;

    /** The guest has no Service addresses, so pods are told where the API server is. */
    Release(Path folder, ControlPlane plane, Brokers brokers) throws IOException {
        this.plane = plane;
        plane.namespace("spillway", "privileged");
        String environment =
                "[{name: KUBERNETES_SERVICE_HOST, value: %s}, {name: KUBERNETES_SERVICE_PORT, value: '%d'}, {name: _JAVA_OPTIONS, value: '%s'}]"
                        .formatted(ControlPlane.GUEST_SIDE_HOST, plane.port(), FRUGAL_JVM);
        values = Files.writeString(
                folder.resolve("values.yaml"), VALUES.formatted(brokers.guestAddresses(), environment));
    }

    /** Puts a certificate of that authority into each part's Secret, with those that it is to trust. */
    void issueCredentials(Authority authority, String trusted) throws IOException, InterruptedException {
        String properties = Brokers.stores(Path.of("/etc/spillway/kafka"), "client").entrySet().stream()
                .map(String::valueOf)
                .sorted()
                .collect(Collectors.joining("\n", "security.protocol=SSL\n" + PATIENCE, "\n"));
        for (String user : Stream.concat(SERVICES.stream(), Stream.of("admin")).toList()) {
            plane.admin()
                    .resource(new SecretBuilder()
                            .withNewMetadata()
                            .withNamespace("spillway")
                            .withName(user)
                            .endMetadata()
                            .withStringData(Map.of(
                                    "client.properties",
                                    properties,
                                    "client.pem",
                                    authority.issue(user),
                                    "ca.crt",
                                    trusted))
                            .build())
                    .serverSideApply();
        }
    }

    /** Installs or upgrades from the chart of that checkout, and waits for the pods. */
    void apply(Path checkout, String settings) throws IOException, InterruptedException {
        settle(
                "upgrade",
                "--install",
                "spillway",
                checkout.resolve("k8s/chart").toString(),
                "--values=" + values,
                "--set=" + settings);
    }

    void rollBackToFirst() throws IOException, InterruptedException {
        settle("rollback", "spillway", "1");
    }

    /** A JVM in the emulated guest can take many minutes to start. */
    private void settle(String... command) throws IOException, InterruptedException {
        plane.helm(Stream.concat(Stream.of(command), Stream.of("--wait", "--wait-for-jobs", "--timeout=35m")));
        Tools.await("the replaced pods to go", Duration.ofMinutes(3), () -> pods().size() == SERVICES.size());
    }

    List<Pod> pods() {
        return plane.admin()
                .pods()
                .inNamespace("spillway")
                .withLabelIn("app.kubernetes.io/component", SERVICES.toArray(String[]::new))
                .list()
                .getItems();
    }

    /** Changes when a pod is replaced or its container restarts. */
    List<String> containerIds() {
        return pods().stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .map(status -> status.getContainerID())
                .sorted()
                .toList();
    }

    int restarts() {
        return pods().stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .mapToInt(status -> status.getRestartCount())
                .sum();
    }

    /** What the failed policy check printed. */
    String policyCheckMessage() {
        return plane
                .admin()
                .pods()
                .inNamespace("spillway")
                .withLabel("app.kubernetes.io/component", "policy-check")
                .list()
                .getItems()
                .stream()
                .flatMap(pod -> pod.getStatus().getContainerStatuses().stream())
                .filter(status -> status.getState().getTerminated() != null)
                .map(status -> String.valueOf(status.getState().getTerminated().getMessage()))
                .collect(Collectors.joining())
                .strip();
    }
}
