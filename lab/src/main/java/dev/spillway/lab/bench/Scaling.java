package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The engine's CPU time and retained memory as nodes, and then pods, grow tenfold. Linear means at most fifteen times as much. */
final class Scaling {
    private static final int SECONDS = 30;
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private record Cost(double cpuSeconds, double bytes) {}

    private Scaling() {}

    static void measure(Scorecard scorecard, int nodes) {
        cost(nodes / 10, 110);
        report(
                scorecard,
                "Growth from " + nodes / 10 + " to " + nodes + " nodes",
                cost(nodes / 10, 110),
                cost(nodes, 110));
        report(scorecard, "Growth from 110 to 1100 pods", cost(nodes / 25, 110), cost(nodes / 25, 1100));
    }

    private static void report(Scorecard scorecard, String name, Cost small, Cost large) {
        double time = large.cpuSeconds() / small.cpuSeconds();
        double memory = large.bytes() / small.bytes();
        scorecard.row(
                time <= 15 && memory <= 15,
                name,
                String.format(Locale.ROOT, "time x%.1f, memory x%.1f", time, memory),
                "x10");
    }

    private static Cost cost(int nodes, int pods) {
        var threads = java.lang.management.ManagementFactory.getThreadMXBean();
        List<BusyNode> fleet = BusyNode.fleet(nodes, pods, false);
        NodeState[] states = new NodeState[nodes];
        Arrays.fill(states, NodeState.EMPTY);
        long cpuNanos = 0;
        for (int second = 0; second < SECONDS; second++) {
            for (int i = 0; i < nodes; i++) {
                Logged<Sample> sample =
                        new Logged<>(0, 0, second * 1000L, fleet.get(i).next());
                long startNanos = threads.getCurrentThreadCpuTime();
                states[i] = Engine.step(POLICY, states[i], sample).state();
                cpuNanos += threads.getCurrentThreadCpuTime() - startNanos;
            }
        }
        try {
            double withStates = liveBytes();
            Arrays.fill(states, NodeState.EMPTY);
            return new Cost(cpuNanos / 1e9, withStates - liveBytes());
        } finally {
            java.lang.ref.Reference.reachabilityFence(fleet);
            java.lang.ref.Reference.reachabilityFence(states);
        }
    }

    private static double liveBytes() {
        var memory = java.lang.management.ManagementFactory.getMemoryMXBean();
        memory.gc();
        return java.lang.management.ManagementFactory.getMemoryPoolMXBeans().stream()
                .map(java.lang.management.MemoryPoolMXBean::getCollectionUsage)
                .filter(Objects::nonNull)
                .mapToDouble(usage -> (double) usage.getUsed())
                .sum();
    }
}
