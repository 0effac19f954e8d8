package dev.spillway.lab.faults;

import static dev.spillway.model.Units.MIB;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.eviction.MemoryOrders;
import dev.spillway.actuator.eviction.Notice;
import dev.spillway.actuator.eviction.OrderBoard;
import dev.spillway.actuator.placement.Demand;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Order;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.Share;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Modelled nodes behind an API server that refuses, times out and changes under the actuator. It notes every request that breaks an invariant. */
final class SimulatedCluster implements Cluster {
    private static final List<Result> REFUSALS = List.of(
            Result.BLOCKED_BY_PDB, Result.THROTTLED, Result.FORBIDDEN, Result.DENIED_BY_WEBHOOK, Result.UNKNOWN);

    record Eviction(String node, PodRef pod, long timeMillis) {}

    private final List<ModelNode> nodes;
    private final Dice dice;
    private final MemoryJournal journal;
    private final Map<String, Long> sampleMillisByDecision = new HashMap<>();
    private final Map<String, Long> endMillisByUid = new HashMap<>();
    private final List<Eviction> evictions = new ArrayList<>();
    private final Consumer<String> violation;
    private final OrderBoard orders = new FaultyOrders();

    SimulatedCluster(List<ModelNode> nodes, Dice dice, MemoryJournal journal, Consumer<String> violation) {
        this.nodes = nodes;
        this.dice = dice;
        this.journal = journal;
        this.violation = violation;
    }

    List<Eviction> evictions() {
        return evictions;
    }

    void expect(Decision decision) {
        sampleMillisByDecision.put(decision.id(), decision.origin().timeMillis());
    }

    /** Ends the pods whose time is up. */
    void reap() {
        nodes.forEach(node -> node.pods()
                .removeIf(
                        pod -> endMillisByUid.getOrDefault(pod.facts().uid(), Long.MAX_VALUE) <= journal.nowMillis()));
    }

    /** Between two of the actuator's steps, a pod may be replaced by a harmless namesake, or become protected. */
    void meddle(String name) {
        find(name).ifPresent(found -> {
            if (dice.fault(0.04)) {
                found.getKey().pods().remove(found.getValue());
                found.getKey().pod(name).holds(0, MIB);
            } else if (dice.fault(0.04)) {
                found.getValue().annotated(Annotations.PROTECT, "true");
            }
        });
    }

    private Optional<Map.Entry<ModelNode, ModelPod>> find(String name) {
        return nodes.stream()
                .filter(node -> name.startsWith(node.name()))
                .flatMap(node -> node.pods().stream()
                        .filter(pod -> pod.facts().name().equals(name))
                        .map(pod -> Map.entry(node, pod)))
                .findFirst();
    }

    @Override
    public Optional<LivePod> pod(String namespace, String name) {
        dice.mayCrash(0.03);
        if (dice.fault(0.05)) {
            throw new UnreadableException("the API server is away", false);
        }
        return find(name)
                .map(found -> new LivePod(
                        new Demand(found.getValue().facts(), Map.of(), List.of(), List.of(), 0, false),
                        found.getKey().name(),
                        null,
                        found.getValue().facts().deletionGraceSeconds() == null ? null : "EvictionByEvictionAPI",
                        null,
                        null,
                        Map.of()));
    }

    @Override
    public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
        dice.mayCrash(0.05);
        Optional<Map.Entry<ModelNode, ModelPod>> found =
                find(pod.name()).filter(each -> each.getValue().facts().uid().equals(pod.uid()));
        if (found.isEmpty()) {
            violation.accept("a stale UID was posted for " + pod.name());
            return new Answer(Result.ALREADY_GONE, "");
        }
        if (dice.fault(0.25)) {
            return new Answer(REFUSALS.get(dice.below(REFUSALS.size())), "", Duration.ofSeconds(1));
        }
        ModelNode node = found.get().getKey();
        ModelPod victim = found.get().getValue();
        judge(node, victim.facts(), graceSeconds, decisionId);
        if (victim.facts().deletionGraceSeconds() == null) {
            evictions.add(new Eviction(node.name(), pod, journal.nowMillis()));
        }
        victim.terminating(graceSeconds);
        endMillisByUid.merge(pod.uid(), journal.nowMillis() + 1000 * (dice.fault(0.5) ? graceSeconds : 1), Math::min);
        dice.mayCrash(0.1);
        return new Answer(dice.fault(0.1) ? Result.UNKNOWN : Result.EVICTED, "");
    }

    private void judge(ModelNode node, PodFacts victim, long graceSeconds, String decisionId) {
        BiConsumer<Boolean, String> never = (happened, what) ->
                Stream.of(what + ": " + victim.name()).filter(text -> happened).forEach(violation);
        never.accept(victim.annotations().containsKey(Annotations.PROTECT), "a protected pod was evicted");
        never.accept(node.name().startsWith("healthy"), "a pod on a healthy node was evicted");
        never.accept(graceSeconds < 1, "the grace period was 0");
        never.accept(
                journal.nowMillis() - sampleMillisByDecision.getOrDefault(decisionId, 0L) > 30_000,
                "evicted on stale data");
        never.accept(
                journal.records().stream()
                        .map(Logged::value)
                        .noneMatch(outcome -> outcome.result() == Result.INTENT
                                && outcome.decisionId().equals(decisionId)
                                && victim.ref().equals(outcome.pod())),
                "evicted with no intent on record");
        never.accept(
                victim.deletionGraceSeconds() == null
                        && !victim.name().contains("leaker")
                        && node.pods().stream()
                                .map(ModelPod::facts)
                                .anyMatch(other -> other.name().contains("leaker")
                                        && other.deletionGraceSeconds() != null
                                        && endMillisByUid.getOrDefault(other.uid(), 0L) > journal.nowMillis()),
                "a second victim for a covered shortage");
    }

    @Override
    public Map<String, String> nodeLabels(String node) {
        return Map.of();
    }

    @Override
    public Optional<String> pause() {
        return dice.fault(0.03) ? Optional.of("unreadable") : Optional.empty();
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
        dice.mayCrash(0.05);
    }

    @Override
    public Runnable taint(LivePod leaving, long untilMillis, Share maxShare) {
        dice.mayCrash(0.05);
        return () -> {};
    }

    /** A write can fail, or land and lose its answer. */
    private final class FaultyOrders extends MemoryOrders {
        @Override
        public void put(String node, String key, @Nullable Order order, long nowMillis) {
            dice.mayCrash(0.05);
            if (!dice.fault(0.1)) {
                super.put(node, key, order, nowMillis);
                dice.mayCrash(0.05);
                if (!dice.fault(0.1)) {
                    return;
                }
            }
            throw new UnreadableException("the API server is away", false);
        }
    }
}
