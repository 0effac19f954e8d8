package dev.spillway.fences;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.policy.Policy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides what a node writes for each pod, and remembers which pods it holds.
 *
 * <ul>
 *   <li>A free pod's fence is raised by the size of its page cache. A pod that would reach its own limit first gets no fence.
 *   <li>A held pod's fence stays where it is. A pod can creep past a fence, so a wall goes up at the end of the reserve, which the held pods of a scope share.
 *   <li>A pod that grows in tmpfs gets no wall, since its files would survive the kill.
 *   <li>After {@code remedies.hold.maxDuration} the fence is lifted to the wall.
 *   <li>A pause takes down the walls and the fences of free pods. Holds last to their end, so that no leak is let loose.
 * </ul>
 */
public record FenceKeeper(Map<String, Held> heldByUid) {
    public static final FenceKeeper EMPTY = new FenceKeeper(Map.of());

    /** A free pod's fence is written again when it is off by this part of its distance from the pod. */
    private static final int TOLERANCE_PART = 8;

    /**
     * What is to be written now.
     *
     * @param limits by UID; a pod that is not listed gets back what it had
     * @param ended the holds that ended with this step
     */
    public record Step(FenceKeeper keeper, Map<String, PodLimits> limits, List<Hold> ended) {}

    public List<Hold> holds() {
        return heldByUid.values().stream()
                .map(Held::hold)
                .sorted(Comparator.comparing(hold -> hold.pod().uid()))
                .toList();
    }

    public Step next(Fences fences, Policy policy, Permit permit, long uptimeMillis) {
        Map<String, Held> held = new HashMap<>();
        List<Hold> ended = new ArrayList<>();
        new TreeMap<>(heldByUid)
                .forEach((uid, own) -> fences.of(uid)
                        .map(fence -> end(own, fence, policy, permit, uptimeMillis))
                        .orElse(Optional.of(HoldEnd.GONE))
                        .ifPresentOrElse(
                                why -> ended.add(own.hold().endedAt(uptimeMillis, why)), () -> held.put(uid, own)));

        Set<Fence> passing = passing(fences);
        Map<String, PodLimits> limits = new HashMap<>();
        IdentityHashMap<Room, List<Fence>> heldByScope = new IdentityHashMap<>(0);
        fences.byUid().forEach((uid, fence) -> {
            boolean mayFence = !permit.paused()
                    && permit.objectionTo(fence.pod().facts(), policy).isEmpty();
            // The kernel slows a pod that is over its fence, however much more another has taken.
            if (mayFence
                    && !heldByUid.containsKey(uid)
                    && (passing.contains(fence) || fence.pod().footprintBytes() > fence.bytes())) {
                held.put(uid, Held.of(fence, uptimeMillis, Math.max(1, passing.size())));
            }
            if (held.containsKey(uid)) {
                heldByScope
                        .computeIfAbsent(fence.room(), room -> new ArrayList<>())
                        .add(fence);
            } else if (mayFence && !fitsUnder(fence)) {
                limits.put(uid, ofFree(fence));
            }
        });
        heldByScope.forEach((room, own) -> {
            long overBytes = own.stream().mapToLong(Fence::overBytes).sum();
            // The last of the slack is kept back, since the kernel starts killing before headroom is quite gone.
            long unclaimedBytes =
                    Math.max(0, room.headroomBytes() - Math.max(0, room.claims().swingBytes()) - room.slackBytes());
            // Where refaults or the kubelet's threshold have ended the room early, more than the reserve is left.
            long leftBytes = Math.max(
                    Math.max(0, Math.min(room.reserveBytes() - overBytes, unclaimedBytes)),
                    unclaimedBytes - room.claims().hotCacheBytes());
            for (Fence fence : own) {
                String uid = fence.pod().facts().uid();
                Held lifted = requireNonNull(held.get(uid))
                        .withRoomToStop(fence, Math.max(unclaimedBytes, room.headroomBytes() / 2), uptimeMillis);
                Held walled =
                        permit.paused() || growsInTmpfs(fence.pod()) || !needsWall(lifted, fence, policy, uptimeMillis)
                                ? lifted.withWall(null)
                                : lifted.withWall(
                                        fence,
                                        (long) ((double) leftBytes
                                                * (double) fence.overBytes()
                                                / (double) Math.max(1, overBytes)),
                                        own.size(),
                                        lifted.hasLasted(
                                                policy.remedies().hold().patience(), uptimeMillis));
                held.put(uid, walled);
                limits.put(uid, ofHeld(walled, fence, policy, uptimeMillis));
            }
        });
        return new Step(new FenceKeeper(Map.copyOf(held)), Map.copyOf(limits), List.copyOf(ended));
    }

    /** Pods that are already held have used their slack, and what they took must not hide the next that grow. */
    private Set<Fence> passing(Fences fences) {
        Set<Fence> passing = Collections.newSetFromMap(new IdentityHashMap<>());
        fences.byUid().values().stream()
                .filter(fence -> fence.overBytes() > 0
                        && !heldByUid.containsKey(fence.pod().facts().uid()))
                .collect(Collectors.groupingBy(Fence::room))
                .values()
                .forEach(free -> passing.addAll(Fences.passing(free)));
        return passing;
    }

    private static Optional<HoldEnd> end(Held held, Fence fence, Policy policy, Permit permit, long uptimeMillis) {
        return permit.objectionTo(fence.pod().facts(), policy)
                .or(() -> held.end(fence))
                .or(() -> Optional.of(HoldEnd.PAUSED)
                        .filter(why -> permit.paused()
                                && held.hasLasted(policy.remedies().hold().maxDuration(), uptimeMillis)));
    }

    private static boolean fitsUnder(Fence fence) {
        Long limitBytes = requireNonNull(fence.pod().usage()).limitBytes();
        return limitBytes != null && limitBytes <= residentBytes(fence.bytes(), fence.pod());
    }

    private static boolean needsWall(Held held, Fence fence, Policy policy, long uptimeMillis) {
        boolean mayFall = fence.isNearUsualPeak()
                && !held.hasLasted(policy.remedies().hold().patience(), uptimeMillis);
        return !(fence.isSlightlyOver() || mayFall)
                || held.hold().wallBytes() != null
                || held.hasLasted(policy.remedies().hold().maxDuration(), uptimeMillis);
    }

    private static boolean growsInTmpfs(PodSample pod) {
        return pod.grew() != null && pod.grew().kind() == MemoryKind.SHARED;
    }

    /** Cache and the kernel's reclaimable objects are charged to the pod too, and must not press on the fence while there is room. */
    private static PodLimits ofFree(Fence fence) {
        PodUsage usage = requireNonNull(fence.pod().usage());
        return new PodLimits(
                residentBytes(fence.bytes(), fence.pod()) + Math.max(0, usage.usageBytes() - usage.heldBytes()),
                Math.max(0, fence.bytes() - fence.pod().footprintBytes()) / TOLERANCE_PART,
                null);
    }

    private static PodLimits ofHeld(Held held, Fence fence, Policy policy, long uptimeMillis) {
        Long wallBytes = held.hold().wallBytes();
        boolean givenUp = wallBytes != null
                && (held.hasLasted(policy.remedies().hold().maxDuration(), uptimeMillis)
                        || isOutOfGrace(fence.pod(), uptimeMillis));
        long toleranceBytes = fence.room().slackBytes() / TOLERANCE_PART;
        return new PodLimits(
                givenUp ? requireNonNull(wallBytes) + 2 * toleranceBytes : held.highBytes(fence.pod()),
                toleranceBytes,
                wallBytes);
    }

    /** From Linux 5.18 to 6.7, a process that was killed behind a fence can stick in reclaim. */
    private static boolean isOutOfGrace(PodSample pod, long uptimeMillis) {
        Long sinceMillis = pod.terminatingSinceUptimeMillis();
        return sinceMillis != null
                && uptimeMillis - sinceMillis
                        > 1000 * requireNonNullElse(pod.facts().deletionGraceSeconds(), 0L);
    }

    /** memory.high leaves out what is swapped. It is never under the pod's request. */
    static long residentBytes(long footprintBytes, PodSample pod) {
        return Math.max(
                Fence.owedBytes(pod),
                footprintBytes - requireNonNullElse(requireNonNull(pod.usage()).swapBytes(), 0L));
    }
}
