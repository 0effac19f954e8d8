package dev.spillway.lab.page;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.ModelCollector;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A small modelled fleet under enforcement, judged by the real fences, engine and actuator. It ends in the middle of two incidents:
 * one pod has just been held, and a disruption budget keeps another. An earlier leak was evicted, a protected one was OOM-killed, and a
 * node has gone silent.
 */
public final class ModelledDay implements History {
    private static final int SECONDS = 420;
    private static final long NUMA_BYTES = 32 * GIB;
    private static final PolicySet POLICY = PolicyFiles.parse("""
            protections: {namespaces: [payments]}
            pools:
              - {name: batch, nodeSelector: {matchLabels: {pool: batch}}, policy: {}}
              - {name: general, nodeSelector: {matchLabels: {pool: general}}, policy: {}}
            """, "the fleet's policy");

    /** A node's suspect, which grows from that second on, until it has that much. */
    private record Plot(String namespace, String workload, int startSecond, long untilBytes) {}

    private static final List<Plot> PLOTS = List.of(
            new Plot("shop", "catalog", SECONDS, 0),
            new Plot("shop", "importer", 40, NUMA_BYTES),
            new Plot("search", "shard", 295, NUMA_BYTES),
            new Plot("batch", "renderer", 333, NUMA_BYTES),
            new Plot("payments", "ledger", 100, NUMA_BYTES),
            new Plot("shop", "cache", 60, 18 * GIB + GIB / 2),
            new Plot("shop", "catalog", SECONDS, 0),
            new Plot("batch", "indexer", 200, 9 * GIB),
            new Plot("search", "frontend", SECONDS, 0));

    private final List<Logged<Sample>> samples = new ArrayList<>();
    private final List<Logged<Decision>> decisions = new ArrayList<>();
    private final MemoryJournal journal;
    private final NodeStates states = new NodeStates();

    /** Its last samples are of that time. */
    public ModelledDay(long endMillis) {
        journal = new MemoryJournal(endMillis - SECONDS * 1000L);
        List<Node> nodes = IntStream.range(0, PLOTS.size()).mapToObj(Node::new).toList();
        for (int second = 0; second < SECONDS; second++) {
            journal.advance(Duration.ofSeconds(1));
            for (Node node : nodes.subList(0, nodes.size() - (second > SECONDS - 90 ? 1 : 0))) {
                node.tick(second);
            }
        }
    }

    private final class Node {
        private final Plot plot;
        private final ModelNode model;
        private final ModelPod suspect;
        private final ModelCollector collector;
        private final MemoryCluster cluster;

        Node(int number) {
            plot = PLOTS.get(number);
            Random random = new Random(number * 7919L);
            String pool = plot.namespace().equals("batch") ? "batch" : "general";
            model = new ModelNode(pool + "-" + (11 + 3 * number), 2, NUMA_BYTES)
                    .facts(new NodeFacts(Map.of("pool", pool), null, null));
            collector = new ModelCollector(model, POLICY.base(), true);
            model.hostHolds(0, GIB).hostHolds(1, GIB);
            model.pod("postgres-" + number)
                    .in("data")
                    .ownedBy("StatefulSet", "postgres")
                    .guaranteed(14 * GIB)
                    .boundTo(0)
                    .holds(0, 11 * GIB)
                    .caches(GIB / 4);
            for (String name : List.of("web", "checkout", "images")) {
                model.pod(name + "-" + Integer.toString(2_000_000 + random.nextInt(50_000_000), 36))
                        .in("shop")
                        .ownedBy("Deployment", name)
                        .requests(6 * GIB)
                        .holds(1, (2000 + random.nextInt(4600)) * MIB)
                        .caches(GIB / 2);
            }
            suspect = model.pod(plot.workload() + "-" + Integer.toString(2_000_000 + random.nextInt(50_000_000), 36))
                    .in(plot.namespace())
                    .ownedBy("Deployment", plot.workload())
                    .requests(4 * GIB)
                    .boundTo(0)
                    .holds(0, 3 * GIB);
            cluster = cluster();
        }

        private MemoryCluster cluster() {
            PodFacts facts = suspect.facts();
            Pod pod = Pods.requesting(Pods.named(facts.namespace(), facts.name(), model.name()), "4Gi", "1", false)
                    .editMetadata()
                    .withUid(facts.uid())
                    .addNewOwnerReference()
                    .withController(true)
                    .withKind("Deployment")
                    .withName(plot.workload())
                    .endOwnerReference()
                    .endMetadata()
                    .build();
            return new MemoryCluster(List.of(pod)) {
                @Override
                public Answer evict(PodRef victim, long graceSeconds, boolean dryRun, String decisionId) {
                    if (plot.workload().equals("shard")) {
                        return new Answer(
                                Result.BLOCKED_BY_PDB, "the disruption budget shard needs 3 healthy pods and has 3");
                    }
                    model.pods().remove(suspect);
                    return super.evict(victim, graceSeconds, dryRun, decisionId);
                }
            };
        }

        void tick(int second) {
            long beforeBytes = suspect.heldBytes();
            boolean grows = second >= plot.startSecond() && beforeBytes < plot.untilBytes() && suspect.oomKills() == 0;
            // The kernel slows a held pod far more than the model's fence does.
            long bytesPerSecond = collector.holds().isEmpty() ? 200 * MIB : 5 * MIB;
            suspect.grows(grows ? bytesPerSecond : 0);
            model.advance(1000);
            if (grows && plot.namespace().equals("payments") && suspect.heldBytes() == beforeBytes) {
                suspect.holds(0, 3 * GIB).oomKill();
                model.oomKill();
            }
            Logged<Sample> sample = new Logged<>(0, samples.size(), journal.nowMillis(), collector.tick());
            collector.delivered();
            if (samples.isEmpty()) {
                log(Engine.policyRecord(POLICY, sample));
            }
            samples.add(sample);
            for (Decision decision : states.judge(POLICY, sample).decisions()) {
                log(decision);
                ActuatorContext context = new ActuatorContext(cluster, journal, new Fleet(), () -> POLICY, true);
                if (decision.kind().asksForAction()) {
                    (decision.kind().isRemedy()
                                    ? RemedyExecutor.execute(context, decision)
                                    : DecisionExecutor.execute(context, decision))
                            .block();
                }
            }
        }
    }

    private void log(Decision decision) {
        decisions.add(new Logged<>(0, decisions.size(), decision.origin().timeMillis(), decision));
    }

    @Override
    public Span span() {
        return Span.ALL;
    }

    @Override
    public long nowMillis() {
        return journal.nowMillis();
    }

    @Override
    public Coverage coverage() {
        return new Coverage(Map.of(0, (long) samples.size()), 0);
    }

    @Override
    public void samples(Span span, Consumer<Logged<Sample>> sink) {
        samples.stream()
                .filter(sample -> span.has(sample.timeMillis(), sample.value().node()))
                .forEach(sink);
    }

    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        decisions.stream().filter(decision -> span.has(decision.value())).forEach(sink);
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        journal.records().stream()
                .filter(outcome ->
                        span.has(outcome.timeMillis(), outcome.value().node()))
                .forEach(sink);
    }

    @Override
    public void close() {
        // It is all in memory.
    }
}
