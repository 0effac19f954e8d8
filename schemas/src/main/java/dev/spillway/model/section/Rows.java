package dev.spillway.model.section;

import java.util.Arrays;

/**
 * Rows of numbers, most of them zero, as bytes. Each 56 columns have a varint with a bit for each that is not zero, then
 * those numbers. A number is zigzag-coded and doubled; one that is not a whole count of 4 KiB pages has 1 added, and
 * one that is, is given in pages.
 */
final class Rows {
    private static final int MASK_COLUMNS = 56;
    private static final int PAGE_BITS = 12;

    private Rows() {}

    static final class Writer {
        private byte[] bytes;
        private int size;

        Writer(int expectedBytes) {
            bytes = new byte[expectedBytes];
        }

        void row(long[] values, int width) {
            if (bytes.length - size < 11 * width + 10) {
                bytes = Arrays.copyOf(bytes, 2 * bytes.length + 11 * width + 10);
            }
            for (int from = 0; from < width; from += MASK_COLUMNS) {
                long mask = 0;
                for (int column = from; column < Math.min(width, from + MASK_COLUMNS); column++) {
                    mask |= (values[column] == 0 ? 0L : 1L) << (column - from);
                }
                varint(mask);
                for (; mask != 0; mask &= mask - 1) {
                    long value = values[from + Long.numberOfTrailingZeros(mask)];
                    boolean pages = Long.numberOfTrailingZeros(value) >= PAGE_BITS;
                    long count = pages ? value >> PAGE_BITS : value;
                    varint((((count << 1) ^ (count >> 63)) << 1) | (pages ? 0 : 1));
                }
            }
        }

        private void varint(long value) {
            long rest = value;
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                bytes[size++] = (byte) (rest | 0x80);
            }
            bytes[size++] = (byte) rest;
        }

        byte[] toBytes() {
            return Arrays.copyOf(bytes, size);
        }
    }

    /** Throws IndexOutOfBoundsException for bytes that no writer made. */
    static final class Reader {
        private final byte[] bytes;
        private int position;

        Reader(byte[] bytes) {
            this.bytes = bytes;
        }

        /** Adds the next row to those values. */
        void addTo(long[] values, int width) {
            for (int from = 0; from < width; from += MASK_COLUMNS) {
                for (long mask = varint(); mask != 0; mask &= mask - 1) {
                    long coded = varint();
                    long count = (coded >>> 2) ^ -((coded >>> 1) & 1);
                    values[from + Long.numberOfTrailingZeros(mask)] += (coded & 1) == 0 ? count << PAGE_BITS : count;
                }
            }
        }

        void read(long[] values, int width) {
            Arrays.fill(values, 0, width, 0);
            addTo(values, width);
        }

        private long varint() {
            long value = 0;
            for (int shift = 0; ; shift += 7) {
                byte next = bytes[position++];
                value |= (next & 0x7FL) << shift;
                if (next >= 0) {
                    return value;
                }
            }
        }

        boolean isAtEnd() {
            return position == bytes.length;
        }
    }
}
