package dev.spillway.cli.audit;

import dev.spillway.model.Decision;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** For how long one incident's pods were really held. A hold that a dry run only assumes does not count. */
final class HoldTimes {
    private final Map<PodRef, Long> sinceUptimeMillis = new HashMap<>();
    private final Set<PodRef> pods = new LinkedHashSet<>();
    private long endedMillis;
    private long latestUptimeMillis;

    void add(Decision decision) {
        latestUptimeMillis = Math.max(latestUptimeMillis, decision.origin().uptimeMillis());
        for (Remedy hold : decision.orders()) {
            if (hold.kind() == RemedyKind.HOLD && hold.released()) {
                Long sinceMillis = sinceUptimeMillis.remove(hold.pod());
                endedMillis += sinceMillis == null ? 0 : Math.max(0, hold.decidedUptimeMillis() - sinceMillis);
            } else if (hold.reported()) {
                begin(hold);
            }
        }
    }

    /** For a hold that an actuator of release 2 ordered. A fence that its pod never reached did nothing. */
    void addOrdered(Decision decision) {
        decision.orders().forEach(this::begin);
    }

    private void begin(Remedy hold) {
        Long reachedMillis = hold.reachedUptimeMillis();
        if (reachedMillis != null) {
            sinceUptimeMillis.putIfAbsent(hold.pod(), reachedMillis);
            pods.add(hold.pod());
        }
    }

    boolean any() {
        return !pods.isEmpty();
    }

    boolean isOpen(PodRef pod) {
        return sinceUptimeMillis.containsKey(pod);
    }

    Set<PodRef> pods() {
        return pods;
    }

    long seconds() {
        long openMillis = sinceUptimeMillis.values().stream()
                .mapToLong(since -> Math.max(0, latestUptimeMillis - since))
                .sum();
        return Math.round((endedMillis + openMillis) / 1e3);
    }
}
