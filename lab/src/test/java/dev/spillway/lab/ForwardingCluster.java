package dev.spillway.lab;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.LiveContainer;
import dev.spillway.actuator.eviction.Notice;
import dev.spillway.actuator.eviction.OrderBoard;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.policy.Share;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Passes every call on. A test overrides the one that it wants to disturb. */
class ForwardingCluster implements Cluster {
    private final Cluster real;

    ForwardingCluster(Cluster real) {
        this.real = real;
    }

    @Override
    public Optional<LivePod> pod(String namespace, String name) {
        return real.pod(namespace, name);
    }

    @Override
    public Map<String, String> nodeLabels(String node) {
        return real.nodeLabels(node);
    }

    @Override
    public Optional<String> pause() {
        return real.pause();
    }

    @Override
    public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
        return real.evict(pod, graceSeconds, dryRun, decisionId);
    }

    @Override
    public Answer resize(PodFacts pod, LiveContainer container, long limitBytes, boolean dryRun) {
        return real.resize(pod, container, limitBytes, dryRun);
    }

    @Override
    public OrderBoard orders() {
        return real.orders();
    }

    @Override
    public Collection<NodeView> nodes() {
        return real.nodes();
    }

    @Override
    public void announce(Notice notice) {
        real.announce(notice);
    }

    @Override
    public Runnable taint(LivePod leaving, long untilMillis, Share maxShare) {
        return real.taint(leaving, untilMillis, maxShare);
    }
}
