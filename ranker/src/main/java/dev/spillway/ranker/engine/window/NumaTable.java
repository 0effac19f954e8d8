package dev.spillway.ranker.engine.window;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the window keeps of a sample's NUMA nodes, by their position in the sample, and of the pods' shared limit. NaN stands for unknown. */
public final class NumaTable implements Timestamped {
    public static final int HEADROOM_BYTES = 0;
    public static final int FREE_BYTES = 1;
    public static final int REFAULT_BYTES = 2;

    /** The low watermark. An operator who raises it takes headroom that nobody holds. */
    public static final int WATERMARK_BYTES = 3;

    /** The half of the reclaimable slab that headroom leaves out. Nobody holds it, so its growth is no fall. */
    public static final int SLAB_BYTES = 4;

    public static final int HUGE_PAGES_BYTES = 5;

    /** The position of the pods' shared limit. */
    public static final int PODS_LIMIT = -1;

    private static final int WIDTH = 6;

    private final long uptimeMillis;
    private final long timeMillis;
    private final double oomKills;
    private final double swapUsedBytes;
    private final double[] cells;
    private final int limitRow;

    NumaTable(Logged<Sample> logged) {
        Sample sample = logged.value();
        uptimeMillis = sample.uptimeMillis();
        timeMillis = logged.timeMillis();
        oomKills = orNan(sample.machine().oomKills());
        swapUsedBytes = requireNonNullElse(sample.machine().swapUsedBytes(), 0L).doubleValue();
        PodsLimit limit = Plausibility.podsLimit(sample);
        cells = new double[WIDTH * (sample.numaNodes().size() + (limit == null ? 0 : 1))];
        for (int i = 0; i < sample.numaNodes().size(); i++) {
            NumaReading node = sample.numaNodes().get(i);
            fill(i, node.headroomBytes(), node.freeBytes(), orNan(node.refaultPages()) * sample.pageSizeBytes());
            cells[WIDTH * i + HUGE_PAGES_BYTES] = (double) node.hugePagesBytes();
            cells[WIDTH * i + WATERMARK_BYTES] = orNan(node.lowWatermarkBytes());
            cells[WIDTH * i + SLAB_BYTES] = (double) requireNonNullElse(node.reclaimableSlabBytes(), 0L) / 2;
        }
        limitRow = limit == null ? PODS_LIMIT : sample.numaNodes().size();
        if (limit != null) {
            fill(
                    limitRow,
                    limit.headroomBytes(),
                    limit.limitBytes() - limit.usageBytes(),
                    orNan(limit.refaultPages()) * sample.pageSizeBytes());
            cells[WIDTH * limitRow + SLAB_BYTES] = (double) limit.reclaimableSlabBytes() / 2;
        }
    }

    private void fill(int row, @Nullable Long headroomBytes, long freeBytes, double refaultBytes) {
        cells[WIDTH * row + HEADROOM_BYTES] = orNan(headroomBytes);
        cells[WIDTH * row + FREE_BYTES] = (double) freeBytes;
        cells[WIDTH * row + REFAULT_BYTES] = refaultBytes;
    }

    static double orNan(@Nullable Long value) {
        return value == null ? Double.NaN : value.doubleValue();
    }

    public double get(int column, int position) {
        int row = position == PODS_LIMIT ? limitRow : position;
        return row == PODS_LIMIT ? Double.NaN : cells[WIDTH * row + column];
    }

    public double sum(int column, List<Integer> positions) {
        double sum = 0;
        for (int i = 0; i < positions.size(); i++) {
            sum += get(column, positions.get(i));
        }
        return sum;
    }

    public double oomKills() {
        return oomKills;
    }

    public double swapUsedBytes() {
        return swapUsedBytes;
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
