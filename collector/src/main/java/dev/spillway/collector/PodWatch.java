package dev.spillway.collector;

import dev.spillway.model.NodeFacts;
import dev.spillway.platform.Telemetry;
import dev.spillway.platform.Ticker;
import dev.spillway.policy.pods.Facts;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Watches one node and its pods. Informers can stop delivering without an error, so every minute the pods' versions
 * are also compared with a fresh list, and a watch that has stopped or has stayed different is started again.
 */
public final class PodWatch implements PodSource, AutoCloseable {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(2);
    private static final int CHECKS_PER_AUDIT = 30;

    private final KubernetesClient client;
    private final String nodeName;
    private final Ticker supervisor;
    private volatile @Nullable Session session;
    private volatile NodeFacts node = NodeFacts.NONE;
    private int checks;
    private Set<String> lastDifference = Set.of();

    private record Session(SharedIndexInformer<Pod> informer, PodStore store) {
        boolean isCurrent() {
            return informer.hasSynced()
                    && informer.isWatching()
                    && !informer.stopped().toCompletableFuture().isDone();
        }
    }

    public PodWatch(KubernetesClient client, String nodeName, Telemetry telemetry) {
        this.client = client;
        this.nodeName = nodeName;
        supervisor = new Ticker("pod-watch", CHECK_PERIOD, this::supervise);
        telemetry.readiness(() -> pods().isPresent()
                ? Optional.empty()
                : Optional.of("not watching pods: " + supervisor.problem().orElse("connecting to the API server")));
    }

    private void supervise() {
        Session current = session;
        if (current == null || !current.isCurrent()) {
            restart();
        } else if (++checks % CHECKS_PER_AUDIT == 0) {
            readNode();
            Set<String> listed = client
                    .pods()
                    .inAnyNamespace()
                    .withField("spec.nodeName", nodeName)
                    .list(new ListOptionsBuilder().withResourceVersion("0").build())
                    .getItems()
                    .stream()
                    .map(PodStore::version)
                    .collect(Collectors.toSet());
            Set<String> difference = new HashSet<>(listed);
            difference.removeAll(current.store().versions());
            if (!Collections.disjoint(difference, lastDifference)) {
                restart();
            }
            lastDifference = difference;
        }
    }

    private void restart() {
        stop();
        readNode();
        PodStore store = new PodStore();
        SharedIndexInformer<Pod> informer = client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", nodeName)
                .runnableInformer(0)
                .itemStore(store);
        session = new Session(informer, store);
        informer.start().toCompletableFuture().orTimeout(30, TimeUnit.SECONDS).join();
    }

    private void readNode() {
        Node found = client.nodes().withName(nodeName).get();
        node = found == null ? NodeFacts.NONE : Facts.of(found);
    }

    @Override
    public Optional<List<WatchedPod>> pods() {
        Session current = session;
        return current != null && current.isCurrent()
                ? Optional.of(current.store().watched())
                : Optional.empty();
    }

    @Override
    public NodeFacts node() {
        return node;
    }

    private void stop() {
        Session current = session;
        session = null;
        if (current != null) {
            current.informer().close();
        }
    }

    @Override
    public void close() {
        supervisor.close();
        stop();
    }
}
