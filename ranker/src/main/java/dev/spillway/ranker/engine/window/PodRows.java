package dev.spillway.ranker.engine.window;

import dev.spillway.model.PodSample;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row of each pod in a {@link PodTable}, by a 64-bit hash of its UID. A node's pods seldom change, so its tables
 * share one of these, and a look-up across the window finds it in the processor's cache.
 */
public final class PodRows {
    public static final int ABSENT = -1;

    /** In the order of the pod section, which is the order of the rows. */
    private final long[] keys;

    /** Open addressing, at most half full. Each slot holds a row plus one, or zero. */
    private final int[] slots;

    private final BitSet repeated = new BitSet(0);

    private PodRows(long[] keys) {
        this.keys = keys;
        slots = new int[4 * Integer.highestOneBit(keys.length + 1)];
        for (int row = 0; row < keys.length; row++) {
            int slot = slotOf(keys[row]);
            if (slots[slot] == 0) {
                slots[slot] = row + 1;
            } else {
                repeated.set(row);
                repeated.set(slots[slot] - 1);
            }
        }
    }

    public static PodRows of(List<PodSample> pods, @Nullable PodRows earlier) {
        long[] keys = new long[pods.size()];
        for (int row = 0; row < keys.length; row++) {
            keys[row] = key(pods.get(row));
        }
        return earlier != null && Arrays.equals(keys, earlier.keys) ? earlier : new PodRows(keys);
    }

    /** FNV-1a. The API server makes UIDs, so nobody can choose two that collide. */
    public static long key(PodSample pod) {
        String uid = pod.facts().uid();
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < uid.length(); i++) {
            hash = (hash ^ uid.charAt(i)) * 0x100000001b3L;
        }
        return hash;
    }

    private int slotOf(long key) {
        int slot = Long.hashCode(key) & (slots.length - 1);
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    /** {@link #ABSENT} for a pod that the section does not list. */
    public int rowOf(long key) {
        return slots[slotOf(key)] - 1;
    }

    int size() {
        return keys.length;
    }

    /** True when another row has the same UID, so that neither can be believed. */
    public boolean isRepeated(int row) {
        return repeated.get(row);
    }
}
