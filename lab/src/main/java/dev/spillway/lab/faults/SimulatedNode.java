package dev.spillway.lab.faults;

import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.collector.kernel.IdList;
import dev.spillway.collector.kernel.PodControls;
import dev.spillway.collector.remedy.MoveKeeper;
import dev.spillway.collector.remedy.Notes;
import dev.spillway.fences.PodLimits;
import dev.spillway.lab.rig.ModelCollector;
import dev.spillway.model.Hold;
import dev.spillway.model.Logged;
import dev.spillway.model.Order;
import dev.spillway.model.PodFacts;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.Policy;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A modelled node under the real keepers of fences and moves. Its collector crashes, loses sight of its orders, and has a wall clock
 * that jumps. After 15 seconds without a collector its fences are lifted, as lift-fences.sh does. It notes every write that breaks an invariant.
 */
final class SimulatedNode implements PodControls {
    /** For a decision's time to live, a round, and the rounding of a deadline. */
    private static final long SLACK_MILLIS = 2_000;

    private static final int LIFTED_AFTER_TICKS = 15;

    private final ModelNode node;
    private final Dice dice;
    private final MemoryJournal journal;
    private final Policy policy;
    private final Consumer<String> violation;
    private Notes notes = Notes.NONE;
    private final Map<String, String> written = new TreeMap<>();
    private final Map<String, Long> firstSeenMillis = new HashMap<>();
    private final Map<String, Long> dueMillis = new HashMap<>();
    private @Nullable MoveKeeper moves;
    private ModelCollector fences;
    private int deadTicks;
    private Optional<List<Order>> orders = Optional.empty();
    private long wallErrorMillis;
    private int downTicks;
    private int blindTicks;
    private int writes;

    SimulatedNode(ModelNode node, Dice dice, MemoryJournal journal, Policy policy, Consumer<String> violation) {
        this.node = node;
        fences = new ModelCollector(node, policy, true);
        this.dice = dice;
        this.journal = journal;
        this.policy = policy;
        this.violation = violation;
    }

    /** One second of its collector. Nothing while that is down. */
    Optional<Sample> tick(List<Order> published) {
        if (downTicks-- > 0) {
            if (++deadTicks > LIFTED_AFTER_TICKS) {
                node.pods().forEach(pod -> pod.fenced(null).walled(null));
            }
            return Optional.empty();
        }
        deadTicks = 0;
        blindTicks = dice.fault(0.01) ? dice.below(60) : blindTicks - 1;
        wallErrorMillis = dice.fault(0.01) ? 1000L * (dice.below(600) - 590) : wallErrorMillis;
        orders = blindTicks > 0 ? orders : Optional.of(published);
        long nowMillis = journal.nowMillis();
        orders.orElse(List.of())
                .forEach(order -> dueMillis.put(
                        order.key(),
                        firstSeenMillis.computeIfAbsent(order.key() + order.decisionId(), name -> nowMillis)
                                + 1000 * order.ttlSeconds()));
        try {
            dice.mayCrash(0.005);
            moves = moves == null ? new MoveKeeper(store(), Runnable::run) : moves;
            MoveKeeper.Moment now = new MoveKeeper.Moment(
                    orders,
                    node.pods().stream().map(ModelPod::facts).collect(Collectors.toMap(PodFacts::uid, facts -> facts)),
                    policy,
                    nowMillis,
                    nowMillis + wallErrorMillis);
            moves.keep(now, this);
        } catch (Dice.Crash e) {
            restart();
            // An order that it crashed before noting is new to it when it returns.
            firstSeenMillis.values().removeIf(seenMillis -> seenMillis == nowMillis);
            orders = Optional.empty();
            downTicks = dice.below(40);
            return Optional.empty();
        }
        remaining().stream()
                .filter(key -> nowMillis > dueMillis.getOrDefault(key, 0L) + SLACK_MILLIS)
                .forEach(key -> violation.accept("a remedy outlived its time to live: " + key));
        Sample sample = fences.tick();
        node.pods().forEach(this::judgeFence);
        return Optional.of(sample);
    }

    void restart() {
        moves = null;
        fences = new ModelCollector(node, policy, true);
    }

    void delivered() {
        fences.delivered();
    }

    List<Hold> holds() {
        return fences.holds();
    }

    private void judgeFence(ModelPod pod) {
        PodLimits limits = fences.limits().get(pod.uid());
        boolean held = holds().stream().anyMatch(hold -> hold.pod().uid().equals(pod.uid()));
        writes += held ? 1 : 0;
        never(
                limits != null && pod.facts().annotations().containsKey(Annotations.PROTECT),
                "a protected pod was fenced",
                pod);
        never(
                limits != null && limits.highBytes() < pod.facts().requests().memoryBytes(),
                "a fence was under a request",
                pod);
        never(held && pod.facts().name().endsWith("-batch"), "a pod that did not grow was held", pod);
        never(!held && limits != null && limits.wallBytes() != null, "a free pod had a wall", pod);
    }

    private void never(boolean happened, String what, ModelPod pod) {
        if (happened) {
            violation.accept(what + ": " + pod.facts().name());
        }
    }

    /** The keys of the moves that its living pods have. */
    private List<String> remaining() {
        return node.pods().stream()
                .map(pod -> Order.key(RemedyKind.MOVE, pod.uid()))
                .filter(written::containsKey)
                .toList();
    }

    int writes() {
        return writes;
    }

    private Notes.Store store() {
        return new Notes.Store() {
            @Override
            public Notes load() {
                return notes;
            }

            @Override
            public void save(Notes next) {
                dice.mayCrash(0.05);
                notes = next;
                dice.mayCrash(0.05);
            }
        };
    }

    private Optional<ModelPod> pod(String uid) {
        return node.pods().stream().filter(pod -> pod.facts().uid().equals(uid)).findFirst();
    }

    @Override
    public Optional<String> read(String uid) {
        return pod(uid).map(pod -> written.getOrDefault(Order.key(RemedyKind.MOVE, uid), "0-1"));
    }

    @Override
    public Optional<BitSet> unboundMems(String uid) {
        return pod(uid).filter(pod -> !pod.isBound()).map(pod -> IdList.parse("0-1"));
    }

    @Override
    public void write(String uid, String value) {
        ModelPod pod = pod(uid).orElseThrow();
        String key = Order.key(RemedyKind.MOVE, uid);
        if (value.equals("0-1")) {
            written.remove(key);
            pod.movedTo(List.of());
        } else {
            never(pod.facts().annotations().containsKey(Annotations.PROTECT), "a protected pod was moved", pod);
            never(node.name().startsWith("healthy"), "a pod on a healthy node was moved", pod);
            never(pod.isBound(), "a bound pod was moved", pod);
            never(
                    journal.records().stream()
                            .map(Logged::value)
                            .noneMatch(outcome -> outcome.result() == Result.ORDER_INTENT
                                    && outcome.order() != null
                                    && outcome.order().key().equals(key)),
                    "a move has no intent on record",
                    pod);
            written.put(key, value);
            writes++;
            pod.movedTo(List.of(Integer.valueOf(value)));
        }
        dice.mayCrash(0.05);
    }
}
