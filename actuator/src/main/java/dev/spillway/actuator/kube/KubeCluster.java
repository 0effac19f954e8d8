package dev.spillway.actuator.kube;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.Confirmation;
import dev.spillway.actuator.eviction.LiveContainer;
import dev.spillway.actuator.eviction.Notice;
import dev.spillway.actuator.eviction.OrderBoard;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.platform.kafka.NodeKey;
import dev.spillway.platform.service.Failures;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.RequestedWait;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.Share;
import dev.spillway.policy.pods.Facts;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.micrometer.core.instrument.Counter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A real cluster. */
public final class KubeCluster implements Cluster, Confirmation, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KubeCluster.class);
    private static final Duration PAUSE_PERIOD = Duration.ofSeconds(2);

    private final Resources resources = new Resources();
    private final KubernetesClient client;
    private final String ownNamespace;
    private final String pageUrl;
    private final PauseSwitch pauseSwitch;
    private final NodeCache nodes;
    private final OrderBoard orders;
    private final Tainter tainter;
    private final Counter sideEffectFailures;

    private volatile boolean paused;

    /** It lifts expired taints by itself, in dry-run too, so that going back to dry-run leaves no node tainted. */
    public KubeCluster(Config config, String namespace, Telemetry telemetry) {
        this(config, namespace, telemetry, "");
    }

    /** Its Events link to the page at {@code pageUrl}, unless that is empty. */
    public KubeCluster(Config config, String namespace, Telemetry telemetry, String pageUrl) {
        this.pageUrl = pageUrl;
        RequestedWait nodesWait = new RequestedWait(System::nanoTime);
        client = resources.add(builder(config)
                .withHttpClientBuilderConsumer(
                        http -> http.addOrReplaceInterceptor("retry-after", onNodeLists(nodesWait)))
                .build());

        ownNamespace = namespace;
        pauseSwitch = new PauseSwitch(client, namespace);
        orders = new KubeOrders(client, namespace);
        nodes = resources.add(new NodeCache(client, nodesWait));
        sideEffectFailures =
                telemetry.counter("actuator.side.effect.failures", "Events and taints that could not be written.");
        tainter = resources.add(new Tainter(client, nodes::views, this::bestEffort));
        resources.add(new PeriodicTask("lifting-taints", Tainter.PERIOD, tainter::liftWhatIsOver));
        resources.add(new PeriodicTask("reading-pause", PAUSE_PERIOD, () -> paused = pause().isPresent()));
        telemetry.readiness(() -> nodes.isWatching()
                ? Optional.empty()
                : Optional.of("not watching nodes: " + nodes.problem().orElse("connecting to the API server")));
        telemetry.gauge(
                "actuator.paused",
                "1 while evictions are paused, or the pause switch cannot be read.",
                () -> paused ? 1 : 0);
    }

    /** A client that never retries by itself. */
    public static KubernetesClient connect(Config config) {
        return builder(config).build();
    }

    private static KubernetesClientBuilder builder(Config config) {
        return new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(config)
                        .withRequestRetryBackoffLimit(0)
                        .withRequestTimeout(5_000)
                        .withUserAgent("spillway/" + Telemetry.VERSION)
                        .build());
    }

    /** A disruption budget's refusal has that header too, and says nothing of the API server's load. */
    private static Interceptor onNodeLists(RequestedWait wait) {
        return new Interceptor() {
            @Override
            public void after(
                    HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> body) {
                if (request.uri().getPath().endsWith("/nodes")) {
                    wait.note(response.header("Retry-After"));
                }
            }
        };
    }

    @Override
    public Optional<LivePod> pod(String namespace, String name) {
        return read(() -> client.pods().inNamespace(namespace).withName(name).get())
                .map(LivePod::of);
    }

    @Override
    public Map<String, String> nodeLabels(String node) {
        return read(() -> client.nodes().withName(node).get())
                .map(found -> Facts.of(found).labels())
                .orElse(Map.of());
    }

    /** Compares the fingerprint of the samples' {@link NodeKey} with the node's Lease, read afresh. */
    @Override
    public Optional<String> doubt(String node, @Nullable String bootId) {
        Optional<String> used = NodeKey.fingerprintIn(bootId);
        if (used.isEmpty()) {
            return Optional.of("its samples came with no collector's key");
        }
        Optional<String> registered = read(() ->
                        client.leases().inNamespace(ownNamespace).withName(node).get())
                .filter(lease -> lease.getMetadata().getLabels().containsKey(NodeKey.LEASE_LABEL))
                .map(Lease::getSpec)
                .map(LeaseSpec::getHolderIdentity);
        if (registered.isEmpty()) {
            return Optional.of("the node's collector has not written the Lease " + ownNamespace + "/" + node);
        }
        return used.equals(registered)
                ? Optional.empty()
                : Optional.of("its samples came with a key that is not the one in the node's Lease");
    }

    private static <T> Optional<T> read(Supplier<T> get) {
        try {
            return Optional.ofNullable(get.get());
        } catch (KubernetesClientException e) {
            throw new UnreadableException(Failures.describe(e), e.getCode() == 403);
        }
    }

    @Override
    public Optional<String> pause() {
        return pauseSwitch.reason();
    }

    @Override
    public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
        return new EvictionApi(client).evict(pod, graceSeconds, dryRun, decisionId);
    }

    @Override
    public Answer resize(PodFacts pod, LiveContainer container, long limitBytes, boolean dryRun) {
        return new ResizeApi(client).resize(pod, container, limitBytes, dryRun);
    }

    @Override
    public OrderBoard orders() {
        return orders;
    }

    @Override
    public Collection<NodeView> nodes() {
        return nodes.views();
    }

    @Override
    public void announce(Notice notice) {
        Instant now = Instant.now();
        Events.of(notice, now, pageUrl)
                .forEach(event -> bestEffort(
                        "write an Event", () -> client.resource(event).createOr(existing -> event)));
        PodRef pod = notice.pod();
        if (pod != null) {
            bestEffort(
                    "write an Event on a workload",
                    () -> Workloads.of(client, pod)
                            .map(workload -> Events.on(workload, notice, now, pageUrl))
                            .ifPresent(event -> client.resource(event).createOr(existing -> event)));
        }
    }

    @Override
    public Runnable taint(LivePod leaving, long untilMillis, Share maxShare) {
        return tainter.taint(leaving, untilMillis, maxShare);
    }

    private void bestEffort(String what, Runnable action) {
        try {
            action.run();
        } catch (KubernetesClientException e) {
            sideEffectFailures.increment();
            LOG.warn("Could not {}: {}", what, Failures.describe(e));
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
