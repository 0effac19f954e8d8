package dev.spillway.fences;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.PodSample;
import dev.spillway.model.ScopeId;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One pod at its fence, as its node keeps it.
 *
 * @param allowanceBytes cache that it may keep on top of its fence, so that its code is not the first to go
 * @param lifts how often its fence was lifted for it to shut down
 * @param oomKills its count of kills when the hold began
 */
record Held(Hold hold, long allowanceBytes, int lifts, long oomKills) {
    /** A stalled thread sleeps for up to two seconds before it sees a signal. Any sooner, and the leak would take the room. */
    static final long FIRST_LIFT_MILLIS = 2_000;

    private static final int LIFT_PART = 4;

    static Held of(Fence fence, long uptimeMillis, long sharers) {
        PodSample pod = fence.pod();
        ScopeId scope = fence.room().idFor(pod);
        return new Held(
                new Hold(
                        pod.facts().ref(),
                        scope.numaNode(),
                        scope.podsLimit(),
                        fence.heldAtBytes(),
                        null,
                        uptimeMillis,
                        null,
                        null),
                Math.min(pod.cacheBytes(), fence.room().slackBytes() / sharers),
                0,
                oomKills(pod));
    }

    private static long oomKills(PodSample pod) {
        return requireNonNullElse(requireNonNull(pod.usage()).oomKills(), 0L);
    }

    /** A pod that is stopping is not released for being under a fence that was lifted for it. A kill that leaves the leak alive ends nothing. */
    Optional<HoldEnd> end(Fence fence) {
        return fence.endOfHoldAt(lifts == 0 ? hold.fenceBytes() : 0)
                .map(why -> oomKills(fence.pod()) > oomKills ? HoldEnd.KILLED : why);
    }

    /** A stopping pod gets a quarter of the reserve, and as much again halfway through its grace period, since a preStop hook may delay its signal. */
    Held withRoomToStop(Fence fence, long leftBytes, long uptimeMillis) {
        PodSample pod = fence.pod();
        Long sinceMillis = pod.terminatingSinceUptimeMillis();
        long halfGraceMillis = 500 * requireNonNullElse(pod.facts().deletionGraceSeconds(), 0L);
        if (sinceMillis == null
                || lifts > 1
                || uptimeMillis - sinceMillis
                        < (lifts == 0 ? FIRST_LIFT_MILLIS : Math.max(halfGraceMillis, 2 * FIRST_LIFT_MILLIS))) {
            return this;
        }
        long liftBytes = Math.min(fence.room().reserveBytes() / LIFT_PART, leftBytes);
        return new Held(
                hold.at(Math.max(hold.fenceBytes(), pod.footprintBytes() + liftBytes), hold.wallBytes()),
                allowanceBytes,
                lifts + 1,
                oomKills);
    }

    /** A wall never closes in to less than the pod's part of the slack, or another's growth could kill a pod that stands still.
     * An overdue pod's wall does not move out again, since what its neighbours needed once they will need again. */
    Held withWall(Fence fence, long shareBytes, int sharers, boolean overdue) {
        long slackBytes = fence.room().slackBytes() / sharers;
        long residentBytes = requireNonNull(fence.pod().usage()).heldBytes();
        long nearestBytes = Math.min(residentBytes + slackBytes, requireNonNullElse(hold.wallBytes(), Long.MAX_VALUE));
        long aboveFenceBytes = highBytes(fence.pod()) + slackBytes / 2;
        long farthestBytes =
                overdue && lifts == 0 ? requireNonNullElse(hold.wallBytes(), Long.MAX_VALUE) : Long.MAX_VALUE;
        return withWall(
                Math.max(Math.min(residentBytes + shareBytes, farthestBytes), Math.max(nearestBytes, aboveFenceBytes)));
    }

    Held withWall(@Nullable Long bytes) {
        return new Held(hold.at(hold.fenceBytes(), bytes), allowanceBytes, lifts, oomKills);
    }

    long highBytes(PodSample pod) {
        return FenceKeeper.residentBytes(hold.fenceBytes(), pod) + allowanceBytes;
    }

    boolean hasLasted(Duration duration, long uptimeMillis) {
        return uptimeMillis - hold.sinceUptimeMillis() >= duration.toMillis();
    }
}
