package dev.spillway.actuator.kube;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.Share;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps an evicted pod's replacement off its node, with a NoSchedule taint from just before the eviction until the
 * scheduler has dealt with the replacement. The taint's value is the second at which it ends at the latest, so any
 * replica can lift it with no other state. One thread writes all taints, so a lift never overtakes the taint after it.
 */
public final class Tainter implements AutoCloseable {
    /** cluster-autoscaler takes any other taint to be on every new node of the group too, and stops adding them. */
    public static final String KEY = "status-taint.cluster-autoscaler.kubernetes.io/spillway";

    static final Duration PERIOD = Duration.ofSeconds(1);

    /** Release 2's taint may stand at an upgrade, and nothing else would ever lift it. */
    private static final Set<String> KEYS = Set.of(KEY, "spillway.dev/memory-pressure");

    private static final String EFFECT = "NoSchedule";

    /** The eviction matters more than where its replacement goes. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(1);

    private final KubernetesClient client;
    private final Supplier<Collection<NodeView>> nodes;
    private final BiConsumer<String, Runnable> bestEffort;
    private final Scheduler writer = Threads.blocking("tainting", 1);

    /** By each node that this replica has tainted. An empty list is a taint that is still to be lifted. */
    private final Map<String, List<Replacement>> awaited = new ConcurrentHashMap<>();

    /** {@code bestEffort} runs a call to the API server, and reports its failure under that name. */
    Tainter(KubernetesClient client, Supplier<Collection<NodeView>> nodes, BiConsumer<String, Runnable> bestEffort) {
        this.client = client;
        this.nodes = nodes;
        this.bestEffort = bestEffort;
    }

    /** Does nothing for a pod that tolerates the taint, or if the share of tainted nodes, rounded up, is reached. */
    Runnable taint(Cluster.LivePod leaving, long untilMillis, Share maxShare) {
        String node = requireNonNull(leaving.node());
        Replacement replacement = new Replacement(leaving.facts(), Instant.now(), untilMillis);
        if (leaving.demand().tolerates(new NodeView.Mark(KEY, "", EFFECT)) || !admit(node, replacement, maxShare)) {
            return () -> {};
        }
        write("taint " + node, () -> apply(node));
        return () -> forget(node, replacement);
    }

    private synchronized boolean admit(String node, Replacement replacement, Share maxShare) {
        Set<String> tainted = new HashSet<>(awaited.keySet());
        nodes.get().stream().filter(view -> ends(view).findAny().isPresent()).forEach(view -> tainted.add(view.name()));
        if (tainted.add(node)
                && tainted.size() > Math.ceil(maxShare.fraction() * nodes.get().size())) {
            return false;
        }
        awaited.merge(
                node,
                List.of(replacement),
                (earlier, added) ->
                        Stream.concat(earlier.stream(), added.stream()).toList());
        return true;
    }

    private void forget(String node, Replacement replacement) {
        awaited.computeIfPresent(
                node,
                (name, all) ->
                        all.stream().filter(other -> !other.equals(replacement)).toList());
    }

    void liftWhatIsOver() {
        long nowMillis = System.currentTimeMillis();
        Map.copyOf(awaited).forEach((node, replacements) -> {
            replacements.stream()
                    .filter(replacement -> !isAwaited(replacement, nowMillis))
                    .forEach(replacement -> forget(node, replacement));
            if (List.of().equals(awaited.get(node))) {
                write("lift the taint of " + node, () -> apply(node));
            }
        });
        nodes.get().stream()
                .filter(node -> ends(node).anyMatch(end -> isOver(end, nowMillis)))
                .forEach(node -> write(
                        "lift the taint of " + node.name(),
                        () -> update(
                                client,
                                node.name(),
                                taints -> taints.removeIf(taint ->
                                        isOurs(taint) && isOver(String.valueOf(taint.getValue()), nowMillis)))));
    }

    /** One that cannot be looked for may be Pending, so it is not waited for. */
    private boolean isAwaited(Replacement replacement, long nowMillis) {
        AtomicBoolean waiting = new AtomicBoolean();
        bestEffort.accept(
                "look for the replacement of " + replacement.evicted().ref().path(),
                () -> waiting.set(nowMillis < replacement.untilMillis() && replacement.isAwaited(client)));
        return waiting.get();
    }

    /** Gives the node the taint that the replacements now awaited call for, or none. */
    private void apply(String node) {
        Optional<Long> untilMillis = awaited.getOrDefault(node, List.of()).stream()
                .map(Replacement::untilMillis)
                .max(Long::compare);
        update(client, node, taints -> {
            taints.removeIf(Tainter::isOurs);
            untilMillis.ifPresent(millis -> taints.add(new TaintBuilder()
                    .withKey(KEY)
                    .withValue(Long.toString(millis / 1000))
                    .withEffect(EFFECT)
                    .build()));
        });
        awaited.remove(node, List.of());
    }

    /** A write that has begun goes on when the wait for it ends. */
    private void write(String what, Runnable change) {
        Mono.fromRunnable(() -> bestEffort.accept(what, change))
                .subscribeOn(writer)
                .cache()
                .timeout(LONGEST_DELAY, Threads.timers())
                .onErrorComplete()
                .block();
    }

    /** Lifts the taint from every node, whether or not it is over, and returns their names. */
    public static List<String> liftAll(KubernetesClient client) {
        List<String> tainted = new ArrayList<>();
        NodePages.forEach(client, node -> {
            if (ends(NodeView.of(node)).findAny().isPresent()) {
                tainted.add(node.getMetadata().getName());
            }
        });
        tainted.forEach(node -> update(client, node, taints -> taints.removeIf(Tainter::isOurs)));
        return tainted;
    }

    private static boolean isOurs(Taint taint) {
        return KEYS.contains(taint.getKey());
    }

    private static Stream<String> ends(NodeView node) {
        return node.taints().stream()
                .filter(taint -> KEYS.contains(taint.key()))
                .map(NodeView.Mark::value);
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
            if (taints.equals(node.getSpec().getTaints())) {
                return;
            }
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

    @Override
    public void close() {
        writer.dispose();
    }
}
