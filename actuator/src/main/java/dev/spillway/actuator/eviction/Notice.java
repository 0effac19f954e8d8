package dev.spillway.actuator.eviction;

import dev.spillway.model.PodRef;
import org.jspecify.annotations.Nullable;

/** What an Event tells a pod's owner. */
public record Notice(
        Reason reason,
        String decisionId,
        String node,
        @Nullable PodRef pod,
        boolean dryRun,
        String message) {
    /** The Event's reason and action. */
    public enum Reason {
        EVICTED("Evicted", "Evict"),
        GRACE_SHORTENED("GracePeriodShortened", "Evict"),
        BLOCKED("EvictionBlocked", "Evict"),
        GAVE_UP("EvictionAbandoned", "Evict"),
        HELD("MemoryHeld", "Remedy"),
        MOVED("MemoryMoved", "Remedy"),
        RELEASED("MemoryReleased", "Remedy"),
        RESIZED("MemoryLimitRaised", "Resize"),
        RESIZE_BLOCKED("MemoryLimitNotRaised", "Warn"),
        LIMIT_AHEAD("MemoryLimitAhead", "Warn"),
        CANNOT_HELP("MemoryShortage", "Warn"),
        SLOW_LEAK("MemoryLeak", "Warn"),
        KILLED_AT_WALL("KilledAtWall", "Remedy");

        private final String word;
        private final String action;

        Reason(String word, String action) {
            this.word = word;
            this.action = action;
        }

        public String word() {
            return word;
        }

        public String action() {
            return action;
        }
    }

    /** True when something was done to the pod. Budgets bound those, so they need no rate limit. */
    boolean tellsOfAnAction() {
        return !dryRun
                && reason != Reason.BLOCKED
                && reason != Reason.KILLED_AT_WALL
                && !reason.action().equals("Warn");
    }
}
