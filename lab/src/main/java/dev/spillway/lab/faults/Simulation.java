package dev.spillway.lab.faults;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.IntentReconciler;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.guard.Ledger;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Remedy;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.ModelNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Five simulated minutes of a small fleet under the real engine, recovery, executor and ledger. Faults strike at every step
 * for the first half. Then a last leak on the canary node shows that work has resumed. A seed repeats its run exactly.
 */
public final class Simulation {
    private static final int TICKS = 310;
    private static final int SQUEEZE_FROM_TICK = 10;
    private static final int CALM_FROM_TICK = 150;
    private static final int CANARY_FROM_TICK = 250;

    private static final long BUDGET_MILLIS = 40_000;

    /** A tight budget stops most second victims by itself, so it would hide a fault in what is meant to stop them. */
    public enum Budgets {
        TIGHT(1, 2, "", ""),
        OUT_OF_THE_WAY(1000, 1000, ", namespace: {evictions: 1000}, workload: {evictions: 1000}", ""),
        WITH_REMEDIES(
                1000,
                1000,
                ", namespace: {evictions: 1000}, workload: {evictions: 1000}",
                "extends: gentle\nremedies: {timeToLive: 30s, move: {maxSize: 16Gi}}\n");

        private final int node;
        private final int cluster;

        @SuppressWarnings("ImmutableEnumChecker") // List.of
        private final List<PolicySet> policies;

        Budgets(int node, int cluster, String others, String moreKeys) {
            this.node = node;
            this.cluster = cluster;
            String text = "budgets: {node: {evictions: " + node + ", per: 40s}, cluster: {evictions: " + cluster
                    + ", per: 40s}" + others + "}\n" + moreKeys;
            policies = List.of(
                    PolicyFiles.parse(text, "a"),
                    PolicyFiles.parse(text + "reserve: 2%\nrunningOut: {trend: 9s}", "b"));
        }
    }

    /** What one seed did, and the invariants that it broke. */
    public record Run(int evictions, int remedies, int crashes, List<String> violations) {}

    private final Budgets budgets;
    private final Dice dice;
    private final List<ModelNode> nodes = new ArrayList<>();
    private final Map<String, Integer> silentTicks = new HashMap<>();
    private final Map<String, SimulatedNode> collectors = new TreeMap<>();
    private final List<String> violations = new ArrayList<>();
    private final SimulatedRanker ranker;
    private final FaultyJournal journal;
    private final SimulatedCluster cluster;
    private final ActuatorContext context;
    private IntentReconciler reconciler;
    private int position;
    private int committed;
    private int downTicks;
    private int crashes;

    private Simulation(long seed, Budgets budgets, boolean amnesic) {
        this.budgets = budgets;
        dice = new Dice(seed);
        ranker = new SimulatedRanker(dice, budgets.policies);
        journal = new FaultyJournal(amnesic);
        cluster = new SimulatedCluster(nodes, dice, journal, violations::add);
        context = new ActuatorContext(cluster, journal, new Fleet(), () -> budgets.policies.get(0), true);
        reconciler = new IntentReconciler(cluster, journal);
        for (String name : List.of("sick1", "sick2", "sick3", "healthy", "canary")) {
            ModelNode node = new ModelNode(name, 2, 64 * GIB).cache(0, 64 * GIB);
            node.pod(name + "-db").guaranteed(20 * GIB).boundTo(0).holds(0, 15 * GIB);
            node.pod(name + "-agent").annotated(Annotations.PROTECT, "true").holds(0, 8 * GIB);
            node.pod(name + "-batch").annotated(Annotations.MOVE, "true").holds(0, 12 * GIB);
            nodes.add(node);
            if (budgets == Budgets.WITH_REMEDIES) {
                collectors.put(
                        name,
                        new SimulatedNode(
                                node, dice, journal, budgets.policies.get(0).base(), violations::add));
            }
        }
    }

    public static Run run(long seed, Budgets budgets) {
        return new Simulation(seed, budgets, false).run();
    }

    /** With a ledger that forgets, to show that the invariants can fail. */
    static Run runWithAmnesia(long seed) {
        return new Simulation(seed, Budgets.TIGHT, true).run();
    }

    private Run run() {
        for (int tick = 0; tick < TICKS; tick++) {
            if (tick == CALM_FROM_TICK) {
                dice.calm();
                nodes.forEach(node -> node.pods().forEach(pod -> pod.grows(0)));
            }
            if (tick == CANARY_FROM_TICK) {
                // A pod that has stopped at its fence may be held for longer than a run lasts.
                nodes.forEach(
                        node -> node.pods().removeIf(pod -> pod.facts().name().contains("leaker")));
            }
            journal.advance(Duration.ofSeconds(1));
            cluster.reap();
            for (ModelNode node : nodes) {
                boolean leakFree =
                        node.pods().stream().noneMatch(pod -> pod.facts().name().contains("leaker"));
                if (budgets == Budgets.WITH_REMEDIES && node.name().equals("sick3")) {
                    squeeze(node, tick);
                } else if (node.name().equals("canary")
                        ? tick == CANARY_FROM_TICK
                        : node.name().startsWith("sick") && leakFree && dice.fault(0.05)) {
                    node.pod(node.name() + "-leaker" + tick)
                            .boundTo(0)
                            .holds(0, 0)
                            .grows(GIB);
                }
                collect(node);
            }
            ranker.tick();
            actuate(tick);
        }
        check();
        return new Run(
                cluster.evictions().size(),
                collectors.values().stream().mapToInt(SimulatedNode::writes).sum(),
                crashes,
                violations);
    }

    /** The database grows within its request, so that its unbound neighbour is in the way. */
    private static void squeeze(ModelNode node, int tick) {
        node.pods().stream()
                .filter(pod -> tick == SQUEEZE_FROM_TICK && pod.facts().name().endsWith("-db"))
                .forEach(pod -> pod.guaranteed(64 * GIB).grows(300 * MIB));
    }

    private void collect(ModelNode node) {
        node.advance(1000);
        SimulatedNode collector = collectors.get(node.name());
        if (dice.fault(0.002)) {
            node.reboot();
            Optional.ofNullable(collector).ifPresent(SimulatedNode::restart);
        }
        Sample read = collector == null
                ? node.sample(true)
                : collector.tick(cluster.orders().read(node.name())).orElse(null);
        if (read == null) {
            return;
        }
        int silent = requireNonNull(silentTicks.merge(
                node.name(), dice.fault(0.01) ? dice.below(25) : 0, (left, more) -> Math.max(left - 1, more)));
        Sample sample = new Sample(
                read.node(),
                read.bootId(),
                read.uptimeMillis(),
                dice.below(Integer.MAX_VALUE),
                read.pageSizeBytes(),
                read.machine(),
                read.numaNodes(),
                read.pods(),
                read.nodeFacts(),
                null,
                List.of(),
                read.remedies(),
                null,
                read.holds(),
                List.of());
        // A sample that arrived may still look lost to its sender, which then reports its ended holds again.
        if (collector != null && silent == 0 && !dice.fault(0.2)) {
            collector.delivered();
        }
        for (int copies = silent > 0 ? 0 : dice.fault(0.05) ? 2 : 1; copies > 0; copies--) {
            ranker.receive(sample, journal.nowMillis());
        }
    }

    private void actuate(int tick) {
        if (downTicks-- > 0) {
            return;
        }
        try {
            for (; position < ranker.decisions().size(); position++) {
                cluster.expect(ranker.decisions().get(position));
                execute(ranker.decisions().get(position));
            }
            committed = dice.fault(0.7) ? committed : position;
            if (tick % 3 == 0) {
                reconciler.run();
            }
        } catch (Dice.Crash | Cluster.UnreadableException e) {
            crashes++;
            position = committed;
            downTicks = dice.fault(0.1) ? dice.below(45) : dice.below(3);
            journal.restart();
            reconciler = new IntentReconciler(cluster, journal);
        }
    }

    private void execute(Decision decision) {
        (decision.kind().isRemedy()
                        ? RemedyExecutor.execute(context, decision)
                        : DecisionExecutor.execute(context, decision))
                .block();
    }

    private void check() {
        List<Outcome> outcomes = journal.records().stream().map(Logged::value).toList();
        BiConsumer<Boolean, String> must = (holds, what) -> violations.addAll(holds ? List.of() : List.of(what));
        for (SimulatedCluster.Eviction eviction : cluster.evictions()) {
            List<SimulatedCluster.Eviction> recent = cluster.evictions().stream()
                    .filter(other -> other.timeMillis() <= eviction.timeMillis()
                            && eviction.timeMillis() - other.timeMillis() < BUDGET_MILLIS - 3_000)
                    .toList();
            must.accept(
                    recent.size() <= budgets.cluster
                            && recent.stream()
                                            .filter(other -> other.node().equals(eviction.node()))
                                            .count()
                                    <= budgets.node,
                    "a budget was exceeded by " + eviction);
            must.accept(
                    outcomes.stream()
                            .anyMatch(outcome ->
                                    (outcome.result() == Result.EVICTED || outcome.result() == Result.PRESUMED_EVICTED)
                                            && eviction.pod().equals(outcome.pod())),
                    "no EVICTED record for " + eviction);
        }
        for (Decision decision : ranker.decisions()) {
            must.accept(
                    !decision.kind().asksForAction()
                            || outcomes.stream()
                                    .anyMatch(outcome -> outcome.last()
                                            && outcome.decisionId().equals(decision.id())),
                    "no outcome for " + decision.id());
        }
        collectors.forEach((name, collector) ->
                must.accept(name.equals("canary") || collector.holds().isEmpty(), "a pod is still held on " + name));
        checkHolds(must);
        must.accept(ranker.equalsUndisturbedReplay(), "the decisions differ from an undisturbed replay");
        must.accept(
                cluster.evictions().stream()
                        .anyMatch(eviction -> eviction.pod().name().startsWith("canary-leaker")),
                "work did not resume");
    }

    /** Each reported hold is in the audit once, and so is its end, unless the node has rebooted or the pod is still held. */
    private void checkHolds(BiConsumer<Boolean, String> must) {
        Map<List<Object>, List<Decision>> byHold = new HashMap<>();
        ranker.decisions().stream()
                .distinct()
                .forEach(decision -> decision.orders().stream()
                        .filter(Remedy::reported)
                        .forEach(hold -> byHold.computeIfAbsent(
                                        List.of(hold.pod().uid(), hold.sinceUptimeMillis()), key -> new ArrayList<>())
                                .add(decision)));
        byHold.values().forEach(steps -> {
            Decision first = steps.get(0);
            boolean mayBeOpen = first.node().equals("canary")
                    || nodes.stream()
                            .noneMatch(node -> Objects.equals(
                                    node.sample(false).bootId(), first.origin().bootId()));
            List<Kind> kinds = steps.stream().map(Decision::kind).toList();
            must.accept(
                    kinds.equals(List.of(Kind.HOLD, Kind.RELEASE)) || (mayBeOpen && kinds.equals(List.of(Kind.HOLD))),
                    "a hold on " + first.node() + " has the records " + kinds);
        });
    }

    /** Crashes before or after a write, stalls, and lets a second replica walk the same decision between two steps of the first. */
    private final class FaultyJournal extends MemoryJournal {
        private final boolean amnesic;
        private boolean secondReplicaRunning;

        FaultyJournal(boolean amnesic) {
            super(1_000_000_000);
            this.amnesic = amnesic;
        }

        @Override
        public Logged<Outcome> append(Outcome outcome) {
            dice.mayCrash(0.05);
            if (outcome.result().isIntent() && !secondReplicaRunning && dice.fault(0.2)) {
                secondReplicaRunning = true;
                try {
                    execute(ranker.decisions().get(position));
                } finally {
                    secondReplicaRunning = false;
                }
            }
            Logged<Outcome> record = super.append(outcome);
            if (outcome.result().isIntent()) {
                cluster.meddle(requireNonNull(outcome.pod()).name());
                advance(Duration.ofSeconds(dice.fault(0.03) ? dice.below(40) : 0));
            }
            dice.mayCrash(0.05);
            return record;
        }

        @Override
        public Ledger ledger() {
            return amnesic ? new Ledger() : super.ledger();
        }
    }
}
