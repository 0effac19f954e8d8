package dev.spillway.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.platform.service.Resources;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.authentication.BoundObjectReference;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real etcd, API server and controllers on loopback. With no node lifecycle controller, a Node without a kubelet stays Ready. */
public final class ControlPlane implements AutoCloseable {
    /** Where the QEMU guest sees this machine's forwarded ports. */
    public static final String GUEST_SIDE_HOST = "10.0.2.100";

    private final Resources resources = new Resources();
    private final Path folder;
    private final List<String> apiServerFlags;
    private final int port = Ports.free();
    private final String etcd = "http://127.0.0.1:" + Ports.free();
    private final String adminToken = UUID.randomUUID().toString();
    private final String kubeletToken = UUID.randomUUID().toString();
    private final KubernetesClient admin;
    private Child apiServer;
    private @Nullable Child controllers;

    public ControlPlane(Path folder, String... apiServerFlags) throws IOException, InterruptedException {
        this.folder = folder;
        this.apiServerFlags = List.of(apiServerFlags);
        Tools.program("kube-apiserver");
        Child.run(
                Map.of(),
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=lab",
                "-addext",
                "subjectAltName=IP:127.0.0.1,IP:" + GUEST_SIDE_HOST,
                "-keyout",
                file("tls.key"),
                "-out",
                file("tls.crt"));
        Files.writeString(
                folder.resolve("tokens.csv"),
                adminToken + ",admin,admin,system:masters\n" + kubeletToken
                        + ",system:node:guest,guest,system:nodes\n");
        Files.writeString(folder.resolve("audit.yaml"), AuditLog.POLICY);
        String peer = "http://127.0.0.1:" + Ports.free();
        start(
                "etcd",
                "--data-dir=" + file("etcd"),
                "--listen-client-urls=" + etcd,
                "--advertise-client-urls=" + etcd,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer);
        admin = resources.add(KubeCluster.connect(config(adminKubeconfig())));
        apiServer = startApiServer();
    }

    private Child startApiServer() throws IOException {
        Stream<String> flags = Stream.of(
                "--etcd-servers=" + etcd,
                "--bind-address=127.0.0.1",
                "--secure-port=" + port,
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/24",
                "--tls-cert-file=" + file("tls.crt"),
                "--tls-private-key-file=" + file("tls.key"),
                "--token-auth-file=" + file("tokens.csv"),
                "--authorization-mode=Node,RBAC",
                "--audit-policy-file=" + file("audit.yaml"),
                "--audit-log-path=" + file("audit.log"),
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=" + file("tls.key"),
                "--service-account-signing-key-file=" + file("tls.key"),
                "--disable-admission-plugins=TaintNodesByCondition");
        Child child = start(
                "kube-apiserver", Stream.concat(flags, apiServerFlags.stream()).toArray(String[]::new));
        Tools.await("the API server", () -> "ok".equals(admin.raw("/readyz")));
        return child;
    }

    /** Starts the controllers that the lab needs, and any others named. */
    public ControlPlane withControllers(String... more) throws IOException {
        controllers = start(
                "kube-controller-manager",
                "--kubeconfig=" + adminKubeconfig(),
                "--secure-port=0",
                "--leader-elect=false",
                "--root-ca-file=" + file("tls.crt"),
                "--controllers="
                        + String.join(
                                ",",
                                Stream.concat(
                                                Stream.of(
                                                        "serviceaccount",
                                                        "root-ca-cert-publisher",
                                                        "daemonset",
                                                        "deployment",
                                                        "replicaset",
                                                        "job"),
                                                Stream.of(more))
                                        .toList()));
        return this;
    }

    public void startScheduler() throws IOException {
        start("kube-scheduler", "--kubeconfig=" + adminKubeconfig(), "--secure-port=0", "--leader-elect=false");
    }

    public void restartApiServer() throws IOException {
        apiServer.close();
        apiServer = startApiServer();
    }

    public AuditLog auditLog() {
        return new AuditLog(folder.resolve("audit.log"));
    }

    public Child apiServer() {
        return apiServer;
    }

    public Child controllers() {
        return requireNonNull(controllers);
    }

    public KubernetesClient admin() {
        return admin;
    }

    public int port() {
        return port;
    }

    /** Creates a namespace at that Pod Security level, with the account that its pods need. */
    public String namespace(String name, String securityLevel) {
        admin.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels("pod-security.kubernetes.io/enforce", securityLevel)
                        .endMetadata()
                        .build())
                .create();
        admin.resource(new ServiceAccountBuilder()
                        .withNewMetadata()
                        .withNamespace(name)
                        .withName("default")
                        .endMetadata()
                        .withAutomountServiceAccountToken(false)
                        .build())
                .serverSideApply();
        return name;
    }

    /**
     * Installs the chart as the release and in the namespace "spillway". Its quota and its policy check are off unless the arguments turn them on,
     * since one needs its controller and the other a kubelet.
     */
    public String installChart(String... arguments) throws IOException, InterruptedException {
        namespace("spillway", "privileged");
        return helm(Stream.concat(
                Stream.of(
                        "install",
                        "spillway",
                        Tools.ROOT.resolve("k8s/chart").toString(),
                        "--set=priorityQuota.enabled=false,policyCheck.enabled=false"),
                Stream.of(arguments)));
    }

    /** Changes those values of the installed chart, and keeps the others. */
    public void upgradeChart(String values) throws IOException, InterruptedException {
        helm(Stream.of(
                "upgrade",
                "spillway",
                Tools.ROOT.resolve("k8s/chart").toString(),
                "--reuse-values",
                "--set=" + values));
    }

    /** Without the hook that cleans up, which needs a kubelet with the CLI's image. */
    public void uninstallChart() throws IOException, InterruptedException {
        helm(Stream.of("uninstall", "spillway", "--no-hooks"));
    }

    public String helm(Stream<String> arguments) throws IOException, InterruptedException {
        return Child.run(
                Map.of("KUBECONFIG", adminKubeconfig().toString(), "KUBECACHEDIR", file("cache")),
                Stream.concat(Stream.of(Tools.program("helm"), "--namespace=spillway"), arguments)
                        .toArray(String[]::new));
    }

    /** Creates a pod and gives it the status that a kubelet would. */
    public Pod run(Pod pod) {
        Pod created = admin.resource(new PodBuilder(pod)
                        .editMetadata()
                        .withUid(null)
                        .endMetadata()
                        .withStatus(null)
                        .build())
                .create();
        PodStatus status = new PodStatusBuilder(requireNonNullElse(pod.getStatus(), new PodStatus()))
                .withQosClass(created.getStatus().getQosClass())
                .build();
        status.setPhase(requireNonNullElse(status.getPhase(), "Running"));
        if (status.getConditions().isEmpty()) {
            status.setConditions(List.of(new PodConditionBuilder()
                    .withType("Ready")
                    .withStatus("True")
                    .build()));
        }
        created.setStatus(status);
        return admin.resource(created).updateStatus();
    }

    /** Creates a Ready node with 64 GiB, 32 CPUs and 110 pod slots. */
    public void node(String name, Map<String, String> labels) {
        Map<String, Quantity> room =
                Map.of("memory", new Quantity("64Gi"), "cpu", new Quantity("32"), "pods", new Quantity("110"));
        admin.resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withLabels(labels)
                        .endMetadata()
                        .withNewStatus()
                        .withCapacity(room)
                        .withAllocatable(room)
                        .addNewCondition()
                        .withType("Ready")
                        .withStatus("True")
                        .endCondition()
                        .endStatus()
                        .build())
                .create();
    }

    public Path adminKubeconfig() throws IOException {
        return kubeconfig("admin", "127.0.0.1", adminToken);
    }

    public Path kubeletKubeconfig() throws IOException {
        return kubeconfig("kubelet", GUEST_SIDE_HOST, kubeletToken);
    }

    /** The credentials of one of the chart's service accounts. */
    public Path kubeconfigOf(String service) throws IOException {
        return kubeconfig(service, "127.0.0.1", tokenOf(service, null));
    }

    /** The credentials that the kubelet of that node would give its collector. */
    public Path kubeconfigOfCollectorOn(String node) throws IOException {
        return kubeconfig("collector-" + node, "127.0.0.1", collectorTokenOn(node));
    }

    /** What a pod of that service is given in place of a kubeconfig: an address, and files with a token and a certificate. */
    public Map<String, String> podEnvironmentOf(String service) throws IOException {
        return podEnvironment(service, tokenOf(service, null));
    }

    public Map<String, String> podEnvironmentOfCollectorOn(String node) throws IOException {
        return podEnvironment("collector-" + node, collectorTokenOn(node));
    }

    private Map<String, String> podEnvironment(String name, String token) throws IOException {
        return Map.of(
                "KUBERNETES_AUTH_TRYKUBECONFIG",
                "false",
                "KUBERNETES_SERVICE_HOST",
                "127.0.0.1",
                "KUBERNETES_SERVICE_PORT",
                "" + port,
                "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
                Files.writeString(folder.resolve(name + ".token"), token).toString(),
                "KUBERNETES_CERTS_CA_FILE",
                file("tls.crt"));
    }

    /** A token names a node when it is bound to a pod there. This pod has finished, so that no collector or test counts it. */
    private String collectorTokenOn(String node) {
        Pod pod = run(new PodBuilder()
                .withNewMetadata()
                .withNamespace("spillway")
                .withGenerateName("token-")
                .endMetadata()
                .withNewSpec()
                .withNodeName(node)
                .withServiceAccountName("spillway-collector")
                .addNewContainer()
                .withName("none")
                .withImage("none")
                .endContainer()
                .endSpec()
                .withNewStatus()
                .withPhase("Succeeded")
                .endStatus()
                .build());
        return tokenOf(
                "collector",
                new BoundObjectReference(
                        "v1",
                        "Pod",
                        pod.getMetadata().getName(),
                        pod.getMetadata().getUid()));
    }

    private String tokenOf(String service, @Nullable BoundObjectReference pod) {
        return admin.serviceAccounts()
                .inNamespace("spillway")
                .withName("spillway-" + service)
                .tokenRequest(new TokenRequestBuilder()
                        .withNewSpec()
                        .withExpirationSeconds(86_400L)
                        .withBoundObjectRef(pod)
                        .endSpec()
                        .build())
                .getStatus()
                .getToken();
    }

    public static Config config(Path kubeconfig) throws IOException {
        return Config.fromKubeconfig(Files.readString(kubeconfig));
    }

    private Path kubeconfig(String name, String host, String token) throws IOException {
        String text = """
                {"apiVersion": "v1", "kind": "Config", "current-context": "lab",
                 "clusters": [{"name": "lab", "cluster": {"server": "https://%s:%d", "certificate-authority-data": "%s"}}],
                 "users": [{"name": "user", "user": {"token": "%s"}}],
                 "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "user"}}]}
                """.formatted(
                host, port, Base64.getEncoder().encodeToString(Files.readAllBytes(folder.resolve("tls.crt"))), token);
        Path file = folder.resolve(name + ".kubeconfig");
        WholeFile.replace(file, out -> out.write(text.getBytes(UTF_8)));
        return file;
    }

    private Child start(String program, String... flags) throws IOException {
        return resources.add(new Child(
                folder.resolve(program + ".log"),
                Map.of(),
                Stream.concat(Stream.of(Tools.program(program)), Stream.of(flags))
                        .toList()));
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }

    @Override
    public void close() {
        resources.close();
    }
}
