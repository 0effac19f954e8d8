package dev.spillway.lab.rig;

import dev.spillway.collector.sampling.FloorHistory;
import dev.spillway.fences.FenceKeeper;
import dev.spillway.fences.Fences;
import dev.spillway.fences.Learner;
import dev.spillway.fences.Permit;
import dev.spillway.fences.PodLimits;
import dev.spillway.model.Hold;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.Policy;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The collector's own learning and keeping of fences, over a modelled node in place of a kernel. A new one has forgotten everything, as after a crash. */
public final class ModelCollector {
    private final ModelNode node;
    private final Policy policy;
    private final boolean writes;
    private final Map<ModelPod, FloorHistory> floors = new HashMap<>();
    private final List<Hold> undelivered = new ArrayList<>();
    private Learner learner = Learner.EMPTY;
    private FenceKeeper keeper = FenceKeeper.EMPTY;
    private Map<String, PodLimits> limits = Map.of();
    private Fences fences = new Fences(List.of(), Map.of());

    /** Without {@code writes}, it is the collector of a dry run. */
    public ModelCollector(ModelNode node, Policy policy, boolean writes) {
        this.node = node.remedies(writes ? RemedySupport.READY : new RemedySupport(Support.ASSUMED, Support.ASSUMED));
        this.policy = policy;
        this.writes = writes;
    }

    /** Reads the node and keeps its fences. */
    public Sample tick() {
        for (ModelPod pod : node.pods()) {
            FloorHistory history = floors.computeIfAbsent(pod, unused -> new FloorHistory());
            history.add(node.uptimeMillis(), pod.heldBytes());
            pod.measured(history.growth());
        }
        Learner.Step learned = learner.next(node.sample(true), policy);
        learner = learned.learner();
        fences = learned.fences();
        if (writes) {
            FenceKeeper.Step step = keeper.next(fences, policy, Permit.FULL, node.uptimeMillis());
            keeper = step.keeper();
            limits = step.limits();
            undelivered.addAll(step.ended());
            for (ModelPod pod : node.pods()) {
                PodLimits own = limits.get(pod.uid());
                pod.fenced(own == null ? null : own.highBytes()).walled(own == null ? null : own.wallBytes());
            }
        }
        return learned.sample()
                .withHolds(Stream.concat(undelivered.stream(), keeper.holds().stream())
                        .toList());
    }

    /** The broker has the latest sample. */
    public void delivered() {
        undelivered.clear();
    }

    public List<Hold> holds() {
        return keeper.holds();
    }

    public Map<String, PodLimits> limits() {
        return limits;
    }

    public Fences fences() {
        return fences;
    }
}
