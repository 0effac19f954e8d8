package dev.spillway.collector.kernel;

import dev.spillway.model.PodNuma;
import dev.spillway.model.PodUsage;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The pods' cgroups at one moment, under any driver's names, on cgroup v1 or v2. */
public final class Cgroups {
    private static final String ROOT = "sys/fs/cgroup";
    private static final int MAX_DEPTH = 6;
    private static final Pattern POD = Pattern.compile("(?:.*-)?pod([0-9a-zA-Z][0-9a-zA-Z_-]*)(?:\\.slice)?");
    private static final Pattern ON_THE_WAY =
            Pattern.compile("(?:kubelet|kubepods)[\\w-]*(?:\\.slice)?|burstable|besteffort");

    /** What one pod's cgroup says. */
    public record PodReading(@Nullable PodUsage usage, List<PodNuma> numa, List<Cpuset> cpusets) {}

    /** One workload container's effective cpuset. */
    public record Cpuset(@Nullable BitSet mems, @Nullable BitSet cpus) {}

    private final KernelFiles files;
    private final int pageSizeBytes;
    private final boolean v2;
    private final String memoryRoot;
    private final SortedMap<String, String> pathsByUid = new TreeMap<>();

    public Cgroups(KernelFiles files, int pageSizeBytes) {
        this.files = files;
        this.pageSizeBytes = pageSizeBytes;
        v2 = files.optional(ROOT + "/cgroup.controllers") != null || !files.exists(ROOT + "/memory");
        memoryRoot = v2 ? ROOT : ROOT + "/memory";
        discover("", 0);
    }

    private void discover(String path, int depth) {
        for (String name :
                files.list(memoryRoot + path, entry -> !entry.startsWith("memory.") && !entry.startsWith("cpu"))) {
            Matcher pod = POD.matcher(name);
            if (path.contains("kubepods") && pod.matches()) {
                pathsByUid.put(pod.group(1).replace('_', '-'), path + "/" + name);
            } else if (depth < MAX_DEPTH && ON_THE_WAY.matcher(name).matches()) {
                discover(path + "/" + name, depth + 1);
            }
        }
    }

    /** The UIDs in the cgroups' names. A static pod's is its config hash. */
    public Set<String> uids() {
        return Collections.unmodifiableSet(pathsByUid.keySet());
    }

    /** {@code containerIds} are the workload containers. The sandbox is not among them, so its cpuset is left out. */
    public PodReading read(String uid, List<String> containerIds) {
        String path = pathsByUid.get(uid);
        if (path == null) {
            return new PodReading(null, List.of(), List.of());
        }
        String pod = memoryRoot + path + "/";
        List<String> containers = files.list(
                pod, name -> !name.contains("conmon") && containerIds.stream().anyMatch(name::contains));
        String cpusets = (v2 ? ROOT : ROOT + "/cpuset") + path + "/";
        List<Cpuset> sets = containers.stream()
                .map(name -> new Cpuset(
                        IdList.parse(files.optional(
                                cpusets + name + (v2 ? "/cpuset.mems.effective" : "/cpuset.effective_mems"))),
                        IdList.parse(files.optional(
                                cpusets + name + (v2 ? "/cpuset.cpus.effective" : "/cpuset.effective_cpus")))))
                .toList();
        String numaStat = files.optional(pod + "memory.numa_stat");
        return v2
                ? new PodReading(usageV2(pod), NumaStat.v2(numaStat), sets)
                : new PodReading(usageV1(pod, containers), NumaStat.v1(numaStat, pageSizeBytes), sets);
    }

    private @Nullable PodUsage usageV2(String pod) {
        Long usageBytes = number(pod + "memory.current");
        KeyValues stat = KeyValues.parse(files.optional(pod + "memory.stat"));
        Long anonBytes = stat.get("anon");
        if (usageBytes == null || anonBytes == null) {
            return null;
        }
        KeyValues events = KeyValues.parse(files.optional(pod + "memory.events"));
        return new PodUsage(
                usageBytes,
                number(pod + "memory.max"),
                NumaStat.heldBytesV2(stat),
                anonBytes,
                stat.get("inactive_file"),
                number(pod + "memory.swap.current"),
                stat.refaultPages(""),
                events.sum("max", "high"),
                Pressure.parse(files.optional(pod + "memory.pressure")).someMicros(),
                events.get("oom_kill"));
    }

    private @Nullable PodUsage usageV1(String pod, List<String> containers) {
        Long usageBytes = number(pod + "memory.usage_in_bytes");
        KeyValues stat = KeyValues.parse(files.optional(pod + "memory.stat"));
        Long anonBytes = stat.get("total_rss");
        if (usageBytes == null || anonBytes == null) {
            return null;
        }
        // On v1 these two counters leave out children.
        Long limitEvents = number(pod + "memory.failcnt");
        Long oomKills = null;
        for (String container : containers) {
            limitEvents = KeyValues.plus(limitEvents, number(pod + container + "/memory.failcnt"));
            oomKills = KeyValues.plus(
                    oomKills,
                    KeyValues.parse(files.optional(pod + container + "/memory.oom_control"))
                            .get("oom_kill"));
        }
        return new PodUsage(
                usageBytes,
                number(pod + "memory.limit_in_bytes"),
                anonBytes + stat.orZero("total_shmem"),
                anonBytes,
                stat.get("total_inactive_file"),
                stat.get("total_swap"),
                stat.refaultPages("total_"),
                limitEvents,
                null,
                oomKills);
    }

    private @Nullable Long number(String path) {
        return KeyValues.number(files.optional(path), 1);
    }
}
