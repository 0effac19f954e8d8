package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.requireBetween;

import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import java.time.Duration;

/** The longest grace period that a victim gets, by QoS level and urgency. */
public record GraceCaps(
        Duration reclaimed,
        Duration shared,
        Duration dedicated,
        Duration urgent,
        boolean shortenGuaranteed,
        boolean shortenStatefulSets) {
    public GraceCaps {
        requireBetween(reclaimed, "reclaimed", "1s", "24h");
        requireBetween(shared, "shared", "1s", "24h");
        requireBetween(dedicated, "dedicated", "1s", "24h");
        requireBetween(urgent, "urgent", "1s", "24h");
    }

    /** Never 0, which would remove the pod's object while its processes still run. */
    public long secondsFor(PodFacts pod, boolean isUrgent) {
        long seconds = pod.graceSeconds();
        if (mayShorten(pod)) {
            Duration cap = switch (pod.qosLevel()) {
                case RECLAIMED -> reclaimed;
                case SHARED -> shared;
                case DEDICATED, SYSTEM, INVALID -> dedicated;
            };
            seconds = Math.min(seconds, isUrgent ? Math.min(urgent.toSeconds(), cap.toSeconds()) : cap.toSeconds());
        }
        return Math.max(1, seconds);
    }

    public boolean mayShorten(PodFacts pod) {
        return (shortenGuaranteed || pod.qosClass() != QosClass.GUARANTEED)
                && (shortenStatefulSets || !"StatefulSet".equals(pod.ownerKind()));
    }
}
