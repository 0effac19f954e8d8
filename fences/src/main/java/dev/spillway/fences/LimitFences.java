package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.OwnLimit;
import dev.spillway.policy.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The fences under containers' own limits. Such a fence slows its container, so that a resize or an eviction can come before the kernel's kill.
 * A container has one only while either could follow. It is lifted when neither has come within {@code ownLimit.maxHold}.
 */
public final class LimitFences {
    /**
     * Past a fence of H bytes, the kernel lets one thread have 256 KiB every 64 s times the square of the share by which it is over. So it
     * takes 30 s to be over by the cube root of this divided by H.
     */
    private static final double THIRTY_SECONDS_BYTES = 3 * 30 * 256 * 1024 / 64.0;

    private static final double NARROWEST_GAP_SHARE = 0.03;
    private static final double WIDEST_GAP_SHARE = 0.12;
    private static final int NEAR_PART = 20;
    private static final int AT_FENCE_PART = 100;

    private LimitFences() {}

    /** Names a container among those of a node. */
    public static String key(String uid, String container) {
        return uid + "/" + container;
    }

    public static long fenceBytes(long limitBytes) {
        double share = StrictMath.cbrt(THIRTY_SECONDS_BYTES / (double) limitBytes);
        long gapBytes = (long) ((double) limitBytes * Math.max(NARROWEST_GAP_SHARE, Math.min(WIDEST_GAP_SHARE, share)));
        return (limitBytes - gapBytes) / MIB * MIB;
    }

    /** True a little before the fence, so that a container that grows slowly is resized without ever being slowed. */
    public static boolean isNear(long heldBytes, long limitBytes) {
        return heldBytes >= fenceBytes(limitBytes) - limitBytes / NEAR_PART;
    }

    /** The fence also counts the last of its cache, so a container is slowed just before it holds that much. */
    public static boolean isAtFence(long heldBytes, long limitBytes) {
        return heldBytes >= fenceBytes(limitBytes) - limitBytes / AT_FENCE_PART;
    }

    /** Each container's memory.high, by {@link #key}. */
    public static Map<String, Long> of(Sample sample, Policy policy, Permit permit) {
        Map<String, Long> fences = new HashMap<>();
        for (PodSample pod : requireNonNullElse(sample.pods(), List.<PodSample>of())) {
            PodFacts facts = pod.facts();
            if (!OwnLimit.isAskedFor(facts)
                    || permit.paused()
                    || permit.objectionTo(facts, policy).isPresent()
                    || needsRoomToStop(pod, sample.uptimeMillis())) {
                continue;
            }
            for (ContainerUsage container : pod.containers()) {
                Long limitBytes = container.limitBytes();
                if (limitBytes != null && limitBytes > 0 && canBeHelped(facts, container.name(), limitBytes, policy)) {
                    fences.put(key(facts.uid(), container.name()), fenceBytes(limitBytes));
                }
            }
        }
        sample.limits().stream()
                .filter(report -> requireNonNullElse(report.fencedMillis(), 0L)
                        >= policy.ownLimit().maxHold().toMillis())
                .forEach(report -> fences.remove(key(report.uid(), report.container())));
        return fences;
    }

    private static boolean canBeHelped(PodFacts pod, String container, long limitBytes, Policy policy) {
        OwnLimit rule = policy.ownLimit();
        return rule.objectionToResize(pod, container, limitBytes, policy.protections())
                        .isEmpty()
                || rule.objectionToEviction(pod, policy.protections()).isEmpty();
    }

    private static boolean needsRoomToStop(PodSample pod, long uptimeMillis) {
        Long sinceMillis = pod.terminatingSinceUptimeMillis();
        return sinceMillis != null && uptimeMillis - sinceMillis >= Held.FIRST_LIFT_MILLIS;
    }
}
