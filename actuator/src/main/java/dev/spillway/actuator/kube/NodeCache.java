package dev.spillway.actuator.kube;

import dev.spillway.actuator.placement.NodeView;
import dev.spillway.platform.service.RequestedWait;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.TaskHealth;
import dev.spillway.platform.service.Threads;
import dev.spillway.platform.service.Watches;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;

/** Every node, as a {@link NodeView}. While its watch is down it keeps what it last knew. */
final class NodeCache implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    private final KubernetesClient client;
    private final TaskHealth health = new TaskHealth("node-watch");
    private final RunningFlow flow;
    private volatile @Nullable Session synced;

    /** {@code wait} is what the API server last asked of whoever lists nodes with that client. */
    NodeCache(KubernetesClient client, RequestedWait wait) {
        this.client = client;
        Scheduler thread = Threads.blocking("node-watch", 1);
        flow = new RunningFlow(
                thread,
                stop -> Watches.keep(Session::new, START_TIMEOUT, wait::remaining, thread, health)
                        .takeUntilOther(stop));
    }

    private final class Session extends BasicItemStore<Node> implements Watches.Watch {
        private final Map<String, NodeView> views = new ConcurrentHashMap<>();
        private final SharedIndexInformer<Node> informer =
                client.nodes().withLimit(500L).runnableInformer(0);

        Session() {
            super(Cache::metaNamespaceKeyFunc);
        }

        @Override
        public Node put(String key, Node node) {
            views.put(key, NodeView.of(node));
            return super.put(
                    key,
                    new NodeBuilder()
                            .withNewMetadata()
                            .withName(key)
                            .withResourceVersion(node.getMetadata().getResourceVersion())
                            .endMetadata()
                            .build());
        }

        @Override
        public Node remove(String key) {
            views.remove(key);
            return super.remove(key);
        }

        @Override
        public CompletionStage<?> start() {
            return informer.itemStore(this).start().thenRun(() -> synced = this);
        }

        @Override
        public void check() {
            if (!isWatching()) {
                throw new IllegalStateException("the watch has stopped");
            }
        }

        boolean isWatching() {
            return informer.isWatching()
                    && !informer.stopped().toCompletableFuture().isDone();
        }

        @Override
        public void close() {
            informer.close();
        }
    }

    boolean isWatching() {
        Session current = synced;
        return current != null && current.isWatching();
    }

    Optional<String> problem() {
        return health.problem();
    }

    Collection<NodeView> views() {
        Session current = synced;
        return current == null ? List.of() : Collections.unmodifiableCollection(current.views.values());
    }

    @Override
    public void close() {
        flow.close();
    }
}
