package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartTest {
    private static final String DIGEST = "sha256:" + "ab".repeat(32);

    /** What GKE's API server is configured with. */
    private static final String LIMITED_PRIORITIES = """
            apiVersion: apiserver.config.k8s.io/v1
            kind: AdmissionConfiguration
            plugins:
              - name: ResourceQuota
                configuration:
                  apiVersion: apiserver.config.k8s.io/v1
                  kind: ResourceQuotaConfiguration
                  limitedResources:
                    - resource: pods
                      matchScopes:
                        - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
            """;

    private static final String PLATFORM_VALUES = """
            commonLabels: {team: platform, cost: "7"}
            extraJars: {emptyDir: {}}
            image: {tag: new}
            collector:
              image: {tag: old}
              cpuManagerState: true
              podAnnotations: {sidecar.istio.io/inject: "false"}
            ranker:
              image: {digest: "%s"}
              podLabels: {team: data}
              topologySpreadConstraints: [{maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
            actuator:
              initContainers: [{name: jars, image: jars, volumeMounts: [{name: jars, mountPath: /jars}]}]
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms: [{matchExpressions: [{key: trusted, operator: Exists}]}]
            topics:
              sampleRetentionHours: 6
              tolerations: [{key: system, operator: Exists}]
            """.formatted(DIGEST);

    @TempDir
    Path folder;

    static String render(String... arguments) throws Exception {
        return Child.run(
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        Tools.program("helm"),
                                        "template",
                                        "x",
                                        Tools.ROOT.resolve("k8s/chart").toString()),
                                Stream.of(arguments))
                        .toArray(String[]::new));
    }

    static List<String> objects(String rendered, String kind) {
        return Arrays.stream(rendered.split("(?m)^---$"))
                .filter(object -> object.contains("\nkind: " + kind + "\n"))
                .toList();
    }

    private static List<Pod> pods(ControlPlane plane, String part) {
        return plane.admin()
                .pods()
                .inNamespace("spillway")
                .withLabel("app.kubernetes.io/component", part)
                .list()
                .getItems();
    }

    @Test
    void criticalPodsNeedTheQuotaWhereTheClusterLimitsThemAndCarryWhatAPlatformTeamSets() throws Exception {
        Path admission = Files.writeString(folder.resolve("admission.yaml"), LIMITED_PRIORITIES);
        Path values = Files.writeString(folder.resolve("values.yaml"), PLATFORM_VALUES);
        try (ControlPlane plane =
                new ControlPlane(Tools.scratch("limited"), "--admission-control-config-file=" + admission)) {
            plane.withControllers("resourcequota").node("a", Map.of("kubernetes.io/os", "linux"));
            plane.installChart("--values=" + values);
            Tools.await(
                    "the refusal",
                    () -> plane.admin().v1().events().inNamespace("spillway").list().getItems().stream()
                            .map(Event::getMessage)
                            .anyMatch(message -> message.contains("insufficient quota to match these scopes")));
            assertThat(pods(plane, "collector")).isEmpty();

            plane.upgradeChart("priorityQuota.enabled=true");
            Tools.await(
                    "the chart's pods",
                    () -> Stream.of("collector", "ranker", "actuator", "topics")
                            .noneMatch(part -> pods(plane, part).isEmpty()));

            Pod collector = pods(plane, "collector").get(0);
            assertThat(collector.getMetadata().getLabels())
                    .containsEntry("team", "platform")
                    .containsEntry("cost", "7");
            assertThat(collector.getMetadata().getAnnotations()).containsEntry("sidecar.istio.io/inject", "false");
            assertThat(collector.getSpec().getContainers().get(0).getImage()).isEqualTo("spillway-collector:old");
            assertThat(collector.getSpec().getContainers().get(0).getVolumeMounts())
                    .anyMatch(mount ->
                            mount.getName().equals("kubelet") && "HostToContainer".equals(mount.getMountPropagation()))
                    .anyMatch(mount -> mount.getMountPath().equals("/opt/spillway/jars"));
            Pod ranker = pods(plane, "ranker").get(0);
            assertThat(ranker.getMetadata().getLabels()).containsEntry("team", "data");
            assertThat(ranker.getSpec().getContainers().get(0).getImage()).isEqualTo("spillway-ranker:new@" + DIGEST);
            assertThat(ranker.getSpec().getTopologySpreadConstraints())
                    .extracting("topologyKey")
                    .containsExactly("zone");
            Pod actuator = pods(plane, "actuator").get(0);
            assertThat(actuator.getSpec().getAffinity().toString()).contains("trusted");
            assertThat(actuator.getSpec().getInitContainers())
                    .extracting("name")
                    .containsExactly("jars");
            Pod topics = pods(plane, "topics").get(0);
            assertThat(topics.getSpec().getTolerations()).extracting("key").contains("system");
            assertThat(topics.getSpec().getContainers().get(0).getEnv())
                    .extracting(variable -> variable.getName() + "=" + variable.getValue())
                    .contains("SPILLWAY_SAMPLE_RETENTION=6h", "SPILLWAY_AUDIT_RETENTION=2160h");
        }
    }

    @Test
    void theOptionalObjectsRender() throws Exception {
        assertThat(
                        render(
                                "--set=strimzi.topics=true,strimzi.users=true,serviceMonitor.enabled=true,prometheusRule.enabled=true,collector.cgroupV1=true"))
                .contains(
                        "kind: KafkaTopic",
                        "min.insync.replicas: 2",
                        "retention.ms: 1209600000\n",
                        "retention.ms: 7776000000\n",
                        "kind: KafkaUser",
                        "kind: ServiceMonitor",
                        "kind: ResourceQuota",
                        "SpillwayCollectorSilent",
                        "/host/sys/fs/cgroup/cpuset")
                .doesNotContain("name: x-topics", "\n  name: spillway-pause");
    }

    @ParameterizedTest
    @CsvSource({
        "enforse=true, enforse",
        "rbac.allowTaints=true, allowTaints",
        "topics.sampleRetentionHours=null, sampleRetentionHours",
        "ranker.image.digest=latest, digest",
        "topics.auditRetentionDays=1, auditRetentionDays",
        "commonLabels.app\\.kubernetes\\.io/name=mine, app.kubernetes.io/name",
        "collector.podLabels.app\\.kubernetes\\.io/component=mine, app.kubernetes.io/component"
    })
    void aMistakenValueIsRefusedByName(String value, String named) {
        assertThatThrownBy(() -> render("--set=" + value))
                .hasMessageContaining("schema")
                .hasMessageContaining(named);
    }

    @Test
    void theTrialBrokerTakesKafkasPlaceAndIsRefusedWithEnforcement() throws Exception {
        assertThat(render("--set=trialKafka.enabled=true"))
                .contains(
                        "kind: StatefulSet",
                        "--broker-for=x-trial-kafka.default.svc",
                        "value: \"x-trial-kafka.default.svc:9092\"")
                .doesNotContain("\"kafka:9092\"");
        assertThatThrownBy(() -> render("--set=trialKafka.enabled=true,enforce=true,collector.remedies=true"))
                .hasMessageContaining("not for production");
    }

    @Test
    void thePolicyIsCheckedByAHookBeforeAnythingChanges() throws Exception {
        assertThat(objects(render("--set=policy.extends=katalyst,policyCheck.strict=true"), "Job"))
                .filteredOn(job -> job.contains("name: x-policy-check"))
                .singleElement()
                .asString()
                .contains("pre-install,pre-upgrade", "extends: katalyst", "--strict");
    }

    @Test
    void strimziGetsTheVersionThatTheClusterServes() throws Exception {
        String topics = "--set=strimzi.topics=true";
        assertThat(render(topics, "--api-versions=kafka.strimzi.io/v1"))
                .contains("apiVersion: kafka.strimzi.io/v1\n")
                .doesNotContain("v1beta2");
        assertThat(render(topics, "--api-versions=kafka.strimzi.io/v1beta2"))
                .contains("apiVersion: kafka.strimzi.io/v1beta2\n");
    }

    @Test
    void withBothMonitorsNoPodIsScrapedTwice() throws Exception {
        String rendered = render(
                "--set=podMonitor.enabled=true,podMonitor.interval=15s,podMonitor.relabelings[0].action=labeldrop,serviceMonitor.enabled=true");
        assertThat(objects(rendered, "PodMonitor"))
                .singleElement()
                .asString()
                .contains("component: collector", "\"interval\":\"15s\"", "\"targetLabel\":\"spillway\"", "labeldrop");
        assertThat(objects(rendered, "Service"))
                .hasSize(2)
                .noneMatch(service -> service.contains("component: collector"));
        assertThat(objects(render("--set=podMonitor.enabled=true"), "PodMonitor"))
                .singleElement()
                .asString()
                .doesNotContain("component: collector");
    }

    @Test
    void onlyACollectorThatWritesLeavesSelinuxsContainerType() throws Exception {
        assertThat(render("--set=openshift=true"))
                .contains("seLinuxContext: {type: MustRunAs}")
                .doesNotContain("spc_t");
        assertThat(render("--set=openshift=true,enforce=fences,collector.remedies=true"))
                .contains("seLinuxContext: {type: RunAsAny}")
                .containsOnlyOnce("spc_t");
    }

    @Test
    void onOpenShiftOnlyTheCollectorNamesItsUser() throws Exception {
        String rendered = render("--set=openshift=true,networkPolicy.enabled=true");
        assertThat(objects(rendered, "Deployment")).hasSize(2).noneMatch(service -> service.contains("runAsUser"));
        assertThat(objects(rendered, "DaemonSet")).singleElement().asString().contains("runAsUser: 65532");
        assertThat(objects(rendered, "SecurityContextConstraints"))
                .singleElement()
                .asString()
                .contains(":x-collector\"]");
        assertThat(objects(rendered, "NetworkPolicy"))
                .singleElement()
                .asString()
                .contains("{port: 5353, protocol: UDP}");
    }
}
