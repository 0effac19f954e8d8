package dev.spillway.ranker.engine.window;

import org.jspecify.annotations.Nullable;

/**
 * One figure of every pod at one moment. Most figures stand still or move by some pages, so a column shares an earlier
 * one's values where it can, and keeps only each row's distance from them. That is exact, and a quarter of the size.
 */
final class PodColumn {
    private static final double PAGE_BYTES = 4096;

    private final double[] base;
    private final short @Nullable [] pages;

    private PodColumn(double[] base, short @Nullable [] pages) {
        this.base = base;
        this.pages = pages;
    }

    /** It may keep {@code values}. */
    static PodColumn of(double[] values, @Nullable PodColumn earlier) {
        if (earlier == null || earlier.base.length != values.length) {
            return new PodColumn(values, null);
        }
        short[] pages = new short[values.length];
        boolean same = true;
        for (int row = 0; row < values.length; row++) {
            pages[row] = (short) ((values[row] - earlier.base[row]) / PAGE_BYTES);
            if (Double.compare(earlier.base[row] + PAGE_BYTES * pages[row], values[row]) != 0) {
                return new PodColumn(values, null);
            }
            same &= pages[row] == (earlier.pages == null ? 0 : earlier.pages[row]);
        }
        return same ? earlier : new PodColumn(earlier.base, pages);
    }

    double get(int row) {
        return pages == null ? base[row] : base[row] + PAGE_BYTES * pages[row];
    }

    int size() {
        return base.length;
    }
}
