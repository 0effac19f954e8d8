package dev.spillway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One shortage in one scope, from its first decision until RELIEVED. It is all that a ranker needs of earlier decisions.
 *
 * @param id The id of its first decision.
 * @param openedUptimeMillis The node's uptime at that decision.
 * @param evictions EVICT decisions so far.
 * @param notices NO_USEFUL_VICTIM decisions so far.
 * @param lastEvictionUptimeMillis The uptime at the latest EVICT.
 * @param lastResort True when the latest EVICT was a last resort.
 * @param victimUids The pods that the latest EVICT expected to go.
 * @param shortenedUids The pods whose grace period it has asked to cut.
 * @param causeUids The pods found to be its cause. They stay so when a full node stops their growth.
 * @param hostCause The cgroup outside the pods that is its cause; empty when that has no name, null when the cause is not outside.
 */
public record Episode(
        String id,
        long openedUptimeMillis,
        int evictions,
        int notices,
        @Nullable Long lastEvictionUptimeMillis,
        boolean lastResort,
        List<String> victimUids,
        List<String> shortenedUids,
        List<String> causeUids,
        @Nullable String hostCause) {

    public Episode withCauses(List<String> uids) {
        return new Episode(
                id,
                openedUptimeMillis,
                evictions,
                notices,
                lastEvictionUptimeMillis,
                lastResort,
                victimUids,
                shortenedUids,
                uids,
                hostCause);
    }
}
