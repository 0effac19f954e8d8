package dev.spillway.ranker.engine.window;

import dev.spillway.model.PodSample;

/** One pod's rows in the window's pod tables, which are numbered from the oldest. */
public final class PodHistory {
    private final PodSample sample;
    private final PodHistories tables;
    private final int[] rows;

    PodHistory(PodSample sample, PodHistories tables, int[] rows) {
        this.sample = sample;
        this.tables = tables;
        this.rows = rows;
    }

    public PodSample sample() {
        return sample;
    }

    public int size() {
        return rows.length;
    }

    /** Zero while the pod did not exist yet, and NaN where unknown. */
    public double at(int table, int column) {
        return rows[table] == PodRows.ABSENT ? 0 : tables.column(column)[table][rows[table]];
    }

    public double now(int column) {
        return at(rows.length - 1, column);
    }
}
