package dev.spillway.collector.kernel;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.MemoryKind;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodUsage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pods' cgroups at one moment, on cgroup v1 or v2. */
public final class Cgroups {
    /** Before version 1.11, crun put a container's processes and limits in a cgroup of this name, under the container's own. */
    private static final String CRUN_NESTED = "/container";

    /**
     * What one pod's cgroup says.
     *
     * @param protectedCacheBytes by NUMA node, its cache that memory.min keeps. That is counted as held, not as cache.
     * @param heldBytesByContainerId empty for a pod with one container
     */
    public record PodReading(
            @Nullable PodUsage usage,
            List<PodNuma> numa,
            List<Cpuset> cpusets,
            Map<Integer, Long> protectedCacheBytes,
            Map<MemoryKind, Long> heldBytesByKind,
            Map<String, Map<MemoryKind, Long>> heldBytesByContainerId) {
        PodReading(List<PodNuma> numa, List<Cpuset> cpusets) {
            this(null, numa, cpusets, Map.of(), Map.of(), Map.of());
        }
    }

    /** One workload container's effective cpuset. */
    public record Cpuset(@Nullable BitSet mems, @Nullable BitSet cpus) {}

    private final KernelFiles files;
    private final CgroupLayout layout;
    private final int pageSizeBytes;
    private final boolean swapOn;
    private final Map<String, String> pathsByUid;
    private final MemoryMin memoryMin;

    public Cgroups(KernelFiles files, CgroupLayout layout, HostReading host) {
        this.files = files;
        this.layout = layout;
        pageSizeBytes = host.pageSizeBytes();
        swapOn = requireNonNullElse(host.machine().swapFreeBytes(), 0L) > 0;
        pathsByUid = layout.pods(files);
        memoryMin = new MemoryMin(files, layout);
    }

    /** The UIDs in the cgroups' names. A static pod's is its config hash. */
    public Set<String> uids() {
        return Collections.unmodifiableSet(pathsByUid.keySet());
    }

    public Optional<Path> folderOf(String uid) {
        return Optional.ofNullable(pathsByUid.get(uid)).map(path -> files.resolve(layout.memoryRoot() + path));
    }

    public Optional<Path> containerFolderOf(String uid, String containerId) {
        return Optional.ofNullable(pathsByUid.get(uid))
                .map(path -> layout.memoryRoot() + path)
                .flatMap(pod -> files.list(pod, name -> !name.contains("conmon") && name.contains(containerId)).stream()
                        .findFirst()
                        .map(name -> files.resolve(pod + "/" + name)));
    }

    /** {@code containerIds} are the workload containers. The sandbox is not among them, so its cpuset is left out. */
    public PodReading read(String uid, List<String> containerIds) {
        return read(uid, containerIds, false);
    }

    /** A pod's figures usually serve for its only container. They also hold what earlier ones left, so {@code exact} reads its own. */
    public PodReading read(String uid, List<String> containerIds, boolean exact) {
        String path = pathsByUid.get(uid);
        if (path == null) {
            return new PodReading(List.of(), List.of());
        }
        String pod = layout.memoryRoot() + path;
        List<String> containers =
                files
                        .list(
                                pod,
                                name -> !name.contains("conmon")
                                        && containerIds.stream().anyMatch(name::contains))
                        .stream()
                        .map(name -> "/" + name + (files.exists(pod + "/" + name + CRUN_NESTED) ? CRUN_NESTED : ""))
                        .toList();
        List<Cpuset> cpusets =
                containers.stream().map(name -> cpuset(path + name)).toList();
        String numaStat = files.optional(pod + "/memory.numa_stat");
        PodReading reading = layout.v2()
                ? readV2(path, containers, NumaStat.v2(numaStat), cpusets)
                : readV1(pod, containers, NumaStat.v1(numaStat, pageSizeBytes), cpusets);
        return containers.size() < 2 && !exact
                ? reading
                : new PodReading(
                        reading.usage(),
                        reading.numa(),
                        cpusets,
                        reading.protectedCacheBytes(),
                        reading.heldBytesByKind(),
                        byContainer(pod, containers, containerIds));
    }

    private Map<String, Map<MemoryKind, Long>> byContainer(
            String pod, List<String> containers, List<String> containerIds) {
        Map<String, Map<MemoryKind, Long>> held = new HashMap<>();
        for (String container : containers) {
            String stat = files.optional(pod + container + "/memory.stat");
            if (stat != null) {
                held.put(
                        containerIds.stream()
                                .filter(container::contains)
                                .findFirst()
                                .orElseThrow(),
                        MemoryStat.byKind(KeyValues.parse(stat), layout.v2()));
            }
        }
        return held;
    }

    private Cpuset cpuset(String path) {
        String folder = CgroupLayout.MOUNT + (layout.v2() ? "" : "/cpuset") + path;
        return new Cpuset(
                IdList.parse(
                        files.optional(folder + (layout.v2() ? "/cpuset.mems.effective" : "/cpuset.effective_mems"))),
                IdList.parse(
                        files.optional(folder + (layout.v2() ? "/cpuset.cpus.effective" : "/cpuset.effective_cpus"))));
    }

    private PodReading readV2(String path, List<String> containers, List<PodNuma> numa, List<Cpuset> cpusets) {
        String pod = layout.memoryRoot() + path;
        Long usageBytes = files.number(pod + "/memory.current");
        KeyValues stat = KeyValues.parse(files.optional(pod + "/memory.stat"));
        Long anonBytes = stat.get("anon");
        if (usageBytes == null || anonBytes == null) {
            return new PodReading(numa, cpusets);
        }
        long heldBytes = MemoryStat.heldBytesV2(stat);
        long cacheBytes = MemoryStat.cacheBytesV2(stat);
        double keptShare = cacheBytes == 0
                ? 0
                : Math.max(0, Math.min(1, (double) (memoryMin.effectiveBytes(path) - heldBytes) / (double) cacheBytes));
        Map<Integer, Long> keptBytes = new HashMap<>();
        List<PodNuma> residency = new ArrayList<>();
        for (PodNuma node : numa) {
            long bytes = (long) (keptShare * (double) node.cacheBytes());
            keptBytes.put(node.id(), bytes);
            residency.add(new PodNuma(
                    node.id(),
                    node.anonBytes(),
                    node.heldBytes() + bytes,
                    node.cacheBytes() - bytes,
                    node.refaultPages()));
        }
        Long swappedBytes = files.number(pod + "/memory.swap.current");
        KeyValues events = KeyValues.parse(files.optional(pod + "/memory.events"));
        PodUsage usage = new PodUsage(
                usageBytes,
                files.number(pod + "/memory.max"),
                heldBytes + (long) (keptShare * (double) cacheBytes),
                anonBytes,
                stat.get("inactive_file"),
                // A page that was read back keeps its slot in swap, and must not count twice.
                swappedBytes == null ? null : Math.max(0, swappedBytes - stat.orZero("swapcached")),
                stat.refaultPages(""),
                events.sum("max", "high"),
                Pressure.parse(files.optional(pod + "/memory.pressure")).someMicros(),
                events.get("oom_kill"),
                MemoryStat.unplacedBytesV2(stat),
                swapOn && swappedBytes != null ? swapRoomBytes(pod, containers, swappedBytes, stat) : null,
                MemoryStat.mappedCacheBytes(stat.orZero("file_mapped"), stat.orZero("shmem")));
        return new PodReading(
                usage, List.copyOf(residency), cpusets, keptBytes, MemoryStat.byKind(stat, true), Map.of());
    }

    /** Under LimitedSwap the kubelet gives each Burstable container an allowance, and every other container none. */
    private long swapRoomBytes(String pod, List<String> containers, long swappedBytes, KeyValues stat) {
        double allowedBytes = Math.min(
                swapMaxBytes(pod),
                containers.stream()
                        .mapToDouble(name -> swapMaxBytes(pod + name))
                        .sum());
        return (long)
                Math.max(0, Math.min(allowedBytes - (double) swappedBytes, (double) MemoryStat.swappableBytesV2(stat)));
    }

    private double swapMaxBytes(String cgroup) {
        String text = files.optional(cgroup + "/memory.swap.max");
        return text != null && text.strip().equals("max")
                ? Double.POSITIVE_INFINITY
                : requireNonNullElse(KeyValues.number(text, 1), 0L).doubleValue();
    }

    private PodReading readV1(String pod, List<String> containers, List<PodNuma> numa, List<Cpuset> cpusets) {
        Long usageBytes = files.number(pod + "/memory.usage_in_bytes");
        KeyValues stat = KeyValues.parse(files.optional(pod + "/memory.stat"));
        Long anonBytes = stat.get("total_rss");
        if (usageBytes == null || anonBytes == null) {
            return new PodReading(numa, cpusets);
        }
        // On v1 these two counters leave out children.
        Long limitEvents = failCount(pod);
        Long oomKills = null;
        for (String container : containers) {
            limitEvents = KeyValues.plus(limitEvents, failCount(pod + container));
            oomKills = KeyValues.plus(
                    oomKills,
                    KeyValues.parse(files.optional(pod + container + "/memory.oom_control"))
                            .get("oom_kill"));
        }
        long socketBytes = requireNonNullElse(files.numberIfPresent(pod + "/memory.kmem.tcp.usage_in_bytes"), 0L);
        PodUsage usage = new PodUsage(
                usageBytes,
                files.number(pod + "/memory.limit_in_bytes"),
                MemoryStat.heldBytesV1(stat) + socketBytes,
                anonBytes,
                stat.get("total_inactive_file"),
                stat.get("total_swap"),
                stat.refaultPages("total_"),
                limitEvents,
                null,
                oomKills,
                socketBytes,
                null,
                MemoryStat.mappedCacheBytes(stat.orZero("total_mapped_file"), stat.orZero("total_shmem")));
        return new PodReading(usage, numa, cpusets, Map.of(), MemoryStat.byKind(stat, false), Map.of());
    }

    /** With swap accounting, memory and swap together are charged first, so a pod at its limit fails there. */
    private @Nullable Long failCount(String cgroup) {
        return KeyValues.plus(
                files.number(cgroup + "/memory.failcnt"), files.numberIfPresent(cgroup + "/memory.memsw.failcnt"));
    }
}
