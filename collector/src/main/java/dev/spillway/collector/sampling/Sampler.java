package dev.spillway.collector.sampling;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.Cgroups;
import dev.spillway.collector.kernel.HostCgroups;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.HostReading;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.fences.Fences;
import dev.spillway.fences.Learner;
import dev.spillway.fences.LimitFences;
import dev.spillway.model.Capacity;
import dev.spillway.model.Hold;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.policy.OwnLimit;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns successive readings of one node into samples. The live collector, replay and the commands that read a node all use it. The thread that keeps the fences shares it with the one that publishes, so both know the same of each pod. */
public final class Sampler {
    /** While running pods are without a cgroup, the mount is searched again this often. */
    private static final long SEARCH_AGAIN_MILLIS = 10_000;

    private final String node;
    private final PodSource source;
    private final @Nullable Integer pageSizeBytes;
    private final @Nullable String cgroupRoot;
    private final FloorStore floors;
    private final RemedyState remedies;
    private final Supplier<PolicySet> policy;
    private volatile Cadence cadence = new Cadence();
    private Learner learner = Learner.EMPTY;
    private @Nullable List<WatchedPod> lastPods;
    private @Nullable Whole untaken;
    private PodReader podReader;
    private Map<Integer, Long> protectedCacheBytes = Map.of();
    private volatile @Nullable HostReading latest;
    private @Nullable CgroupLayout layout;
    private long searchedMillis;

    private volatile int podsWithoutCgroup;
    private volatile @Nullable String mountProblem;

    /** One reading of every pod, for the fences. {@code folders} are the pods' cgroups, by UID, and those of the containers that may get a fence, by {@link LimitFences#key}. */
    public record Whole(Sample sample, Fences fences, Policy policy, Map<String, Path> folders) {}

    /** For a recording, or one reading. */
    public Sampler(String node, PodSource source, @Nullable Integer pageSizeBytes) {
        this(node, source, pageSizeBytes, PolicyFiles.load("default"));
    }

    /** The policy says when a pod has room, and so which of its peaks become habits. */
    public Sampler(String node, PodSource source, @Nullable Integer pageSizeBytes, PolicySet policy) {
        this(node, source, pageSizeBytes, null, new FloorStore(), RemedyState.ASSUMED, () -> policy);
    }

    public Sampler(
            String node,
            PodSource source,
            @Nullable Integer pageSizeBytes,
            @Nullable String cgroupRoot,
            FloorStore floors,
            RemedyState remedies,
            Supplier<PolicySet> policy) {
        this.remedies = remedies;
        this.node = node;
        this.source = source;
        this.pageSizeBytes = pageSizeBytes;
        this.cgroupRoot = cgroupRoot;
        this.floors = floors;
        this.policy = policy;
        podReader = new PodReader(floors);
    }

    /** Reads the next sample. A missing required file throws, naming the file and the mount. */
    public synchronized Sample next(KernelFiles files, long wallClockMillis) {
        return join(files, host(files), wallClockMillis);
    }

    private HostReading host(KernelFiles files) {
        // A node keeps its page size, and one settled value cannot flicker with the counters that it was derived from.
        HostReading host =
                new HostReader(files, latest == null ? pageSizeBytes : Integer.valueOf(latest.pageSizeBytes())).read();
        if (host.uptimeMillis() == null) {
            throw files.problem("proc/uptime", "cannot be read");
        }
        if (host.numaNodes().stream().allMatch(numa -> numa.lowWatermarkBytes() == null)) {
            throw files.problem("proc/zoneinfo", "cannot be read, or holds no watermarks");
        }
        return host;
    }

    /** Adds the pods and their cgroups to a reading of the host, however little that has. The first sample of a boot has its pod section. */
    public synchronized Sample join(KernelFiles files, HostReading host, long wallClockMillis) {
        CgroupLayout found = begin(files, host);
        List<Hold> holds = remedies.holds();
        Sample bare = sample(host, wallClockMillis, found.podsLimit(files, allProtectedCacheBytes()), null, null)
                .withHolds(holds);
        boolean wanted = cadence.wantsPods(bare) || remedies.count(RemedyKind.MOVE) > 0 || podReader.isUrgent();
        List<WatchedPod> watched = wanted ? source.pods().orElse(null) : null;
        if (watched == null) {
            return bare;
        }
        Whole whole = read(files, host, found, watched, wallClockMillis);
        untaken = whole;
        cadence.sentPods(bare, whole.fences());
        Sample sample = whole.sample();
        return sample.withSection(
                        sample.pods(), sample.nodeFacts(), HostGrowth.of(HostCgroups.read(files, found), floors), null)
                .withHolds(holds);
    }

    /** Reads the pods as they were last known, even while the API server is away. Nothing until they have been known once. */
    public synchronized Optional<Whole> whole(KernelFiles files) {
        untaken = null;
        return source.pods().or(() -> Optional.ofNullable(lastPods)).map(pods -> {
            HostReading host = host(files);
            return read(files, host, begin(files, host), pods, 0);
        });
    }

    /** The latest reading of every pod, if it was made for a sample and has not been taken yet. */
    public synchronized Optional<Whole> takeSampled() {
        Optional<Whole> sampled = Optional.ofNullable(untaken);
        untaken = null;
        return sampled;
    }

    private CgroupLayout begin(KernelFiles files, HostReading host) {
        if (floors.advanceTo(host)) {
            cadence = new Cadence();
            podReader = new PodReader(floors);
            learner = Learner.EMPTY;
            layout = null;
        }
        return layout(files, requireNonNullElse(host.uptimeMillis(), 0L));
    }

    private Whole read(
            KernelFiles files, HostReading host, CgroupLayout found, List<WatchedPod> watched, long wallClockMillis) {
        lastPods = watched;
        Cgroups cgroups = new Cgroups(files, found, host);
        checkMount(files, cgroups, watched);
        PodReader.Section section = podReader.read(cgroups, host, watched, remedies);
        protectedCacheBytes = section.protectedCacheBytes();
        Policy own = policy.get().forNode(source.node().labels());
        Learner.Step step = learner.next(
                sample(
                        host,
                        wallClockMillis,
                        found.podsLimit(files, allProtectedCacheBytes()),
                        section.pods(),
                        remedies.support(files, found)),
                own);
        learner = step.learner();
        Map<String, Path> folders = new HashMap<>();
        watched.forEach(pod -> cgroups.folderOf(pod.cgroupUid())
                .ifPresent(folder -> folders.put(pod.facts().uid(), folder)));
        watched.stream()
                .filter(pod -> OwnLimit.isAskedFor(pod.facts()))
                .forEach(pod -> pod.containerNamesById()
                        .forEach((id, name) -> cgroups.containerFolderOf(pod.cgroupUid(), id)
                                .ifPresent(folder ->
                                        folders.put(LimitFences.key(pod.facts().uid(), name), folder))));
        return new Whole(step.sample().withLimits(section.limits()), step.fences(), own, folders);
    }

    private Sample sample(
            HostReading host,
            long wallClockMillis,
            @Nullable PodsLimit limit,
            @Nullable List<PodSample> pods,
            @Nullable RemedySupport support) {
        List<NumaReading> numaNodes = host.numaNodes().stream()
                .map(numa -> numa.withProtectedCache(protectedCacheBytes.getOrDefault(numa.id(), 0L)))
                .toList();
        latest = new HostReading(
                host.bootId(),
                host.uptimeMillis(),
                host.pageSizeBytes(),
                host.machine(),
                numaNodes,
                host.cpusByNumaNode());
        return new Sample(
                node,
                host.bootId(),
                requireNonNullElse(host.uptimeMillis(), 0L),
                wallClockMillis,
                host.pageSizeBytes(),
                host.machine(),
                numaNodes,
                pods,
                pods == null ? null : source.node(),
                limit,
                List.of(),
                support,
                null,
                List.of(),
                List.of());
    }

    private long allProtectedCacheBytes() {
        return protectedCacheBytes.values().stream().mapToLong(Long::longValue).sum();
    }

    private CgroupLayout layout(KernelFiles files, long uptimeMillis) {
        if (layout == null
                || ((mountProblem != null || layout.kubepods().isEmpty())
                        && uptimeMillis - searchedMillis >= SEARCH_AGAIN_MILLIS)) {
            searchedMillis = uptimeMillis;
            layout = CgroupLayout.find(files, cgroupRoot);
        }
        return layout;
    }

    /** A pod or two without a cgroup are starting or ending. Most of them without one means a wrong mount. */
    private void checkMount(KernelFiles files, Cgroups cgroups, List<WatchedPod> pods) {
        List<WatchedPod> running = pods.stream()
                .filter(pod -> pod.running() && pod.facts().deletionGraceSeconds() == null)
                .toList();
        int missing = (int) running.stream()
                .filter(pod -> !cgroups.uids().contains(pod.cgroupUid()))
                .count();
        podsWithoutCgroup = missing;
        mountProblem = 2 * missing > running.size()
                ? files.problem(
                                        "sys/fs/cgroup",
                                        "has no cgroup for " + missing + " of " + running.size() + " running pods")
                                .getMessage()
                        + ", or name the kubelet's --cgroup-root"
                : null;
    }

    public boolean isTroubled() {
        return cadence.isTroubled();
    }

    public RemedyState remedies() {
        return remedies;
    }

    public Optional<String> mountProblem() {
        return Optional.ofNullable(mountProblem);
    }

    public int podsWithoutCgroup() {
        return podsWithoutCgroup;
    }

    /** The node's room as of the latest sample; nothing while its pods are unknown. */
    public Optional<Capacity> capacity(CpuManager cpuManager) {
        HostReading host = latest;
        return host == null
                ? Optional.empty()
                : source.pods()
                        .map(pods -> CapacityReader.read(
                                node, host, pods, cpuManager.freeCpus(host, source.reservedMilliCpu())));
    }
}
