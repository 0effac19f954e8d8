package dev.spillway.ranker.engine.victim;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.PodSample;
import dev.spillway.ranker.engine.scope.WindowedSample;

/** How far a terminating pod is through its grace period. */
final class Termination {
    private Termination() {}

    /** The kubelet and the runtime take a few seconds to remove a pod whose time is up. */
    private static final double OVERDUE_SECONDS = 10;

    static boolean isOverdue(PodSample pod, WindowedSample current) {
        return graceLeftSeconds(pod, current) < -OVERDUE_SECONDS;
    }

    static double graceLeftSeconds(PodSample pod, WindowedSample current) {
        long sinceMillis = requireNonNullElse(
                pod.terminatingSinceUptimeMillis(), current.sample().uptimeMillis());
        return requireNonNullElse(pod.facts().deletionGraceSeconds(), 0L) - current.millisSince(sinceMillis) / 1e3;
    }
}
