package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodFacts;
import dev.spillway.model.Sample;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * Runs each command that advise prints, in a shell with the real kubectl, and then has the real API server admit a pod from the
 * patched template. The test adds the containers that a webhook would.
 */
class AdviceOnRealClusterTest {
    /**
     * Each has the spec of its template, what its pod uses in MiB, and the request in MiB that it should be told.
     * {@code manual} marks those that must get no command, with words of the reason.
     */
    private static final String CASES = """
            - {name: plain, kind: StatefulSet, uses: 3072, told: 3384, spec: {containers: [MAIN_1GI]}}
            - {name: daemon, kind: DaemonSet, uses: 100, told: 112, spec: {containers: [MAIN_1GI]}}
            - {name: nightly, kind: CronJob, owner: {kind: Job, apiVersion: batch/v1, name: nightly-29000100}, uses: 2048, told: 2256,
               spec: {restartPolicy: Never, containers: [MAIN_1GI]}}
            - {name: pod-level, uses: 3072, told: 3384, spec: {resources: {requests: {memory: 2Gi}, limits: {memory: 8Gi}}, containers: [MAIN]}}
            - {name: pod-level-floor, uses: 100, told: 1024, spec: {resources: {requests: {memory: 8Gi}}, containers: [MAIN_1GI]}}
            - {name: pod-level-limit, uses: 3072, told: 3200, class: GUARANTEED,
               spec: {resources: {requests: {memory: 1Gi, cpu: 1}, limits: {memory: 3200Mi, cpu: 1}}, containers: [MAIN]}}
            - {name: big-init, uses: 900, told: 992, manual: An init container sets its request,
               spec: {initContainers: [INIT_4GI], containers: [{name: main, image: x, resources: {requests: {memory: 256Mi}, limits: {memory: 1Gi}}}]}}
            - {name: past-init, uses: 5120, told: 5632, spec: {initContainers: [INIT_4GI], containers: [MAIN_1GI]}}
            - {name: down-to-init, uses: 512, told: 4096,
               spec: {initContainers: [INIT_4GI], containers: [{name: main, image: x, resources: {requests: {memory: 8Gi}}}]}}
            - {name: appended, uses: 3072, told: 3384, spec: {containers: [MAIN_1GI]}, inject: {containers: agent, at: 1}}
            - {name: prepended, uses: 3072, told: 3384, spec: {containers: [MAIN_1GI]}, inject: {containers: istio-proxy, at: 0}}
            - {name: native, uses: 100, told: 136, spec: {containers: [MAIN_1GI]}, inject: {initContainers: mesh, at: 0}}
            - {name: overhead-up, uses: 3072, told: 3384, spec: {runtimeClassName: sandbox, containers: [MAIN_1GI]}}
            - {name: overhead-down, uses: 400, told: 448, spec: {runtimeClassName: sandbox, containers: [MAIN_1GI]}}
            - {name: best-effort, uses: 1024, told: 1128, class: BURSTABLE, spec: {containers: [MAIN]}}
            - {name: near-limit, uses: 3072, told: 3250, class: GUARANTEED,
               spec: {containers: [{name: main, image: x, resources: {requests: {memory: 1Gi, cpu: 1}, limits: {memory: 3250Mi, cpu: 1}}}]}}
            - {name: capped, uses: 3072, told: 3384, manual: A memory limit, inject: {containers: agent, at: 1},
               spec: {containers: [{name: main, image: x, resources: {requests: {memory: 1Gi}, limits: {memory: 2Gi}}}]}}
            - {name: argo, owner: {kind: ReplicaSet, apiVersion: apps/v1, name: argo-6d4b}, hash: rollouts-pod-template-hash,
               uses: 3072, told: 3384, manual: this Rollout, spec: {containers: [MAIN_1GI]}}
            - {name: kruise, owner: {kind: StatefulSet, apiVersion: apps.kruise.io/v1beta1, name: kruise},
               uses: 3072, told: 3384, manual: does not know where, spec: {containers: [MAIN_1GI]}}
            """.replace(
                    "MAIN_1GI", "{name: main, image: x, resources: {requests: {memory: 1Gi}}}")
            .replace("INIT_4GI", "{name: migrate, image: x, resources: {requests: {memory: 4Gi}}}")
            .replace("MAIN", "{name: main, image: x}");

    private final String namespace = Fixtures.unique("advice");
    private ControlPlane plane;

    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> everyCommandIsAcceptedAndGivesTheSuggestedRequest() throws Exception {
        plane = Fixtures.plane();
        plane.namespace(namespace, "baseline");
        create(
                "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: x, overhead: {podFixed: {memory: 120Mi}}}");
        List<JsonNode> cases = YAMLMapper.shared().readTree(CASES).valueStream().toList();
        Map<String, Pod> pods = new HashMap<>();
        for (JsonNode each : cases) {
            createWorkload(each);
            pods.put(each.path("name").asString(), admittedPod(each));
        }
        Map<String, JsonNode> advice =
                Fixtures.spillway("advise", dayOf(cases, pods).toString(), "-o=json").json().stream()
                        .collect(Collectors.toMap(line -> line.path("name").asString(), line -> line));

        assertThat(advice.keySet()).isEqualTo(pods.keySet());
        return cases.stream().map(each -> {
            String name = each.path("name").asString();
            return DynamicTest.dynamicTest(name, () -> check(each, pods.get(name), advice.get(name)));
        });
    }

    private void check(JsonNode each, Pod before, JsonNode advice) throws Exception {
        long suggestedBytes = advice.path("suggestedRequestBytes").asLong();
        assertThat(suggestedBytes).as("%s", advice).isEqualTo(each.path("told").asLong() * MIB);
        if (each.has("manual")) {
            assertThat(advice.path("command").isNull() && advice.path("patch").isNull())
                    .as("%s", advice)
                    .isTrue();
            assertThat(advice.path("advice").asString())
                    .contains(each.path("manual").asString());
            return;
        }

        Child.run(
                Map.of(
                        "KUBECONFIG",
                        plane.adminKubeconfig().toString(),
                        "KUBECACHEDIR",
                        folder.resolve("cache").toString(),
                        "PATH",
                        Path.of(Tools.program("kubectl")).getParent().toString()),
                "/bin/sh",
                "-c",
                advice.path("command").asString());

        PodFacts after = Facts.of(admittedPod(each));
        String newClass = after.qosClass() == Facts.of(before).qosClass()
                ? null
                : after.qosClass().name();
        assertThat(after.requests().memoryBytes()).isEqualTo(suggestedBytes);
        assertThat(advice.path("newQosClass").stringValue(null))
                .isEqualTo(newClass)
                .isEqualTo(each.path("class").stringValue(null));
        assertThat(advice.path("advice").asString().contains("changes its QoS class"))
                .isEqualTo(newClass != null);
    }

    private static String kindOf(JsonNode each) {
        return each.path("kind").asString("Deployment");
    }

    private static String apiVersionOf(JsonNode each) {
        return kindOf(each).equals("CronJob") ? "batch/v1" : "apps/v1";
    }

    /** None asks the shared controllers for a pod. */
    private void createWorkload(JsonNode each) {
        String template = "template: {metadata: {labels: {a: b}}, spec: " + each.path("spec") + "}";
        String spec = switch (kindOf(each)) {
            case "CronJob" -> "schedule: '@daily', suspend: true, jobTemplate: {spec: {" + template + "}}";
            case "DaemonSet" ->
                "selector: {matchLabels: {a: b}}, "
                        + template.replace("spec: {", "spec: {nodeSelector: {none: such}, ");
            default -> "replicas: 0, selector: {matchLabels: {a: b}}, " + template;
        };
        create("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}"
                .formatted(
                        apiVersionOf(each),
                        kindOf(each),
                        namespace,
                        each.path("name").asString(),
                        spec));
    }

    private void create(String yaml) {
        plane.admin().resource(YAMLMapper.shared().readTree(yaml).toString()).create();
    }

    /** What the API server would make of the workload's template now, with its defaults, overhead and class. */
    private Pod admittedPod(JsonNode each) {
        String name = each.path("name").asString();
        GenericKubernetesResource workload = plane.admin()
                .genericKubernetesResources(apiVersionOf(each), kindOf(each))
                .inNamespace(namespace)
                .withName(name)
                .get();
        ObjectNode spec = (ObjectNode)
                JsonMapper.shared().valueToTree(workload).findValue("template").path("spec");
        for (String list : List.of("containers", "initContainers")) {
            if (each.path("inject").has(list)) {
                ObjectNode added = spec.withArrayProperty(list)
                        .insertObject(each.at("/inject/at").asInt())
                        .put("name", each.path("inject").path(list).asString())
                        .put("image", "x")
                        .put("restartPolicy", list.equals("containers") ? null : "Always");
                added.withObject("/resources/requests").put("memory", "128Mi");
            }
        }
        boolean deployment = kindOf(each).equals("Deployment");
        JsonNode owner = each.path("owner");
        return plane.admin()
                .resource(new PodBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName(name + "-x")
                        .addToLabels(each.path("hash").asString("pod-template-hash"), "6d4b")
                        .addNewOwnerReference()
                        .withController(true)
                        .withUid("u")
                        .withApiVersion(owner.path("apiVersion").asString("apps/v1"))
                        .withKind(owner.path("kind").asString(deployment ? "ReplicaSet" : kindOf(each)))
                        .withName(owner.path("name").asString(deployment ? name + "-6d4b" : name))
                        .endOwnerReference()
                        .endMetadata()
                        .withSpec(JsonMapper.shared().treeToValue(spec, PodSpec.class))
                        .build())
                .dryRun()
                .create();
    }

    /** A bundle of one day, in which those pods use what their cases say. */
    private Path dayOf(List<JsonNode> cases, Map<String, Pod> pods) throws IOException {
        ModelNode node = new ModelNode("node", 1, 512 * GIB);
        cases.forEach(each -> node.pod(each.path("name").asString())
                .holds(0, each.path("uses").asLong() * MIB));
        Path bundle = folder.resolve("day.zip");
        List<Logged<Sample>> samples = new ArrayList<>();
        for (int hour = 0; hour < 24; hour++) {
            node.advance(3_600_000);
            samples.add(new Logged<>(
                    0, hour, node.uptimeMillis(), Records.edited(node.sample(true), Sample.class, json -> {
                        for (JsonNode pod : json.path("pods")) {
                            WatchedPod watched =
                                    WatchedPod.of(pods.get(pod.at("/facts/name").asString()));
                            ((ObjectNode) pod).set("facts", JsonMapper.shared().valueToTree(watched.facts()));
                            ((ObjectNode) pod)
                                    .set("containers", JsonMapper.shared().valueToTree(watched.containers()));
                        }
                    })));
        }
        BundleWriter.write(new SamplesOnly(samples), Span.ALL, bundle);
        return bundle;
    }

    private record SamplesOnly(List<Logged<Sample>> all) implements History {
        @Override
        public Span span() {
            return Span.ALL;
        }

        @Override
        public long nowMillis() {
            return all.get(all.size() - 1).timeMillis();
        }

        @Override
        public Coverage coverage() {
            return new Coverage(Map.of(), 0);
        }

        @Override
        public void samples(Span span, Consumer<Logged<Sample>> sink) {
            all.forEach(sink);
        }

        @Override
        public void decisions(Span span, Consumer<Logged<Decision>> sink) {}

        @Override
        public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {}

        @Override
        public void close() {}
    }
}
