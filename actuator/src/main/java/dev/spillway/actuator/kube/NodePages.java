package dev.spillway.actuator.kube;

import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeList;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.function.Consumer;

/** Lists a cluster's nodes a page at a time, since all of a large one's would not fit in memory. */
public final class NodePages {
    private static final long PAGE_NODES = 100;

    private NodePages() {}

    public static void forEach(KubernetesClient client, Consumer<Node> action) {
        String next = null;
        do {
            NodeList page = client.nodes()
                    .list(new ListOptionsBuilder()
                            .withLimit(PAGE_NODES)
                            .withContinue(next)
                            .build());
            page.getItems().forEach(action);
            next = page.getMetadata() == null ? null : page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
    }
}
