package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.Spillway;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.Protection;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Ran;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** The chart on a real API server, and the three services as separate processes, each under its own rendered account. */
class PipelineTest {
    @Test
    void theRecordingsLeakerAloneGetsItsDeletionTimestamp() throws Exception {
        ControlPlane plane = Fixtures.plane();
        Kafka kafka = Fixtures.kafka();
        Path folder = Tools.scratch("pipeline");
        ConfigMap rendered = plane.admin()
                .configMaps()
                .inNamespace("spillway")
                .withName("spillway-policy")
                .get();
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"), rendered.getData().get("policy.yaml"));
        try (Resources resources = new Resources()) {
            Trace trace = resources.add(Trace.open(Recording.ARCHIVE));
            Recording.install(trace, plane, "recorded");
            Map<String, ServiceProcess> services = new LinkedHashMap<>();
            for (List<String> command : List.of(
                    List.of("ranker"),
                    List.of("actuator", "--enforce"),
                    List.of("collector", "--trace=" + trace.frames().get(0).getParent(), "--interval=100ms"))) {
                Map<String, String> environment = Map.of(
                        "KUBECONFIG",
                        (command.get(0).equals("collector")
                                        ? plane.kubeconfigOfCollectorOn(trace.node())
                                        : plane.kubeconfigOf(command.get(0)))
                                .toString(),
                        "SPILLWAY_POLICY",
                        policy.toString(),
                        "SPILLWAY_LOG_FORMAT",
                        "json");
                services.put(
                        command.get(0),
                        resources
                                .add(ServiceProcess.start(
                                        command.get(0),
                                        folder,
                                        environment,
                                        List.of(),
                                        Fixtures.flags(
                                                kafka, command.stream().skip(1).toArray(String[]::new))))
                                .awaitReady());
            }
            Tools.await(
                    "every frame to be judged",
                    () -> services.get("ranker").metric("spillway_ranker_samples_total")
                            == trace.frames().size());
            Fixtures.awaitEveryOutcome(kafka);
            assertThat(Recording.terminating(plane, "recorded")).containsExactly("leaker");
            assertThat(services.get("actuator")
                            .child()
                            .output()
                            .lines()
                            .filter(line -> line.contains("EVICTED"))
                            .map(line -> JsonMapper.shared()
                                    .readTree(line)
                                    .at("/mdc/decisionId")
                                    .asString()))
                    .containsExactlyElementsOf(Fixtures.outcomes(kafka).stream()
                            .filter(outcome -> outcome.result() == Result.EVICTED)
                            .map(Outcome::decisionId)
                            .toList());
            everyMetricThatIsNamedExistsAndEveryOneIsListed(services.values());
            anotherNodesCollectorCannotHaveItsPodsEvicted(kafka, trace, folder, services.get("actuator"));
            Files.writeString(policy, "runningOut: {enabld: false}");
            Tools.await(
                    "the bad edit to show",
                    () -> services.get("ranker").metric("spillway_policy_last_reload_successful") == 0);
            eachIsHealthyAndStopsCleanly(services.values());
        }
    }

    /** It plays the same leak under the same node's name, with the same Kafka settings, but with its own node's token. */
    private static void anotherNodesCollectorCannotHaveItsPodsEvicted(
            Kafka kafka, Trace trace, Path folder, ServiceProcess actuator) throws Exception {
        int before = Fixtures.outcomes(kafka).size();
        Map<String, String> environment = Map.of(
                "KUBECONFIG",
                Fixtures.plane().kubeconfigOfCollectorOn("elsewhere").toString());
        try (ServiceProcess stranger = ServiceProcess.start(
                "collector",
                folder,
                environment,
                List.of(),
                Fixtures.flags(kafka, "--trace=" + trace.frames().get(0).getParent(), "--interval=50ms"))) {
            Tools.await(
                    "its decision",
                    () -> actuator.metric("spillway_actuator_outcomes_total{dry_run=\"false\",result=\"UNCONFIRMED\"")
                            > 0);
            assertThat(Tools.get(stranger.port(), "/readyz").body()).contains("only the collector that runs on a node");
        }
        assertThat(Fixtures.outcomes(kafka).stream().skip(before))
                .extracting(Outcome::result)
                .containsOnly(Result.UNCONFIRMED);
    }

    private static void eachIsHealthyAndStopsCleanly(Collection<ServiceProcess> services) throws Exception {
        for (ServiceProcess service : services) {
            assertThat(Tools.get(service.port(), "/healthz").statusCode()).isEqualTo(200);
            service.child().terminate();
            assertThat(service.child().output()).contains("has stopped").doesNotContain("\"ERROR\"");
        }
    }

    private static void everyMetricThatIsNamedExistsAndEveryOneIsListed(Collection<ServiceProcess> services)
            throws Exception {
        Set<String> served = new HashSet<>();
        for (ServiceProcess service : services) {
            Tools.get(service.port(), "/metrics").body().lines().forEach(line -> served.add(line.split("[{ ]", 2)[0]));
        }
        assertThat(Manual.words("(?m)^\\| `(spillway_\\w+)", "docs/reference.md"))
                .containsAll(served.stream()
                        .filter(name -> name.startsWith("spillway_"))
                        .map(name -> name.replaceAll("(?<=_seconds)_(bucket|count|sum|max)$", ""))
                        .toList());
        for (String file : List.of("k8s/chart/files/alerts.yaml", "k8s/chart/files/dashboard.json")) {
            assertThat(Pattern.compile("spillway_\\w+")
                            .matcher(Files.readString(Tools.ROOT.resolve(file)))
                            .results()
                            .map(MatchResult::group)
                            .toList())
                    .isNotEmpty()
                    .isSubsetOf(served);
        }
    }

    @Test
    void podSecurityAdmitsTheServicesAsRestrictedAndTheCollectorForItsHostMountsAlone() throws Exception {
        ControlPlane plane = Fixtures.plane();
        assertThat(Fixtures.installNotes()).contains("dry-run");
        plane.node(Fixtures.unique("linux"), Map.of("kubernetes.io/os", "linux"));
        Function<String, List<Pod>> pods = part -> plane.admin()
                .pods()
                .inNamespace("spillway")
                .withLabel("app.kubernetes.io/component", part)
                .list()
                .getItems();
        Tools.await(
                "the chart's pods",
                () -> Stream.of("collector", "ranker", "actuator", "topics")
                        .noneMatch(part -> pods.apply(part).isEmpty()));
        String strict = plane.namespace(Fixtures.unique("strict"), "restricted");
        Function<String, Pod> admit = part -> plane.admin()
                .resource(new PodBuilder()
                        .withNewMetadata()
                        .withNamespace(strict)
                        .withName(part)
                        .endMetadata()
                        .withSpec(pods.apply(part).get(0).getSpec())
                        .editSpec()
                        .withServiceAccountName("default")
                        .withServiceAccount(null)
                        .endSpec()
                        .build())
                .create();
        List.of("ranker", "actuator", "topics")
                .forEach(part -> assertThat(admit.apply(part)).isNotNull());
        assertThatThrownBy(() -> admit.apply("collector"))
                .hasMessageContaining("hostPath")
                .hasMessageNotContaining("capabilities")
                .hasMessageNotContaining("runAsNonRoot");
        assertThat(PolicyFiles.load("default")
                        .base()
                        .protections()
                        .of(Facts.of(pods.apply("topics").get(0))))
                .contains(Protection.SPILLWAY);
    }

    @Test
    void theActuatorCannotDeleteAPodAndDoctorFindsMissingRights() throws Exception {
        ControlPlane plane = Fixtures.plane();
        try (KubernetesClient actuator = KubeCluster.connect(ControlPlane.config(plane.kubeconfigOf("actuator")))) {
            assertThatThrownBy(() -> actuator.pods()
                            .inNamespace("default")
                            .withName("any")
                            .delete())
                    .hasMessageContaining("forbidden");
        }
        assertThat(Fixtures.spillwayAs(
                                plane.adminKubeconfig(),
                                Fixtures.flags(Fixtures.kafka(), "doctor", "--release=spillway"))
                        .exitCode())
                .isZero();
        Ran ill = Fixtures.spillwayAs(
                plane.kubeconfigOf("collector"),
                "doctor",
                "--root=/nowhere",
                "--bootstrap-servers=" + Fixtures.bootstrapServers());
        assertThat(ill.exitCode()).isOne();
        assertThat(ill.out())
                .contains("may not create pods/eviction", "/nowhere/proc/meminfo", "run `spillway topics`");
    }

    @Test
    void standaloneRunsAgainstThisMachineAndKeepsItsData() throws Exception {
        Path folder = Tools.scratch("standalone");
        Map<String, String> environment =
                Map.of("KUBECONFIG", Fixtures.plane().adminKubeconfig().toString());
        int kafkaPort = Ports.free();
        List<Long> firstSampleMillis = new ArrayList<>();
        for (int start = 0; start < 2; start++) {
            int port = Ports.free();
            try (Child child = new Child(
                    folder.resolve("standalone.log"),
                    environment,
                    List.of(
                            Tools.JAVA,
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Spillway.class.getName(),
                            "standalone",
                            "--data-dir=" + folder.resolve("data"),
                            "--kafka-port=" + kafkaPort,
                            "--http=127.0.0.1:" + port,
                            "--node-name=here"))) {
                new ServiceProcess(child, port).awaitReady();
                assertThat(Fixtures.spillway("status", "--bootstrap-servers=127.0.0.1:" + kafkaPort)
                                .out())
                        .containsPattern("here +reporting");
                List<Long> times = new ArrayList<>();
                new KafkaHistory(new Kafka(Map.of("bootstrap.servers", "127.0.0.1:" + kafkaPort), "spillway.", null))
                        .samples(Span.ALL, sample -> times.add(sample.timeMillis()));
                firstSampleMillis.add(times.get(0));
                child.terminate();
            }
        }
        assertThat(firstSampleMillis.get(1)).isEqualTo(firstSampleMillis.get(0));
    }
}
