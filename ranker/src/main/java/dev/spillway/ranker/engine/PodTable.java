package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Sample;
import java.util.Arrays;
import java.util.List;

/**
 * What the window keeps of a pod section: a row of numbers for each pod, found by a 64-bit hash of its UID. Keeping the
 * pods themselves would take ten times the memory. NaN stands for unknown.
 */
final class PodTable implements Timed {
    /** Held and swapped memory together. */
    static final int FOOTPRINT_BYTES = 0;

    static final int SWAP_BYTES = 1;
    static final int REFAULT_BYTES = 2;
    static final int LIMIT_EVENTS = 3;
    static final int STALL_SECONDS = 4;
    static final int OOM_KILLS = 5;
    private static final int NUMA_COLUMNS = 6;

    private final long uptimeMillis;
    private final long timeMillis;
    private final long keptMillis;
    private final int width;
    private final long[] keys;
    private final double[] cells;

    PodTable(Logged<Sample> logged, List<PodSample> pods, long keptMillis) {
        this.keptMillis = keptMillis;
        Sample sample = logged.value();
        uptimeMillis = sample.uptimeMillis();
        timeMillis = logged.timeMillis();
        width = NUMA_COLUMNS + 2 * sample.numaNodes().size();
        long[] unsorted = new long[pods.size()];
        Arrays.setAll(unsorted, i -> key(pods.get(i)));
        keys = unsorted.clone();
        Arrays.sort(keys);
        cells = new double[width * keys.length];
        Arrays.fill(cells, Double.NaN);
        for (int i = 0; i < keys.length; i++) {
            int row = Arrays.binarySearch(keys, unsorted[i]);
            boolean repeated =
                    (row > 0 && keys[row - 1] == keys[row]) || (row + 1 < keys.length && keys[row + 1] == keys[row]);
            if (!repeated
                    && Plausibility.isMeasured(pods.get(i), sample.machine().totalBytes())) {
                fill(row * width, pods.get(i), sample);
            }
        }
    }

    private void fill(int start, PodSample pod, Sample sample) {
        PodUsage usage = requireNonNull(pod.usage());
        cells[start + SWAP_BYTES] =
                usage.swapBytes() == null ? 0 : usage.swapBytes().doubleValue();
        cells[start + FOOTPRINT_BYTES] = usage.heldBytes() + cells[start + SWAP_BYTES];
        cells[start + REFAULT_BYTES] = Point.orNan(usage.refaultPages()) * sample.pageSizeBytes();
        cells[start + LIMIT_EVENTS] = Point.orNan(usage.limitEvents());
        cells[start + STALL_SECONDS] = Point.orNan(usage.someStallMicros()) / 1e6;
        cells[start + OOM_KILLS] = Point.orNan(usage.oomKills());
        for (int position = 0; position < sample.numaNodes().size(); position++) {
            NumaReading node = sample.numaNodes().get(position);
            PodNuma residency = pod.on(node.id());
            if (residency != null && residency.heldBytes() <= node.totalBytes()) {
                cells[start + heldOn(position)] = (double) residency.heldBytes();
                cells[start + refaultsOn(position)] = Point.orNan(residency.refaultPages()) * sample.pageSizeBytes();
            }
        }
    }

    static int heldOn(int position) {
        return NUMA_COLUMNS + 2 * position;
    }

    static int refaultsOn(int position) {
        return heldOn(position) + 1;
    }

    /** FNV-1a. The API server makes UIDs, so nobody can choose two that collide. */
    static long key(PodSample pod) {
        String uid = pod.facts().uid();
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < uid.length(); i++) {
            hash = (hash ^ uid.charAt(i)) * 0x100000001b3L;
        }
        return hash;
    }

    /** Zero for a pod that did not exist yet. */
    double get(long key, int column) {
        int row = Arrays.binarySearch(keys, key);
        return row < 0 ? 0 : cells[row * width + column];
    }

    /** For how much uptime the window keeps it. */
    long keptMillis() {
        return keptMillis;
    }

    /** The sum of what is known. */
    double sum(int column) {
        double sum = 0;
        for (int cell = column; cell < cells.length; cell += width) {
            sum += Double.isNaN(cells[cell]) ? 0 : cells[cell];
        }
        return sum;
    }

    @Override
    public long uptimeMillis() {
        return uptimeMillis;
    }

    @Override
    public long timeMillis() {
        return timeMillis;
    }
}
