package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Announcer;
import dev.spillway.actuator.eviction.Confirmation;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.collector.lease.NodeLease;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.NodeKey;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two nodes, each with the token that its kubelet would give its collector, on a real API server with the chart's policy. */
class NodeConfinementTest extends ActuatorRig {
    private static final String DENIED = "only the collector that runs on a node may write that node's Lease";

    private final String other = Fixtures.unique("other");

    private KubernetesClient client(Path kubeconfig) throws IOException {
        return resources.add(KubeCluster.connect(ControlPlane.config(kubeconfig)));
    }

    private Lease lease() {
        return plane.admin().leases().inNamespace("spillway").withName(node).get();
    }

    /** The API server takes a moment to enforce a new policy. */
    @BeforeEach
    void awaitThePolicy() throws IOException {
        KubernetesClient onNoNode = client(plane.kubeconfigOf("collector"));
        Tools.await(
                "the admission policy",
                () -> String.valueOf(catchThrowable(
                                () -> NodeLease.write(onNoNode, "spillway", "probe", NodeKey.generate())))
                        .contains(DENIED));
    }

    @Test
    void onlyANodesOwnCollectorMayWriteItsLease() throws IOException {
        KubernetesClient own = client(plane.kubeconfigOfCollectorOn(node));
        KubernetesClient others = client(plane.kubeconfigOfCollectorOn(other));
        NodeKey key = NodeKey.generate();
        assertThatThrownBy(() -> NodeLease.write(others, "spillway", node, key)).hasMessageContaining(DENIED);
        NodeLease.write(others, "spillway", other, NodeKey.generate());
        NodeLease.write(own, "spillway", node, key);

        for (KubernetesClient stranger : List.of(others, plane.admin())) {
            assertThatThrownBy(() -> NodeLease.write(stranger, "spillway", node, NodeKey.generate()))
                    .hasMessageContaining(DENIED);
        }
        assertThatThrownBy(() ->
                        others.leases().inNamespace("spillway").withName(node).delete())
                .hasMessageContaining("forbidden");
        assertThat(lease().getSpec().getHolderIdentity()).isEqualTo(key.fingerprint());
        assertThat(lease().getMetadata().getOwnerReferences())
                .extracting("kind", "name")
                .containsExactly(tuple("Node", node));
        assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), "doctor", "--only=rbac", "--release=spillway")
                        .out())
                .contains("only a node's own collector", "have every right");
        assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), "doctor", "--only=rbac", "--spillway-namespace=default")
                        .out())
                .contains("no admission policy guards");
    }

    /** A sample goes through the real topic, and the decision takes its boot id, as the ranker's do. */
    private Outcome evictOn(Kafka kafka, String bootId, Map<String, String> headers, Candidate pod) {
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            publisher
                    .sendAll(
                            kafka.samples(),
                            node,
                            List.of(BusyNode.fleet(1, 1, true).get(0).next().withBootId(bootId)),
                            headers)
                    .block();
        }
        List<String> bootIds = new ArrayList<>();
        new KafkaHistory(kafka)
                .samples(Span.ALL, sample -> bootIds.add(sample.value().bootId()));
        Decision decision = Records.edited(
                decision(pod),
                Decision.class,
                json -> json.withObject("origin").put("bootId", bootIds.get(bootIds.size() - 1)));
        PolicySet policies = PolicyFiles.load("default");
        DecisionExecutor.execute(
                        new ActuatorContext(
                                cluster,
                                journal,
                                fleet,
                                () -> policies,
                                true,
                                new Announcer(cluster, false),
                                (Confirmation) cluster),
                        decision)
                .block();
        return journal.records().get(journal.records().size() - 1).value();
    }

    @Test
    void onlySamplesWithTheKeyOfTheNodesLeaseEvictThere() throws IOException {
        Kafka kafka = Fixtures.kafka();
        Candidate pod = run(pod("a"), true);
        NodeKey own = NodeKey.generate();
        NodeKey others = NodeKey.generate();
        NodeLease.write(client(plane.kubeconfigOfCollectorOn(other)), "spillway", other, others);
        assertThat(evictOn(kafka, "boot", own.headers(), pod).detail()).contains("has not written the Lease");
        NodeLease.write(client(plane.kubeconfigOfCollectorOn(node)), "spillway", node, own);

        assertThat(List.of(
                        evictOn(kafka, "boot", others.headers(), pod),
                        evictOn(kafka, "boot", Map.of(), pod),
                        evictOn(kafka, "boot@" + own.fingerprint(), others.headers(), pod),
                        evictOn(kafka, "boot@" + own.fingerprint(), Map.of(), pod)))
                .extracting(Outcome::result)
                .containsOnly(Result.UNCONFIRMED);
        assertThat(terminating()).isEmpty();
        assertThat(evictOn(kafka, "boot", own.headers(), pod).result()).isEqualTo(Result.EVICTED);
    }

    @Test
    void aClusterThatCannotTellNodesApartGetsNeitherThePolicyNorTheRight() throws Exception {
        for (String flag : List.of("--kube-version=1.29.0", "--set=trustSamples=true")) {
            assertThat(ChartTest.render(flag, "--no-hooks"))
                    .contains("SPILLWAY_TRUST_SAMPLES")
                    .doesNotContain("node-keys", "leases");
        }
        assertThat(ChartTest.render("--kube-version=1.30.0"))
                .contains("node-keys")
                .doesNotContain("SPILLWAY_TRUST_SAMPLES");
    }
}
