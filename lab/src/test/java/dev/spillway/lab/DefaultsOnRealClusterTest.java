package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodWatch;
import dev.spillway.collector.pods.RetryAfter;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the default policy spares, and what a slip in a policy does, with pods as a real API server gives them back. */
class DefaultsOnRealClusterTest extends ActuatorRig {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "namespaces: []",
                "namespaces:\n  # - shop",
                "nodeSelector: {}",
                "nodeSelector:\n    matchLabels:"
            })
    void anEmptyScopeEnforcesNowhereAndOnlyAnAbsentOneEverywhere(String scope) {
        Candidate pod = run(pod("a"), true);

        policy = "enforcement:\n  " + scope;
        assertThat(execute(decision(pod))).extracting(Outcome::dryRun).containsExactly(true);
        assertThat(terminating()).isEmpty();

        policy = "enforcement: {enabled: true}";
        execute(decision(pod));
        assertThat(terminating()).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | none     |                                   | PROTECTED
            false | none     | safe-to-evict=true                | EVICTED
            false | disk     | safe-to-evict-local-volumes=data  | PROTECTED
            true  | none     |                                   | EVICTED
            true  | disk     |                                   | PROTECTED
            true  | disk     | safe-to-evict=true                | EVICTED
            true  | disk     | safe-to-evict-local-volumes=data  | EVICTED
            true  | disk     | safe-to-evict-local-volumes=other | PROTECTED
            true  | memory   |                                   | EVICTED
            true  | hostPath |                                   | EVICTED
            """)
    void aPodThatWouldBeLostOrLoseItsDataStaysUnlessItIsMarkedSafe(
            boolean owned, String volume, String mark, Result expected) {
        String host = plane.namespace(Fixtures.unique("host"), "privileged");
        PodBuilder builder = Pods.named(host, "a", node)
                .editMetadata()
                .withAnnotations(Map.of())
                .endMetadata();
        if (owned) {
            builder.editMetadata()
                    .addNewOwnerReference()
                    .withController(true)
                    .withApiVersion("apps/v1")
                    .withKind("ReplicaSet")
                    .withName("web")
                    .withUid("u")
                    .endOwnerReference()
                    .endMetadata();
        }
        if (mark != null) {
            String[] parts = mark.split("=", -1);
            builder.editMetadata()
                    .addToAnnotations("cluster-autoscaler.kubernetes.io/" + parts[0], parts[1])
                    .endMetadata();
        }
        VolumeBuilder data = new VolumeBuilder().withName("data");
        switch (volume) {
            case "disk" -> data.withNewEmptyDir().endEmptyDir();
            case "memory" -> data.withNewEmptyDir().withMedium("Memory").endEmptyDir();
            case "hostPath" -> data.withNewHostPath("/data", "");
            default -> data.withNewConfigMap().withName("settings").endConfigMap();
        }

        assertThat(results(decision(
                        run(builder.editSpec().addToVolumes(data.build()).endSpec(), true))))
                .containsExactly(expected);
        assertThat(Recording.terminating(plane, host)).hasSize(expected == Result.EVICTED ? 1 : 0);
    }

    @Test
    void aPoolsProtectionsAddToTheFiles() {
        policy = """
                protections: {selectors: [{matchLabels: {name: of-the-file}}]}
                pools:
                  - name: own
                    nodeSelector: {matchLabels: {only: %s}}
                    policy: {protections: {selectors: [{matchLabels: {name: of-the-pool}}]}}
                """.formatted(node);

        assertThat(results(
                        decision(run(pod("of-the-file"), false), run(pod("of-the-pool"), false), run(pod("c"), false))))
                .containsExactly(Result.PROTECTED, Result.PROTECTED, Result.EVICTED);
        assertThat(terminating()).containsExactly("c");
    }

    /** The recorded leak fills one NUMA node. Here no cgroup binds a pod to it, and only annotations claim so. */
    @Test
    void theNumaAnnotationCostsAnEvictionOnlyInAListedNamespace() throws Exception {
        String tenant = Fixtures.unique("tenant");
        Trace trace = resources.add(Trace.open(Recording.ARCHIVE));
        for (Pod pod : trace.pods()) {
            pod.getSpec().setNodeName(node);
            pod.getMetadata().getAnnotations().put(Annotations.NUMA_NODES, "0");
        }
        Recording.install(trace, plane, tenant);
        PodWatch watch = resources.add(
                new PodWatch(plane.admin(), new RetryAfter(System::nanoTime), node, new Telemetry("test")));
        Tools.await(
                "the pods",
                () -> watch.pods()
                        .filter(pods -> pods.size() == trace.pods().size())
                        .isPresent());
        Sampler sampler = new Sampler(node, watch, null);
        List<Logged<Sample>> samples = new ArrayList<>();
        for (Path frame : trace.frames()) {
            unbind(frame);
            Sample sample = sampler.next(new KernelFiles(frame), 0);
            samples.add(new Logged<>(0, samples.size(), sample.uptimeMillis(), sample));
        }

        assertThat(evictionsForOneNumaNode(samples, "extends: default")).isEmpty();
        assertThat(evictionsForOneNumaNode(samples, "numaAnnotationNamespaces: [other]"))
                .isEmpty();
        assertThat(evictionsForOneNumaNode(samples, "numaAnnotationNamespaces: [" + tenant + "]"))
                .isNotEmpty();
    }

    private static void unbind(Path frame) throws IOException {
        try (Stream<Path> files = Files.walk(frame)) {
            for (Path file : files.filter(path -> path.getFileName().toString().startsWith("cpuset."))
                    .toList()) {
                Files.writeString(file, "0-1\n");
            }
        }
    }

    private static List<Decision> evictionsForOneNumaNode(List<Logged<Sample>> samples, String policyText) {
        PolicySet policies = PolicyFiles.parse(policyText, "policy");
        NodeStates nodes = new NodeStates();
        return samples.stream()
                .flatMap(sample -> nodes.judge(policies, sample).decisions().stream())
                .filter(decision -> decision.kind() == Kind.EVICT && decision.numaNode() != null)
                .toList();
    }
}
