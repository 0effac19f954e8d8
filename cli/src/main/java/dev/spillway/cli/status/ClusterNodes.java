package dev.spillway.cli.status;

import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.platform.service.Failures;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The nodes that the current kubeconfig's cluster has.
 *
 * @param expected those that are meant to have a collector
 */
public record ClusterNodes(Set<String> all, Set<String> expected) {
    private static final long PAGE_NODES = 500;

    /** Nothing, with the reason to {@code onDoubt}, if they cannot be read or belong to another cluster than the nodes that are reporting. */
    public static Optional<ClusterNodes> read(CollectorNodes meant, Set<String> reporting, Consumer<String> onDoubt) {
        Set<String> all = new HashSet<>();
        Set<String> expected = new TreeSet<>();
        try (KubernetesClient client = CurrentCluster.connect()) {
            String next = null;
            do {
                var page = client.nodes()
                        .list(new io.fabric8.kubernetes.api.model.ListOptionsBuilder()
                                .withLimit(PAGE_NODES)
                                .withContinue(next)
                                .build());
                page.getItems().stream().map(NodeView::of).forEach(node -> {
                    all.add(node.name());
                    expected.addAll(meant.includes(node) ? Set.of(node.name()) : Set.of());
                });
                next = page.getMetadata() == null ? null : page.getMetadata().getContinue();
            } while (next != null && !next.isEmpty());
        } catch (KubernetesClientException e) {
            onDoubt.accept(Failures.describe(e));
            return Optional.empty();
        }
        if (!reporting.isEmpty() && Collections.disjoint(all, reporting)) {
            onDoubt.accept("the kubeconfig's cluster has none of the nodes that report, so it may be another one");
            return Optional.empty();
        }
        return Optional.of(new ClusterNodes(all, expected));
    }
}
