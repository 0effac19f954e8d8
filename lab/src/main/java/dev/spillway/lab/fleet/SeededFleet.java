package dev.spillway.lab.fleet;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.FollowUps;
import dev.spillway.actuator.eviction.MemoryCluster;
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
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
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

/** Two weeks of a dry run, by the real engine and actuator. Each of 50 nodes reports for six minutes of them, around its trouble. */
public final class SeededFleet implements History {
    private static final long START_MILLIS =
            Instant.parse("2026-03-01T00:00:00Z").toEpochMilli();
    private static final int SECONDS_A_NODE = 360;
    private static final Duration BETWEEN_NODES = Duration.ofMinutes(400);

    private static final PolicySet POLICY = PolicyFiles.parse("""
            protections: {namespaces: [payments]}
            pools:
              - {name: batch, nodeSelector: {matchLabels: {pool: batch}}, policy: {}}
              - {name: general, nodeSelector: {matchLabels: {pool: general}}, policy: {}}
            """, "the fleet's policy");

    private final List<Logged<Sample>> samples = new ArrayList<>();
    private final List<Logged<Decision>> decisions = new ArrayList<>();
    private final MemoryJournal journal = new MemoryJournal(START_MILLIS);
    private final NodeStates states = new NodeStates();

    private SeededFleet() {
        Random random = new Random(50);
        List<Trouble> troubles = new ArrayList<>();
        Arrays.stream(Trouble.values())
                .forEach(trouble -> troubles.addAll(Collections.nCopies(trouble.nodes(), trouble)));
        Collections.shuffle(troubles, random);
        for (int number = 0; number < troubles.size(); number++) {
            journal.advance(BETWEEN_NODES);
            run(new SeededNode(
                    String.format(Locale.ROOT, "node-%02d", number + 1), troubles.get(number), random, POLICY.base()));
        }
    }

    public static void main(String[] args) throws IOException {
        if (args.length != 1 || args[0].startsWith("-")) {
            System.err.println("usage: lab/fleet FILE.zip");
            System.exit(2);
        }
        write(Path.of(args[0]));
        System.err.println("Wrote " + args[0] + ".");
    }

    public static void write(Path bundle) throws IOException {
        BundleWriter.write(new SeededFleet(), Span.ALL, bundle);
    }

    private void run(SeededNode node) {
        long startMillis = journal.nowMillis();
        for (int second = 0; second < SECONDS_A_NODE; second++) {
            Logged<Sample> sample = new Logged<>(0, samples.size(), startMillis + second * 1000L, node.next());
            journal.advance(Duration.ofMillis(Math.max(0, sample.timeMillis() - journal.nowMillis())));
            samples.add(sample);
            if (second == 0) {
                log(Engine.policyRecord(POLICY, sample));
            }
            for (Decision decision : states.judge(POLICY, sample).decisions()) {
                log(decision);
                ActuatorContext context = new ActuatorContext(cluster(node), journal, new Fleet(), () -> POLICY, false);
                (decision.kind() == Kind.EVICT
                                ? DecisionExecutor.execute(context, decision)
                                : decision.kind().isRemedy()
                                        ? RemedyExecutor.execute(context, decision)
                                        : FollowUps.of(context, decision))
                        .block();
            }
        }
    }

    private void log(Decision decision) {
        decisions.add(new Logged<>(0, decisions.size(), decision.origin().timeMillis(), decision));
    }

    private static MemoryCluster cluster(SeededNode node) {
        return new MemoryCluster(List.of(node.suspect())) {
            @Override
            public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
                return node.trouble() == Trouble.BLOCKED_LEAK
                        ? new Answer(
                                Result.BLOCKED_BY_PDB, "the disruption budget shard needs 3 healthy pods and has 3")
                        : super.evict(pod, graceSeconds, dryRun, decisionId);
            }
        };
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
        samples.forEach(sink);
    }

    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        decisions.forEach(sink);
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        journal.records().forEach(sink);
    }

    @Override
    public void close() {
        // It is all in memory.
    }
}
