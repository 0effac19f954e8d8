package dev.spillway.model;

import java.util.Locale;

/** Byte multiples, and numbers as people read them. The text is the same in every locale. */
public final class Units {
    public static final long MIB = 1L << 20;
    public static final long GIB = 1L << 30;

    private Units() {}

    public static String bytes(double bytes) {
        double size = Math.abs(bytes);
        if (size >= 10 * GIB) {
            return String.format(Locale.ROOT, "%.1f GiB", bytes / GIB);
        }
        if (size >= 10 * MIB || size == 0) {
            return Math.round(bytes / MIB) + " MiB";
        }
        return size >= MIB ? String.format(Locale.ROOT, "%.1f MiB", bytes / MIB) : Math.round(bytes / 1024) + " KiB";
    }

    public static String seconds(double seconds) {
        if (seconds >= 7200) {
            return String.format(Locale.ROOT, "%.1f h", seconds / 3600);
        }
        return seconds >= 180 ? Math.round(seconds / 60) + " min" : Math.round(seconds) + " s";
    }
}
