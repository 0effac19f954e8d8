package dev.spillway.actuator.eviction;

import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Share;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A cluster held in memory, for demonstrations. An eviction removes the pod at once. It has no disruption budgets. */
public class MemoryCluster implements Cluster {
    private final Map<String, LivePod> pods = new ConcurrentHashMap<>();

    private final OrderBoard orders = new MemoryOrders();

    public MemoryCluster(List<Pod> pods) {
        pods.stream()
                .map(LivePod::of)
                .forEach(pod -> this.pods.put(pod.facts().ref().path(), pod));
    }

    @Override
    public Optional<LivePod> pod(String namespace, String name) {
        return Optional.ofNullable(pods.get(namespace + "/" + name));
    }

    @Override
    public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
        if (pod(pod.namespace(), pod.name())
                .filter(found -> found.facts().uid().equals(pod.uid()))
                .isEmpty()) {
            return new Answer(Result.ALREADY_GONE, "the pod no longer exists");
        }
        if (!dryRun) {
            pods.remove(pod.path());
        }
        return new Answer(Result.EVICTED, "in the in-memory cluster");
    }

    @Override
    public Map<String, String> nodeLabels(String node) {
        return Map.of();
    }

    @Override
    public Optional<String> pause() {
        return Optional.empty();
    }

    @Override
    public OrderBoard orders() {
        return orders;
    }

    @Override
    public Collection<NodeView> nodes() {
        return List.of();
    }

    @Override
    public void announce(Notice notice) {
        // It has no Events.
    }

    @Override
    public Runnable taint(LivePod leaving, long untilMillis, Share maxShare) {
        // It has no scheduler that a taint could steer.
        return () -> {};
    }
}
