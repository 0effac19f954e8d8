package dev.spillway.ranker.engine.window;

import dev.spillway.model.PodSample;
import java.util.List;

/**
 * The window's pod tables while one sample is judged. A column is unpacked for all pods when the first asks for it:
 * the tables have left the processor's cache since the node's last sample, and come back far sooner in order than pod by pod.
 */
public final class PodHistories {
    private final PodTable[] tables;

    /** By column, table and row. */
    private final double[][][] unpacked;

    public PodHistories(List<PodTable> tables) {
        this.tables = tables.toArray(PodTable[]::new);
        unpacked = new double[tables.isEmpty() ? 0 : this.tables[0].width()][][];
    }

    public PodHistory of(PodSample pod) {
        long key = PodRows.key(pod);
        int[] rows = new int[tables.length];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = i > 0 && tables[i].rows() == tables[i - 1].rows()
                    ? rows[i - 1]
                    : tables[i].rows().rowOf(key);
        }
        return new PodHistory(pod, this, rows);
    }

    double[][] column(int column) {
        return unpacked[column] == null ? unpack(column) : unpacked[column];
    }

    private double[][] unpack(int column) {
        double[][] values = new double[tables.length][];
        for (int i = 0; i < values.length; i++) {
            PodColumn packed = tables[i].column(column);
            values[i] = i > 0 && tables[i].rows() == tables[i - 1].rows() && packed == tables[i - 1].column(column)
                    ? values[i - 1]
                    : packed.values(tables[i].rows().size());
        }
        unpacked[column] = values;
        return values;
    }
}
