package dev.spillway.cli.advise;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Binding;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How evenly one node's memory is used, and how much of it its pods are promised. */
final class NodeUse {
    /** A node is lopsided when its NUMA nodes' headroom differs by this share of their size, and the fuller has less than that left. */
    private static final double LOPSIDED_SHARE = 0.3;

    /** Pod sections come ten times as often under pressure, which must not weigh more for it. */
    private static final long LOOK_EVERY_MILLIS = 9_000;

    enum Problem {
        PROMISED_TOO_MUCH,
        LOPSIDED
    }

    /**
     * One problem of one node.
     *
     * @param share what is promised on average, as a share of the scope; or the mean difference in headroom between NUMA nodes, as a share of one
     */
    record Finding(
            @Nullable String pool,
            String node,
            Problem problem,
            String scope,
            double share,
            long seenSeconds,
            boolean littleData,
            String advice) {}

    private final Map<Integer, DoubleSummaryStatistics> headroomShares = new TreeMap<>();
    private Map<String, String> labels = Map.of();
    private final Map<ScopeId, DoubleSummaryStatistics> promisedShares = new HashMap<>();
    private long firstMillis = Long.MAX_VALUE;
    private long lastMillis;

    /** Takes the samples that have pods. */
    void add(long timeMillis, Sample sample, List<PodSample> pods) {
        if (Math.abs(timeMillis - lastMillis) < LOOK_EVERY_MILLIS && !promisedShares.isEmpty()) {
            return;
        }
        firstMillis = Math.min(firstMillis, timeMillis);
        lastMillis = Math.max(lastMillis, timeMillis);
        labels = requireNonNullElse(sample.nodeFacts(), NodeFacts.NONE).labels();
        long machineBytes = 0;
        for (NumaReading numa : sample.numaNodes()) {
            Long headroomBytes = numa.headroomBytes();
            if (!numa.deviceMemory() && numa.usableBytes() > 0 && headroomBytes != null) {
                machineBytes += numa.usableBytes();
                headroomShares
                        .computeIfAbsent(numa.id(), id -> new DoubleSummaryStatistics())
                        .accept(headroomBytes.doubleValue() / (double) numa.usableBytes());
                promise(
                        new ScopeId(numa.id(), false),
                        pods.stream()
                                .filter(pod -> pod.binding() == Binding.MEMORY
                                        && pod.boundNumaNodes().equals(List.of(numa.id()))),
                        numa.usableBytes());
            }
        }
        PodsLimit limit = sample.podsLimit();
        promise(
                limit == null ? ScopeId.MACHINE : ScopeId.PODS_LIMIT,
                pods.stream(),
                limit == null ? machineBytes : limit.limitBytes());
    }

    /** A pod is promised its request, and keeps what it holds past that. */
    private void promise(ScopeId scope, Stream<PodSample> pods, long sizeBytes) {
        double share =
                (double) pods.mapToLong(pod -> Math.max(pod.facts().requests().memoryBytes(), pod.footprintBytes()))
                                .sum()
                        / (double) sizeBytes;
        promisedShares
                .computeIfAbsent(scope, key -> new DoubleSummaryStatistics())
                .accept(sizeBytes > 0 ? share : 0);
    }

    Map<String, String> labels() {
        return labels;
    }

    Stream<Finding> findings(String node, @Nullable String pool) {
        long seenSeconds = (lastMillis - firstMillis) / 1000;
        boolean littleData = seenSeconds < Advice.ENOUGH.toSeconds();
        Optional<Finding> promised = promisedShares.entrySet().stream()
                .map(scope -> new Finding(
                        pool,
                        node,
                        Problem.PROMISED_TOO_MUCH,
                        scope.getKey().label(),
                        scope.getValue().getAverage(),
                        seenSeconds,
                        littleData,
                        "Its pods request or hold " + percent(scope.getValue().getAverage())
                                + " of it. Move one away. Right requests keep the scheduler from filling it again."))
                .filter(finding -> finding.share() > 1)
                .max(Comparator.comparingDouble(Finding::share).thenComparing(Finding::scope));
        double most = headroomShares.values().stream()
                .mapToDouble(DoubleSummaryStatistics::getAverage)
                .max()
                .orElse(0);
        Optional<Finding> lopsided = headroomShares.entrySet().stream()
                .min(Comparator.comparingDouble(numa -> numa.getValue().getAverage()))
                .filter(numa -> numa.getValue().getAverage() < LOPSIDED_SHARE
                        && most - numa.getValue().getAverage() >= LOPSIDED_SHARE)
                .map(numa -> new Finding(
                        pool,
                        node,
                        Problem.LOPSIDED,
                        new ScopeId(numa.getKey(), false).label(),
                        most - numa.getValue().getAverage(),
                        seenSeconds,
                        littleData,
                        "It has " + percent(numa.getValue().getAverage()) + " of headroom while another has "
                                + percent(most) + ". Spread the pods that are bound to it."));
        return Stream.concat(promised.stream(), lopsided.stream());
    }

    private static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
