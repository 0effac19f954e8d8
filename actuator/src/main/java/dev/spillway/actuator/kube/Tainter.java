package dev.spillway.actuator.kube;

import dev.spillway.actuator.placement.NodeView;
import dev.spillway.policy.Share;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeList;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Sets and lifts the NoSchedule taint. Its value is the second at which it ends, so any replica can lift it with no other state. */
public final class Tainter {
    public static final String KEY = "spillway.dev/memory-pressure";

    private static final long PAGE_NODES = 100;

    private final KubernetesClient client;
    private final Supplier<Collection<NodeView>> nodes;

    /** Covers the moments before the node cache shows a new taint. */
    private final Map<String, Long> justTaintedUntilMillis = new HashMap<>();

    Tainter(KubernetesClient client, Supplier<Collection<NodeView>> nodes) {
        this.client = client;
        this.nodes = nodes;
    }

    /** Does nothing if one more tainted node would exceed the share. */
    synchronized void taint(String node, long untilMillis, Share maxShare) {
        Set<String> tainted = new HashSet<>(justTaintedUntilMillis.keySet());
        nodes.get().stream().filter(view -> endOf(view).isPresent()).forEach(view -> tainted.add(view.name()));
        if (tainted.add(node)
                && tainted.size() > maxShare.fraction() * nodes.get().size()) {
            return;
        }
        justTaintedUntilMillis.put(node, untilMillis);
        update(client, node, taints -> {
            taints.removeIf(taint -> KEY.equals(taint.getKey()));
            taints.add(new TaintBuilder()
                    .withKey(KEY)
                    .withValue(Long.toString(untilMillis / 1000))
                    .withEffect("NoSchedule")
                    .build());
        });
    }

    synchronized void liftExpired(long nowMillis) {
        justTaintedUntilMillis.values().removeIf(untilMillis -> untilMillis <= nowMillis);
        for (NodeView node : nodes.get()) {
            if (endOf(node).filter(value -> isOver(value, nowMillis)).isPresent()) {
                update(
                        client,
                        node.name(),
                        taints -> taints.removeIf(taint ->
                                KEY.equals(taint.getKey()) && isOver(String.valueOf(taint.getValue()), nowMillis)));
            }
        }
    }

    /** Lifts the taint from every node, whether or not it is over, and returns their names. */
    public static List<String> liftAll(KubernetesClient client) {
        List<String> tainted = new ArrayList<>();
        String next = null;
        do {
            NodeList page = client.nodes()
                    .list(new ListOptionsBuilder()
                            .withLimit(PAGE_NODES)
                            .withContinue(next)
                            .build());
            page.getItems().stream()
                    .map(NodeView::of)
                    .filter(node -> endOf(node).isPresent())
                    .forEach(node -> tainted.add(node.name()));
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
        tainted.forEach(node -> update(client, node, taints -> taints.removeIf(taint -> KEY.equals(taint.getKey()))));
        return tainted;
    }

    private static Optional<String> endOf(NodeView node) {
        return node.taints().stream()
                .filter(taint -> taint.key().equals(KEY))
                .map(NodeView.Mark::value)
                .findFirst();
    }

    private static boolean isOver(String endSeconds, long nowMillis) {
        return !endSeconds.matches("\\d{1,12}") || Long.parseLong(endSeconds) * 1000 <= nowMillis;
    }

    /** A merge patch replaces the whole list, so it carries the version that was read, and loses nobody else's taint. */
    private static void update(KubernetesClient client, String name, Consumer<List<Taint>> change) {
        for (int tries = 1; ; tries++) {
            Node node = client.nodes().withName(name).get();
            if (node == null) {
                return;
            }
            List<Taint> taints = new ArrayList<>(node.getSpec().getTaints());
            change.accept(taints);
            String patch = client.getKubernetesSerialization()
                    .asJson(Map.of(
                            "metadata",
                            Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
                            "spec",
                            Map.of("taints", taints)));
            try {
                client.nodes()
                        .withName(name)
                        .patch(
                                io.fabric8.kubernetes.client.dsl.base.PatchContext.of(
                                        io.fabric8.kubernetes.client.dsl.base.PatchType.JSON_MERGE),
                                patch);
                return;
            } catch (KubernetesClientException e) {
                if (e.getCode() != 409 || tries == 3) {
                    throw e;
                }
            }
        }
    }
}
