package dev.spillway.collector.lease;

import dev.spillway.collector.pods.RetryAfter;
import dev.spillway.platform.kafka.NodeKey;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.TaskHealth;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.util.retry.Retry;

/**
 * Keeps the fingerprint of this collector's {@link NodeKey} in a Lease that has the node's name. It writes the Lease at
 * the start, so no shortage waits for it, and repeats that write every few minutes in case the Lease was deleted.
 */
public final class NodeLease {
    private static final Duration PERIOD = Duration.ofMinutes(5);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

    private NodeLease() {}

    /** Returns the headers for each sample. The key outlasts a restart where there is a {@code stateDir}. */
    public static Map<String, String> keep(
            KubernetesClient client,
            RetryAfter retryAfter,
            String namespace,
            String node,
            @Nullable Path stateDir,
            Telemetry telemetry,
            Resources resources)
            throws IOException {
        NodeKey key = stateDir == null ? NodeKey.generate() : NodeKey.keptIn(stateDir.resolve("node-key"));
        TaskHealth health = new TaskHealth("node-lease");
        AtomicBoolean written = new AtomicBoolean();
        Scheduler thread = Threads.blocking("node-lease", 1);
        resources.add(new RunningFlow(
                thread,
                stop -> Threads.ticks(PERIOD)
                        .concatMap(
                                tick -> Threads.call(thread, () -> {
                                            write(client, namespace, node, key);
                                            written.set(true);
                                            health.succeeded();
                                            return tick;
                                        })
                                        .doOnError(health::failed)
                                        .retryWhen(Retry.backoff(Long.MAX_VALUE, FIRST_RETRY)
                                                .maxBackoff(LONGEST_RETRY)
                                                .doBeforeRetryAsync(
                                                        signal -> Mono.delay(retryAfter.remaining(), Threads.timers())
                                                                .then())
                                                .scheduler(Threads.timers())),
                                0)
                        .takeUntilOther(stop)));
        telemetry.readiness(() -> written.get()
                ? Optional.empty()
                : Optional.of("nobody is evicted here until the Lease " + namespace + "/" + node + " is written: "
                        + health.problem().orElse("connecting to the API server")));
        return key.headers();
    }

    /** The Node owns the Lease, so that Kubernetes deletes both together. */
    public static void write(KubernetesClient client, String namespace, String node, NodeKey key) {
        ObjectMetaBuilder metadata = new ObjectMetaBuilder()
                .withNamespace(namespace)
                .withName(node)
                .addToLabels(NodeKey.LEASE_LABEL, "true");
        Node owner = client.nodes().withName(node).get();
        if (owner != null) {
            metadata.addToOwnerReferences(new OwnerReferenceBuilder()
                    .withApiVersion("v1")
                    .withKind("Node")
                    .withName(node)
                    .withUid(owner.getMetadata().getUid())
                    .build());
        }
        client.resource(new LeaseBuilder()
                        .withMetadata(metadata.build())
                        .withNewSpec()
                        .withHolderIdentity(key.fingerprint())
                        .endSpec()
                        .build())
                .fieldManager("spillway")
                .forceConflicts()
                .serverSideApply();
    }
}
