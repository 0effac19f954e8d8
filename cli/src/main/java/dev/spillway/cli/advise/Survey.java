package dev.spillway.cli.advise;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Binding;
import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Folds samples into what each workload and each node used. */
final class Survey {
    static final int MAX_PODS = 500_000;

    /** With less headroom than this, reclaim is what sets a pod's size. */
    private static final double CRAMPED_SHARE = 0.08;

    private static final double AT_LIMIT_SHARE = 0.97;

    private final Set<String> namespaces;
    private final Map<Workload, WorkloadUse> workloads = new HashMap<>();
    private final Map<String, NodeUse> nodes = new HashMap<>();
    private int pods;

    /** Of the workloads in those namespaces, or with none, in all. */
    Survey(Set<String> namespaces) {
        this.namespaces = namespaces;
    }

    void add(Logged<Sample> logged) {
        Sample sample = logged.value();
        List<PodSample> section = sample.pods();
        if (section == null || !Plausibility.isPossible(sample)) {
            return;
        }
        nodes.computeIfAbsent(sample.node(), node -> new NodeUse()).add(logged.timeMillis(), sample, section);
        boolean machineIsFull = isFull(sample, numa -> true) || isAtPodsLimit(sample);
        for (PodSample pod : section) {
            PodUsage usage = pod.usage();
            if (usage != null
                    && pod.facts().deletionGraceSeconds() == null
                    && Plausibility.isMeasured(pod, sample.machine().totalBytes())
                    && (namespaces.isEmpty() || namespaces.contains(pod.facts().namespace()))) {
                boolean cramped = machineIsFull
                        || isAt(usage.limitBytes(), usage)
                        || isAt(pod.fenceBytes(), usage)
                        || (pod.binding() == Binding.MEMORY
                                && isFull(sample, numa -> pod.boundNumaNodes().contains(numa.id())));
                WorkloadUse use = workloads.computeIfAbsent(
                        Workload.of(pod.facts(), sample.node()), workload -> new WorkloadUse(workload, pod));
                if (use.add(logged.timeMillis(), pod, usage, cramped) && ++pods > MAX_PODS) {
                    throw new BadInputException("the range holds more than " + MAX_PODS
                            + " pods; narrow it with --namespace, --since or --node");
                }
            }
        }
    }

    private static boolean isAt(@Nullable Long limitBytes, PodUsage usage) {
        return limitBytes != null && usage.heldBytes() >= AT_LIMIT_SHARE * limitBytes;
    }

    private static boolean isAtPodsLimit(Sample sample) {
        PodsLimit limit = Plausibility.podsLimit(sample);
        return limit != null && limit.headroomBytes() < CRAMPED_SHARE * limit.limitBytes();
    }

    private static boolean isFull(Sample sample, Predicate<NumaReading> counts) {
        double spareBytes = 0;
        for (NumaReading numa : sample.numaNodes()) {
            if (!numa.deviceMemory() && counts.test(numa)) {
                spareBytes += (double) Objects.requireNonNullElse(numa.headroomBytes(), numa.usableBytes())
                        - CRAMPED_SHARE * numa.usableBytes();
            }
        }
        return spareBytes < 0;
    }

    int workloadCount() {
        return workloads.size();
    }

    int nodeCount() {
        return nodes.size();
    }

    /** Leaks first, then by how far a pod is from its request. */
    List<Advice> advice() {
        return workloads.values().stream()
                .flatMap(use -> Advice.of(use).stream())
                .sorted(Comparator.comparing(Advice::change)
                        .thenComparingLong(advice -> -Math.abs(advice.peakBytes() - advice.requestBytes()))
                        .thenComparing(Advice::namespace)
                        .thenComparing(Advice::name)
                        .thenComparing(Advice::kind))
                .toList();
    }

    /** By pool, the worst first. */
    List<NodeUse.Finding> findings(PolicySet policies) {
        return nodes.entrySet().stream()
                .flatMap(node -> {
                    PolicySet.Pool pool = policies.poolOf(node.getValue().labels());
                    return node.getValue().findings(node.getKey(), pool == null ? null : pool.name());
                })
                .sorted(Comparator.comparing((NodeUse.Finding finding) -> Objects.toString(finding.pool(), ""))
                        .thenComparing(NodeUse.Finding::problem)
                        .thenComparingDouble(finding -> -finding.share())
                        .thenComparing(NodeUse.Finding::node))
                .toList();
    }
}
