package dev.spillway.lab.fleet;

import static dev.spillway.model.Units.MIB;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.FollowUps;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.NodeStates;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** The history of modelled nodes whose troubles are known, as the real fences, engine and actuator judged them. */
public final class ModelledFleet implements History {
    private static final int SECONDS_A_NODE = 360;
    private static final Duration BETWEEN_NODES = Duration.ofMinutes(400);
    private static final int LAST_SECONDS = 420;

    private static final PolicySet POLICY = PolicyFiles.parse("""
            protections: {namespaces: [payments]}
            pools:
              - {name: batch, nodeSelector: {matchLabels: {pool: batch}}, policy: {}}
              - {name: general, nodeSelector: {matchLabels: {pool: general}}, policy: {}}
            """, "the fleet's policy");

    private final List<Logged<Sample>> samples = new ArrayList<>();
    private final List<Logged<Decision>> decisions = new ArrayList<>();
    private final MemoryJournal journal;
    private final boolean enforcing;
    private final NodeStates states = new NodeStates();

    private ModelledFleet(long startMillis, boolean enforcing) {
        journal = new MemoryJournal(startMillis);
        this.enforcing = enforcing;
    }

    /** Two weeks of a dry run. Each of 50 nodes reports for six minutes of them, around its trouble. */
    public static ModelledFleet dryRun() {
        ModelledFleet fleet =
                new ModelledFleet(Instant.parse("2026-03-01T00:00:00Z").toEpochMilli(), false);
        Random random = new Random(50);
        List<Trouble> troubles = new ArrayList<>();
        Arrays.stream(Trouble.values())
                .forEach(trouble -> troubles.addAll(Collections.nCopies(trouble.nodes(), trouble)));
        Collections.shuffle(troubles, random);
        for (int number = 1; number <= troubles.size(); number++) {
            fleet.journal.advance(BETWEEN_NODES);
            SeededNode node =
                    fleet.node(number, troubles.get(number - 1), 70 + random.nextInt(40), 450 + random.nextInt(150));
            fleet.play(List.of(node), SECONDS_A_NODE);
        }
        return fleet;
    }

    /**
     * Seven minutes under enforcement, which end in the middle of two incidents: one pod has just been held, and a disruption budget
     * keeps another. An earlier leak was evicted, a protected one was OOM-killed, and the last node has gone silent.
     */
    public static ModelledFleet enforcingUntil(long endMillis) {
        ModelledFleet fleet = new ModelledFleet(endMillis - LAST_SECONDS * 1000L, true);
        List<SeededNode> nodes = List.of(
                fleet.node(1, Trouble.NONE, 0, 0),
                fleet.node(2, Trouble.LEAK, 40, 500),
                fleet.node(3, Trouble.BLOCKED_LEAK, 305, 500),
                fleet.node(4, Trouble.JOB, 339, 500),
                fleet.node(5, Trouble.PROTECTED_LEAK, 100, 500),
                fleet.node(6, Trouble.PLATEAU, 60, 500),
                fleet.node(7, Trouble.LOPSIDED, 0, 0),
                fleet.node(8, Trouble.NONE, 0, 0));
        fleet.play(nodes, LAST_SECONDS - 90);
        fleet.play(nodes.subList(0, nodes.size() - 1), 90);
        return fleet;
    }

    private SeededNode node(int number, Trouble trouble, int startSecond, int mebibytesPerSecond) {
        return new SeededNode(
                String.format(Locale.ROOT, "node-%02d", number),
                trouble,
                startSecond,
                mebibytesPerSecond * MIB,
                POLICY.base(),
                enforcing);
    }

    public static void main(String[] args) throws IOException {
        if (args.length != 1 || args[0].startsWith("-")) {
            System.err.println("usage: lab/fleet FILE.zip");
            System.exit(2);
        }
        BundleWriter.write(dryRun(), Span.ALL, Path.of(args[0]));
        System.err.println("Wrote " + args[0] + ".");
    }

    private void play(List<SeededNode> nodes, int seconds) {
        long startMillis = journal.nowMillis();
        for (int second = 0; second < seconds; second++) {
            long timeMillis = startMillis + second * 1000L;
            journal.advance(Duration.ofMillis(Math.max(0, timeMillis - journal.nowMillis())));
            for (SeededNode node : nodes) {
                Logged<Sample> sample = new Logged<>(0, samples.size(), timeMillis, node.next());
                samples.add(sample);
                if (second == 0) {
                    log(Engine.policyRecord(POLICY, sample));
                }
                states.judge(POLICY, sample).decisions().forEach(decision -> carryOut(decision, node));
            }
        }
    }

    private void carryOut(Decision decision, SeededNode node) {
        log(decision);
        ActuatorContext context = new ActuatorContext(node.cluster(), journal, new Fleet(), () -> POLICY, enforcing);
        (decision.kind() == Kind.EVICT
                        ? DecisionExecutor.execute(context, decision)
                        : decision.kind().isRemedy()
                                ? RemedyExecutor.execute(context, decision)
                                : FollowUps.of(context, decision))
                .block();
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
