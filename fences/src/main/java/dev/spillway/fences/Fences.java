package dev.spillway.fences;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Plausibility;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Every pod's fence at one moment. The collector writes these, and the ranker judges by them.
 *
 * <p>A pod may grow by the least room that any of its scopes has. So a fence is far away on a calm node, and closes in as the
 * room goes, and the pod that takes the last of the room is the one that meets it. Once a scope has no room, each pod keeps the
 * size that it had, so that a pod that does not grow is never stopped for another's growth.
 *
 * <p>Protections play no part here. A protected pod has a fence too, which nobody writes, so that it can be named when it passes.
 *
 * @param byUid the pods that were measured
 */
public record Fences(List<Room> rooms, Map<String, Fence> byUid) {

    /** A pod with less than this part of the largest share in a shortage is not what caused it. */
    public static final int CAUSE_PART = 4;

    /** {@code earlierBytes} gives the size that a pod had when it last had room. It is asked only where the pod's habits do not say. */
    public static Fences of(Sample sample, Policy policy, ToLongFunction<PodSample> earlierBytes) {
        List<PodSample> pods = requireNonNullElse(sample.pods(), List.<PodSample>of()).stream()
                .filter(pod -> Plausibility.isMeasured(pod, sample.machine().totalBytes()))
                .toList();
        List<Room> rooms = Rooms.of(sample, pods, policy);
        Map<String, Fence> byUid = new HashMap<>();
        IdentityHashMap<Room, List<Fence>> over = new IdentityHashMap<>(0);
        for (PodSample pod : pods) {
            Fence fence = tightest(pod, rooms, earlierBytes);
            if (fence != null) {
                byUid.put(pod.facts().uid(), fence);
                if (fence.overBytes() > 0) {
                    over.computeIfAbsent(fence.room(), room -> new ArrayList<>())
                            .add(fence);
                }
            }
        }
        over.forEach((room, fences) -> passing(fences)
                .forEach(fence -> byUid.put(
                        fence.pod().facts().uid(),
                        new Fence(fence.pod(), room, fence.roomBytes(), fence.keptBytes(), true))));
        return new Fences(rooms, Collections.unmodifiableMap(byUid));
    }

    /** For a sample whose pods carry their habits. */
    public static Fences of(Sample sample, Policy policy) {
        return of(sample, policy, PodSample::footprintBytes);
    }

    public Optional<Fence> of(String uid) {
        return Optional.ofNullable(byUid.get(uid));
    }

    private static @Nullable Fence tightest(PodSample pod, List<Room> rooms, ToLongFunction<PodSample> earlierBytes) {
        Room tightest = null;
        long leastBytes = Long.MAX_VALUE;
        for (Room room : rooms) {
            long bytes = room.confines(pod) ? room.bytesFor(pod) : Long.MAX_VALUE;
            if (bytes < leastBytes) {
                tightest = room;
                leastBytes = bytes;
            }
        }
        if (tightest == null) {
            return null;
        }
        long keptBytes = pod.habits() == null || leastBytes > tightest.slackBytes()
                ? 0
                : pod.habits().keptBytes();
        if (keptBytes == 0 && leastBytes <= 0) {
            keptBytes = Math.max(1, earlierBytes.applyAsLong(pod));
        }
        return new Fence(pod, tightest, leastBytes, keptBytes, false);
    }

    /**
     * Those of one scope's fences that have been passed. The slack is shared, so many small pods that use it up together have passed
     * as one large pod would.
     */
    static List<Fence> passing(List<Fence> fences) {
        List<Fence> over = fences.stream()
                .filter(fence -> fence.roomBytes() <= 0 && fence.overBytes() > 0)
                .toList();
        long largestBytes = over.stream().mapToLong(Fence::overBytes).max().orElse(0);
        long allBytes = over.stream().mapToLong(Fence::overBytes).sum();
        return over.stream()
                .filter(fence -> allBytes > fence.room().slackBytes() && CAUSE_PART * fence.overBytes() >= largestBytes)
                .toList();
    }
}
