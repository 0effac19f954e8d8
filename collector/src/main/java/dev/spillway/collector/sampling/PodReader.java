package dev.spillway.collector.sampling;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.Cgroups;
import dev.spillway.collector.kernel.HostReading;
import dev.spillway.collector.kernel.IdList;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.model.BadInputException;
import dev.spillway.model.ContainerUsage;
import dev.spillway.model.Growth;
import dev.spillway.model.LimitReport;
import dev.spillway.model.MemorySource;
import dev.spillway.model.NumaBinding;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.OwnLimit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the pod section. It remembers, for each pod that exists, its floors and since when it has been terminating. */
final class PodReader {
    private static final String KEY_PREFIX = "pod ";

    /** The pods, and by NUMA node, the cache that their memory.min keeps. */
    record Section(List<PodSample> pods, Map<Integer, Long> protectedCacheBytes, List<LimitReport> limits) {}

    private record Termination(long graceSeconds, long sinceUptimeMillis) {}

    private final FloorStore floors;
    private final Map<String, Termination> terminations = new HashMap<>();

    private final Map<String, Long> oomKills = new HashMap<>();
    private final Map<String, GrowthSources> sources = new HashMap<>();
    private final LimitReader limits = new LimitReader();

    PodReader(FloorStore floors) {
        this.floors = floors;
    }

    /** A pod starts afresh after a restart or a kill: its earlier peak may be the very leak that killed it. */
    private String lifeOf(WatchedPod pod) {
        return KEY_PREFIX + pod.facts().uid() + " " + pod.containerIds() + " "
                + oomKills.get(pod.facts().uid());
    }

    /** The pods that have not finished, by namespace and name. One whose cgroup cannot be read has no usage. */
    Section read(Cgroups cgroups, HostReading host, List<WatchedPod> pods, RemedyState remedies) {
        List<WatchedPod> active = pods.stream()
                .filter(pod -> !pod.finished())
                .sorted(Comparator.comparing((WatchedPod pod) -> pod.facts().namespace())
                        .thenComparing(pod -> pod.facts().name())
                        .thenComparing(pod -> pod.facts().uid()))
                .toList();
        if (active.size() > Sample.MAX_PODS) {
            throw new BadInputException(
                    "the node has " + active.size() + " pods, past the limit of " + Sample.MAX_PODS);
        }
        Set<String> uids = active.stream().map(pod -> pod.facts().uid()).collect(Collectors.toSet());
        oomKills.keySet().retainAll(uids);
        terminations.keySet().retainAll(uids);
        sources.keySet().retainAll(uids);
        limits.retain(uids);
        List<LimitReport> reports = new ArrayList<>();

        List<PodSample> section = new ArrayList<>();
        Map<Integer, Long> protectedCacheBytes = new HashMap<>();
        for (WatchedPod pod : active) {
            Cgroups.PodReading reading =
                    cgroups.read(pod.cgroupUid(), pod.containerIds(), OwnLimit.isAskedFor(pod.facts()));
            reading.protectedCacheBytes().forEach((id, bytes) -> protectedCacheBytes.merge(id, bytes, Long::sum));
            section.add(join(reading, host, pod, remedies.inForce(pod.facts().uid())));
            reports.addAll(limits.read(
                    pod, reading, sources.get(pod.facts().uid()), requireNonNullElse(host.uptimeMillis(), 0L)));
        }
        floors.retain(KEY_PREFIX, active.stream().map(this::lifeOf).collect(Collectors.toSet()));
        return new Section(
                List.copyOf(section),
                protectedCacheBytes,
                reports.stream().limit(Sample.MAX_PODS).toList());
    }

    /** True when a container is about to reach its own limit. */
    boolean isUrgent() {
        return limits.isUrgent();
    }

    private PodSample join(Cgroups.PodReading reading, HostReading host, WatchedPod pod, RemedyState.InForce inForce) {
        BitSet movedTo = IdList.parse(inForce.movedTo());
        PodFacts facts = pod.facts();
        long uptimeMillis = requireNonNullElse(host.uptimeMillis(), 0L);
        PodUsage usage = reading.usage() == null
                ? null
                : reading.usage()
                        .withLimit(inForce.grantedLimit().apply(reading.usage().limitBytes()));
        if (usage != null) {
            oomKills.put(facts.uid(), requireNonNullElse(usage.oomKills(), 0L));
        }
        Growth growth = usage == null
                ? Growth.UNKNOWN
                : floors.add(
                        lifeOf(pod),
                        usage.heldBytes() + requireNonNullElse(usage.swapBytes(), 0L),
                        FloorHistory::growth);
        Long terminatingSinceMillis = null;
        Long graceSeconds = facts.deletionGraceSeconds();
        if (graceSeconds != null) {
            terminatingSinceMillis = requireNonNull(terminations.merge(
                            facts.uid(),
                            new Termination(graceSeconds, uptimeMillis),
                            (known, seen) -> known.graceSeconds() == seen.graceSeconds() ? known : seen))
                    .sinceUptimeMillis();
        }
        // Only unbound pods are moved, and a move must not give one the claims of a binding.
        List<Cgroups.Cpuset> cpusets = movedTo == null
                ? reading.cpusets()
                : reading.cpusets().stream()
                        .map(cpuset -> new Cgroups.Cpuset(null, cpuset.cpus()))
                        .toList();
        String annotation = facts.annotations().get(Annotations.NUMA_NODES);
        NumaBinding binding = PodBinding.of(annotation, cpusets, host);
        NumaBinding unannotated = annotation == null ? binding : PodBinding.of(null, cpusets, host);
        List<PodNuma> residency = reading.numa().stream()
                .filter(node -> host.cpusByNumaNode().containsKey(node.id()))
                .toList();
        return new PodSample(
                facts,
                binding.kind(),
                binding.numaNodes(),
                terminatingSinceMillis,
                usage,
                residency,
                growth,
                unannotated.equals(binding) ? null : unannotated,
                inForce.fenceBytes(),
                movedTo == null ? List.of() : movedTo.stream().boxed().toList(),
                containers(pod, reading),
                usage == null ? null : grew(pod, reading, uptimeMillis, usage, growth),
                null);
    }

    private static List<ContainerUsage> containers(WatchedPod pod, Cgroups.PodReading reading) {
        if (reading.heldBytesByContainerId().isEmpty()) {
            return pod.containers();
        }
        Map<String, Long> heldBytes = new HashMap<>();
        reading.heldBytesByContainerId()
                .forEach((id, kinds) -> heldBytes.put(
                        pod.containerNamesById().getOrDefault(id, ""),
                        kinds.values().stream().mapToLong(Long::longValue).sum()));
        return pod.containers().stream()
                .map(container -> container.holding(heldBytes.get(container.name())))
                .toList();
    }

    private @Nullable MemorySource grew(
            WatchedPod pod, Cgroups.PodReading reading, long uptimeMillis, PodUsage usage, Growth growth) {
        Map<MemorySource, Long> heldBytes = new HashMap<>();
        reading.heldBytesByContainerId()
                .forEach((id, kinds) -> kinds.forEach((kind, bytes) ->
                        heldBytes.put(new MemorySource(pod.containerNamesById().get(id), kind), bytes)));
        if (heldBytes.isEmpty()) {
            String only = pod.containers().size() == 1 ? pod.containers().get(0).name() : null;
            reading.heldBytesByKind().forEach((kind, bytes) -> heldBytes.put(new MemorySource(only, kind), bytes));
        }
        GrowthSources own = sources.computeIfAbsent(pod.facts().uid(), uid -> new GrowthSources());
        own.add(uptimeMillis, heldBytes);
        boolean steady = requireNonNullElse(growth.steadyBytesPerHour(), 0L) > 0;
        return steady
                        || usage.heldBytes() + requireNonNullElse(usage.swapBytes(), 0L)
                                > pod.facts().requests().memoryBytes()
                ? own.leader(steady)
                : null;
    }
}
