package dev.spillway.collector.sampling;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.Cgroups;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.model.LimitReport;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import dev.spillway.model.PodUsage;
import dev.spillway.policy.OwnLimit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks out of a pod's readings what each of its containers holds against its own limit, and keeps a {@link LimitWatch} for each pod. */
final class LimitReader {
    private final Map<String, LimitWatch> watches = new HashMap<>();

    void retain(Set<String> uids) {
        watches.keySet().retainAll(uids);
    }

    boolean isUrgent() {
        return watches.values().stream().anyMatch(LimitWatch::isUrgent);
    }

    /** {@code sources} follow the same pod. */
    List<LimitReport> read(
            WatchedPod pod, Cgroups.PodReading reading, @Nullable GrowthSources sources, long uptimeMillis) {
        PodUsage usage = reading.usage();
        String uid = pod.facts().uid();
        if (usage == null || sources == null || pod.containers().stream().allMatch(each -> each.limitBytes() == null)) {
            watches.remove(uid);
            return List.of();
        }
        MemorySource grew = sources.leader(true);
        List<LimitWatch.Usage> containers = new ArrayList<>();
        pod.containerNamesById().forEach((id, name) -> {
            Map<MemoryKind, Long> kinds = pod.containers().size() == 1 && !OwnLimit.isAskedFor(pod.facts())
                    ? reading.heldBytesByKind()
                    : reading.heldBytesByContainerId().get(id);
            long limitBytes = limitBytes(pod, name);
            if (kinds != null && limitBytes > 0) {
                // At its limit, the kernel swaps out what it may before it kills.
                long heldBytes =
                        kinds.values().stream().mapToLong(Long::longValue).sum()
                                - requireNonNullElse(usage.swapRoomBytes(), 0L);
                containers.add(new LimitWatch.Usage(
                        name,
                        id,
                        limitBytes,
                        Math.max(0, heldBytes),
                        grew != null && name.equals(grew.container()) ? grew.kind() : null));
            }
        });
        containers.sort(Comparator.comparing(LimitWatch.Usage::container));
        return watches.computeIfAbsent(uid, LimitWatch::new)
                .next(
                        uptimeMillis,
                        containers,
                        requireNonNullElse(usage.oomKills(), 0L),
                        OwnLimit.isAskedFor(pod.facts()));
    }

    /** Zero without one. */
    private static long limitBytes(WatchedPod pod, String name) {
        return pod.containers().stream()
                .filter(container -> container.name().equals(name))
                .mapToLong(container -> requireNonNullElse(container.limitBytes(), 0L))
                .sum();
    }
}
