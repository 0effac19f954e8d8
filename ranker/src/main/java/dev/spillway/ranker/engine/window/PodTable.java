package dev.spillway.ranker.engine.window;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.NumaReading;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Sample;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the window keeps of a pod section: a row of numbers for each pod, stored by column, since a rule follows one
 * figure of every pod through time. Keeping the pods themselves would take ten times the memory. NaN stands for unknown.
 */
public final class PodTable implements Timestamped {
    /** Held and swapped memory together. */
    public static final int FOOTPRINT_BYTES = 0;

    public static final int SWAP_BYTES = 1;
    public static final int REFAULT_BYTES = 2;
    public static final int LIMIT_EVENTS = 3;
    public static final int STALL_SECONDS = 4;
    public static final int OOM_KILLS = 5;
    public static final int UNPLACED_BYTES = 6;

    /** The largest footprint of the ten minutes before. */
    public static final int PEAK_BYTES = 7;

    private static final int NUMA_COLUMNS = 8;

    private final NumaTable numa;
    private final long keptMillis;
    private final PodRows rows;
    private final PodColumn[] columns;

    PodTable(Sample sample, NumaTable numa, List<PodSample> pods, long keptMillis, @Nullable PodTable earlier) {
        this.keptMillis = keptMillis;
        this.numa = numa;
        rows = PodRows.of(pods, earlier == null ? null : earlier.rows);
        double[][] values = new double[heldOn(sample.numaNodes().size())][pods.size()];
        for (double[] column : values) {
            Arrays.fill(column, Double.NaN);
        }
        for (int row = 0; row < pods.size(); row++) {
            if (!rows.isRepeated(row)
                    && Plausibility.isMeasured(pods.get(row), sample.machine().totalBytes())) {
                fill(values, row, pods.get(row), sample);
            }
        }
        columns = new PodColumn[values.length];
        for (int column = 0; column < columns.length; column++) {
            columns[column] = PodColumn.of(
                    values[column],
                    earlier != null && earlier.rows == rows && column < earlier.columns.length
                            ? earlier.columns[column]
                            : null);
        }
    }

    private static void fill(double[][] columns, int row, PodSample pod, Sample sample) {
        PodUsage usage = requireNonNull(pod.usage());
        double swapBytes = usage.swapBytes() == null ? 0 : usage.swapBytes().doubleValue();
        columns[SWAP_BYTES][row] = swapBytes;
        columns[FOOTPRINT_BYTES][row] = usage.heldBytes() + swapBytes;
        columns[UNPLACED_BYTES][row] =
                requireNonNullElse(usage.unplacedBytes(), 0L).doubleValue();
        columns[PEAK_BYTES][row] = Math.max(
                usage.heldBytes() + swapBytes,
                requireNonNullElse(pod.growth().peakBytes(), 0L).doubleValue());
        columns[REFAULT_BYTES][row] = NumaTable.orNan(usage.refaultPages()) * sample.pageSizeBytes();
        columns[LIMIT_EVENTS][row] = NumaTable.orNan(usage.limitEvents());
        columns[STALL_SECONDS][row] = NumaTable.orNan(usage.someStallMicros()) / 1e6;
        columns[OOM_KILLS][row] = NumaTable.orNan(usage.oomKills());
        for (int position = 0; position < sample.numaNodes().size(); position++) {
            NumaReading node = sample.numaNodes().get(position);
            PodNuma residency = pod.on(node.id());
            if (residency != null && residency.heldBytes() <= node.totalBytes()) {
                columns[heldOn(position)][row] = (double) residency.heldBytes();
            }
        }
    }

    public static int heldOn(int position) {
        return NUMA_COLUMNS + position;
    }

    int width() {
        return columns.length;
    }

    PodColumn column(int column) {
        return columns[column];
    }

    PodRows rows() {
        return rows;
    }

    /** Of the same sample. */
    public NumaTable numa() {
        return numa;
    }

    /** For how much uptime the window keeps it. */
    public long keptMillis() {
        return keptMillis;
    }

    /** The sum of what is known. Bytes are whole numbers, so it does not depend on the order of the rows. */
    public double sum(int column) {
        double sum = 0;
        for (double value : columns[column].values(rows.size())) {
            sum += Double.isNaN(value) ? 0 : value;
        }
        return sum;
    }

    @Override
    public long uptimeMillis() {
        return numa.uptimeMillis();
    }

    @Override
    public long timeMillis() {
        return numa.timeMillis();
    }
}
