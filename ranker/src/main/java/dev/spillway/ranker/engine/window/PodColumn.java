package dev.spillway.ranker.engine.window;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One figure of every pod at one moment, exactly, in the least room. Many figures are the same for all pods. The others
 * mostly stand still or move a little, so a column shares an earlier one's values and keeps each row's distance from them.
 */
sealed interface PodColumn {
    double PAGE_BYTES = 4096;

    /** By row. The caller must not change them. */
    double[] values(int rows);

    /** The values that a later column may build on. */
    double @Nullable [] base();

    /** It may keep {@code values}. {@code earlier} must have the same rows. */
    static PodColumn of(double[] values, @Nullable PodColumn earlier) {
        if (earlier != null && earlier.gives(values)) {
            return earlier;
        }
        PodColumn same = new Same(values.length == 0 ? 0 : values[0]);
        if (same.gives(values)) {
            return same;
        }
        double[] base = earlier == null ? null : earlier.base();
        if (base != null) {
            PodColumn pages = Pages.from(base, values);
            if (pages.gives(values)) {
                return pages;
            }
            PodColumn bytes = Bytes.from(base, values);
            if (bytes.gives(values)) {
                return bytes;
            }
        }
        return new Whole(values);
    }

    private boolean gives(double[] values) {
        return Arrays.equals(values(values.length), values);
    }

    record Same(double value) implements PodColumn {
        @Override
        public double[] values(int rows) {
            double[] values = new double[rows];
            Arrays.fill(values, value);
            return values;
        }

        @Override
        public double @Nullable [] base() {
            return null;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Whole(double[] base) implements PodColumn {
        @Override
        public double[] values(int rows) {
            return base;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Pages(double[] base, short[] pages) implements PodColumn {
        static Pages from(double[] base, double[] values) {
            short[] pages = new short[values.length];
            for (int row = 0; row < pages.length; row++) {
                pages[row] = (short) ((values[row] - base[row]) / PAGE_BYTES);
            }
            return new Pages(base, pages);
        }

        @Override
        public double[] values(int rows) {
            double[] values = base.clone();
            for (int row = 0; row < rows; row++) {
                values[row] += PAGE_BYTES * pages[row];
            }
            return values;
        }
    }

    /** Held memory includes slab, which the kernel counts in bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Bytes(double[] base, int[] bytes) implements PodColumn {
        static Bytes from(double[] base, double[] values) {
            int[] bytes = new int[values.length];
            for (int row = 0; row < bytes.length; row++) {
                bytes[row] = (int) (values[row] - base[row]);
            }
            return new Bytes(base, bytes);
        }

        @Override
        public double[] values(int rows) {
            double[] values = base.clone();
            for (int row = 0; row < rows; row++) {
                values[row] += bytes[row];
            }
            return values;
        }
    }
}
