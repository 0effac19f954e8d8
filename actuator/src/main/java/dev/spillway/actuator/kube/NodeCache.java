package dev.spillway.actuator.kube;

import dev.spillway.actuator.placement.NodeView;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Every node, as a {@link NodeView}. A watch that has stopped is started again. */
final class NodeCache implements AutoCloseable {
    private final KubernetesClient client;
    private volatile Map<String, NodeView> views = Map.of();
    private volatile @Nullable SharedIndexInformer<Node> informer;

    NodeCache(KubernetesClient client) {
        this.client = client;
    }

    boolean isWatching() {
        SharedIndexInformer<Node> current = informer;
        return current != null
                && current.hasSynced()
                && current.isWatching()
                && !current.stopped().toCompletableFuture().isDone();
    }

    void keepWatching() {
        if (isWatching()) {
            return;
        }
        close();
        Map<String, NodeView> fresh = new ConcurrentHashMap<>();
        SharedIndexInformer<Node> next = client.nodes()
                .withLimit(500L)
                .runnableInformer(0)
                .itemStore(new BasicItemStore<Node>(Cache::metaNamespaceKeyFunc) {
                    @Override
                    public Node put(String key, Node node) {
                        fresh.put(key, NodeView.of(node));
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
                        fresh.remove(key);
                        return super.remove(key);
                    }
                });
        informer = next;
        next.start().toCompletableFuture().orTimeout(2, TimeUnit.MINUTES).join();
        views = fresh;
    }

    Collection<NodeView> views() {
        return Collections.unmodifiableCollection(views.values());
    }

    @Override
    public void close() {
        SharedIndexInformer<Node> current = informer;
        if (current != null) {
            current.close();
        }
    }
}
