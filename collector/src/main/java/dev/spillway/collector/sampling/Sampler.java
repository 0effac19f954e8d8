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
import dev.spillway.model.Capacity;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns successive readings of one node into samples. The live collector, replay and the commands that read a node all use it. */
public final class Sampler {
    /** While running pods are without a cgroup, the mount is searched again this often. */
    private static final long SEARCH_AGAIN_MILLIS = 10_000;

    private final String node;
    private final PodSource source;
    private final @Nullable Integer pageSizeBytes;
    private final @Nullable String cgroupRoot;
    private final FloorStore floors;
    private final RemedyState remedies;
    private Cadence cadence = new Cadence();
    private PodReader podReader;
    private Map<Integer, Long> protectedCacheBytes = Map.of();
    private @Nullable HostReading latest;
    private @Nullable CgroupLayout layout;
    private long searchedMillis;
    private volatile boolean hurried;
    private volatile int podsWithoutCgroup;
    private volatile @Nullable String mountProblem;

    public Sampler(String node, PodSource source, @Nullable Integer pageSizeBytes) {
        this(node, source, pageSizeBytes, null, new FloorStore());
    }

    public Sampler(
            String node,
            PodSource source,
            @Nullable Integer pageSizeBytes,
            @Nullable String cgroupRoot,
            FloorStore floors) {
        this(node, source, pageSizeBytes, cgroupRoot, floors, RemedyState.RECORDED);
    }

    public Sampler(
            String node,
            PodSource source,
            @Nullable Integer pageSizeBytes,
            @Nullable String cgroupRoot,
            FloorStore floors,
            RemedyState remedies) {
        this.remedies = remedies;
        this.node = node;
        this.source = source;
        this.pageSizeBytes = pageSizeBytes;
        this.cgroupRoot = cgroupRoot;
        this.floors = floors;
        podReader = new PodReader(floors);
    }

    /** Reads the next sample. A missing required file throws, naming the file and the mount. */
    public Sample next(KernelFiles files, long wallClockMillis) {
        // A node keeps its page size, and one settled value cannot flicker with the counters that it was derived from.
        HostReading host =
                new HostReader(files, latest == null ? pageSizeBytes : Integer.valueOf(latest.pageSizeBytes())).read();
        if (host.uptimeMillis() == null) {
            throw files.problem("proc/uptime", "cannot be read");
        }
        if (host.numaNodes().stream().allMatch(numa -> numa.lowWatermarkBytes() == null)) {
            throw files.problem("proc/zoneinfo", "cannot be read, or holds no watermarks");
        }
        return join(files, host, wallClockMillis);
    }

    /** Adds the pods and their cgroups to a reading of the host, however little that has. The first sample of a boot has its pod section. */
    public Sample join(KernelFiles files, HostReading host, long wallClockMillis) {
        hurried = false;
        long uptimeMillis = requireNonNullElse(host.uptimeMillis(), 0L);
        if (floors.advanceTo(host)) {
            cadence = new Cadence();
            podReader = new PodReader(floors);
            layout = null;
        }
        CgroupLayout found = layout(files, uptimeMillis);
        Sample bare =
                sample(host, wallClockMillis, found.podsLimit(files, allProtectedCacheBytes()), null, List.of(), null);
        boolean wanted = cadence.wantsPods(bare)
                || Stream.of(RemedyKind.values())
                        .anyMatch(kind -> !remedies.inForce(kind).isEmpty());
        List<WatchedPod> watched = wanted ? source.pods().orElse(null) : null;
        if (watched == null) {
            return bare;
        }
        Cgroups cgroups = new Cgroups(files, found, host);
        checkMount(files, cgroups, watched);
        PodReader.Section section = podReader.read(cgroups, host, watched, remedies);
        RemedySupport support = remedies.support(files, found);
        hurried = cadence.isFallingFast() && support.hold() == Support.READY && remedies.wantsHaste();
        cadence.sentPods(uptimeMillis);
        long earlierBytes = allProtectedCacheBytes();
        protectedCacheBytes = section.protectedCacheBytes();
        PodsLimit limit = earlierBytes == allProtectedCacheBytes()
                ? bare.podsLimit()
                : found.podsLimit(files, allProtectedCacheBytes());
        return sample(
                host,
                wallClockMillis,
                limit,
                section.pods(),
                HostGrowth.of(HostCgroups.read(files, found), floors),
                support);
    }

    private Sample sample(
            HostReading host,
            long wallClockMillis,
            @Nullable PodsLimit limit,
            @Nullable List<PodSample> pods,
            List<HostCgroup> hostCgroups,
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
                hostCgroups,
                support,
                null);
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

    /** True when headroom falls so fast that a hold would come too late at the usual interval. */
    public boolean isHurried() {
        return hurried;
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
