package dev.spillway.collector.kernel;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.PodsLimit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the pods' cgroups are, under any driver's names and any {@code --cgroup-root} of the kubelet.
 *
 * @param kubepods the paths of the kubepods cgroups under the mount, the one with most pods first; as a rule there is one
 */
public record CgroupLayout(boolean v2, List<String> kubepods) {
    static final String MOUNT = "sys/fs/cgroup";

    private static final int MAX_DEPTH = 8;
    private static final int MAX_SEARCHED = 4096;
    private static final Pattern KUBEPODS = Pattern.compile("(?:.*-)?kubepods(?:\\.slice)?");
    private static final Pattern QOS_CLASS = Pattern.compile("(?:.*-)?(?:burstable|besteffort)(?:\\.slice)?");
    private static final Pattern POD = Pattern.compile("(?:.*-)?pod([0-9a-zA-Z][0-9a-zA-Z_-]*)(?:\\.slice)?");

    /**
     * Searches level by level, and stops at the first that has pods: those of a cluster inside a container lie deeper.
     *
     * @param named where to start, as the kubelet's flag has it or as a path under the mount; null for the mount itself
     */
    public static CgroupLayout find(KernelFiles files, @Nullable String named) {
        boolean v2 = files.optional(MOUNT + "/cgroup.controllers") != null || !files.exists(MOUNT + "/memory");
        CgroupLayout bare = new CgroupLayout(v2, List.of());
        List<String> found = new ArrayList<>();
        List<String> level = List.of(named == null ? "" : bare.resolve(files, named));
        int searched = 0;
        for (int depth = 0;
                depth <= MAX_DEPTH
                        && found.stream()
                                .allMatch(path -> bare.podsUnder(files, path).isEmpty());
                depth++) {
            List<String> next = new ArrayList<>();
            for (String path : level) {
                if (KUBEPODS.matcher(path.substring(path.lastIndexOf('/') + 1)).matches()) {
                    found.add(path);
                } else if (++searched <= MAX_SEARCHED) {
                    files.folders(bare.memoryRoot() + path).forEach(name -> next.add(path + "/" + name));
                }
            }
            level = next;
        }
        found.sort(Comparator.comparing(
                        (String path) -> -bare.podsUnder(files, path).size())
                .thenComparing(path -> path));
        return new CgroupLayout(v2, List.copyOf(found));
    }

    /** The systemd driver writes /a/b as /a.slice/a-b.slice. */
    private String resolve(KernelFiles files, String named) {
        List<String> parts = Arrays.stream(named.strip()
                        .replaceFirst("^/?" + MOUNT + "(/memory)?(?=/|$)", "")
                        .split("/", -1))
                .filter(part -> !part.isEmpty())
                .toList();
        String plain = parts.stream().map(part -> "/" + part).collect(Collectors.joining());
        String sliced = IntStream.rangeClosed(1, parts.size())
                .mapToObj(count -> parts.stream()
                        .limit(count)
                        .map(part -> part.replace('-', '_'))
                        .collect(Collectors.joining("-", "/", ".slice")))
                .collect(Collectors.joining());
        return Stream.of(plain, sliced)
                .filter(path -> !parts.contains("..") && files.exists(memoryRoot() + path))
                .findFirst()
                .orElseThrow(
                        () -> files.problem(memoryRoot(), "has no cgroup " + named + ", which --cgroup-root names"));
    }

    String memoryRoot() {
        return v2 ? MOUNT : MOUNT + "/memory";
    }

    /** The path of each pod's cgroup, by the UID in its name. */
    Map<String, String> pods(KernelFiles files) {
        Map<String, String> pathsByUid = new TreeMap<>();
        kubepods.forEach(path -> podsUnder(files, path).forEach(pathsByUid::putIfAbsent));
        return pathsByUid;
    }

    private Map<String, String> podsUnder(KernelFiles files, String path) {
        Map<String, String> pathsByUid = new HashMap<>();
        for (String name : files.list(memoryRoot() + path, entry -> true)) {
            Matcher pod = POD.matcher(name);
            if (QOS_CLASS.matcher(name).matches()
                    && !QOS_CLASS
                            .matcher(path.substring(path.lastIndexOf('/') + 1))
                            .matches()) {
                pathsByUid.putAll(podsUnder(files, path + "/" + name));
            } else if (pod.matches()) {
                pathsByUid.put(pod.group(1).replace('_', '-'), path + "/" + name);
            }
        }
        return pathsByUid;
    }

    /** The limit on kubepods, which the kubelet sets to the node's capacity less its reservations. Null without one. */
    public @Nullable PodsLimit podsLimit(KernelFiles files, long protectedCacheBytes) {
        if (kubepods.isEmpty()) {
            return null;
        }
        String folder = memoryRoot() + kubepods.get(0) + "/";
        Long limitBytes = files.numberIfPresent(folder + (v2 ? "memory.max" : "memory.limit_in_bytes"));
        if (limitBytes == null) {
            return null;
        }
        Long usageBytes = files.number(folder + (v2 ? "memory.current" : "memory.usage_in_bytes"));
        KeyValues stat = KeyValues.parse(files.optional(folder + "memory.stat"));
        String prefix = v2 ? "" : "total_";
        Long cacheBytes = stat.sum(prefix + "active_file", prefix + "inactive_file");
        if (usageBytes == null || cacheBytes == null) {
            return null;
        }
        // cgroup v1 has one figure for kernel memory. Most of it is dentries and inodes as a rule.
        long slabBytes = v2
                ? stat.orZero("slab_reclaimable")
                : requireNonNullElse(files.numberIfPresent(folder + "memory.kmem.usage_in_bytes"), 0L);
        return new PodsLimit(
                limitBytes,
                usageBytes,
                Math.max(0, cacheBytes - protectedCacheBytes),
                slabBytes,
                stat.refaultPages(prefix),
                stat.get(prefix + "inactive_file"));
    }
}
