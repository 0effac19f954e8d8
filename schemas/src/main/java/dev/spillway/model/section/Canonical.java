package dev.spillway.model.section;

import dev.spillway.model.PodFacts;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets equal values be one object. Replicas share nearly all their facts, and a ranker keeps those of half a million pods.
 * Each hash has one slot, which the latest value takes. The values are immutable, so threads need no lock.
 */
final class Canonical {
    private static final @Nullable Object[] SLOTS = new Object[1 << 16];

    private Canonical() {}

    @SuppressWarnings("unchecked") // It equals a T.
    static <T> T of(T value) {
        int hash = value.hashCode();
        int slot = (hash ^ (hash >>> 16)) & (SLOTS.length - 1);
        Object known = SLOTS[slot];
        if (value.equals(known)) {
            return (T) known;
        }
        SLOTS[slot] = value;
        return value;
    }

    static PodFacts facts(PodFacts pod) {
        return new PodFacts(
                pod.uid(),
                of(pod.namespace()),
                pod.name(),
                pod.ownerKind() == null ? null : of(pod.ownerKind()),
                pod.ownerName() == null ? null : of(pod.ownerName()),
                pod.priority() == null ? null : of(pod.priority()),
                pod.qosClass(),
                pod.qosLevel(),
                of(pod.requests()),
                pod.graceSeconds(),
                pod.deletionGraceSeconds(),
                pod.localStorage(),
                map(pod.labels()),
                map(pod.annotations()),
                pod.devices());
    }

    /** Maps that differ, as those of a StatefulSet's pods do, still share their strings. */
    private static Map<String, String> map(Map<String, String> entries) {
        Map<String, String> shared = new HashMap<>();
        entries.forEach((key, value) -> shared.put(of(key), of(value)));
        return of(Map.copyOf(shared));
    }
}
