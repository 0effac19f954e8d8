package dev.spillway.cli.ui;

import dev.spillway.model.PodRef;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a page asks for. Empty strings ask for everything.
 *
 * @param id the node, the decision or the workload of a view that shows one
 * @param pod the pod to chart on a node's page
 */
record Query(String view, String id, String namespace, String pool, String search, String pod) {
    static Query of(String view, String id) {
        return new Query(view, id, "", "", "", "");
    }

    boolean takesPool(@Nullable String name) {
        return pool.isEmpty() || pool.equals(name);
    }

    boolean takesNamespace(PodRef ref) {
        return namespace.isEmpty() || namespace.equals(ref.namespace());
    }

    boolean finds(String text) {
        for (int at = 0; at + search.length() <= text.length(); at++) {
            if (text.regionMatches(true, at, search, 0, search.length())) {
                return true;
            }
        }
        return false;
    }

    boolean finds(PodRef ref) {
        return search.isEmpty() || finds(ref.path()) || finds(ref.workload());
    }

    /** For a node or an incident, with its pods. */
    boolean takes(String node, @Nullable String nodePool, Supplier<Stream<PodRef>> pods) {
        return takesPool(nodePool)
                && (namespace.isEmpty() || pods.get().anyMatch(this::takesNamespace))
                && (finds(node) || pods.get().anyMatch(ref -> takesNamespace(ref) && finds(ref)));
    }
}
