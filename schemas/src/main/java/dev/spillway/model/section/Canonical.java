package dev.spillway.model.section;

import java.lang.ref.WeakReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets equal values be one object, and keeps none alive. Each hash has one slot, which the latest value takes. The values
 * are immutable, so threads need no lock.
 */
final class Canonical {
    private static final @Nullable WeakReference<?>[] SLOTS = new WeakReference<?>[1 << 16];

    private Canonical() {}

    static <T> T of(T value) {
        return of(value, UnaryOperator.identity());
    }

    /** For a value that is new, {@code compact} gives an equal one to keep. */
    @SuppressWarnings("unchecked") // It equals a T.
    static <T> T of(T value, UnaryOperator<T> compact) {
        int hash = value.hashCode();
        int slot = (hash ^ (hash >>> 16)) & (SLOTS.length - 1);
        WeakReference<?> reference = SLOTS[slot];
        Object known = reference == null ? null : reference.get();
        if (known != null && value.equals(known)) {
            return (T) known;
        }
        T kept = compact.apply(value);
        SLOTS[slot] = new WeakReference<>(kept);
        return kept;
    }
}
