package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * A measured value, beside the threshold that it was held against.
 *
 * @param name What was measured.
 * @param value The measurement.
 * @param threshold The threshold, where one applies.
 * @param unit The unit of both.
 */
public record Reading(String name, long value, @Nullable Long threshold, Unit unit) {
    /** Such as "refaults 4.5 MiB/s (threshold 3.5 MiB/s)". */
    public String text() {
        return name + " " + amount(value) + (threshold == null ? "" : " (threshold " + amount(threshold) + ")");
    }

    private String amount(long amount) {
        return switch (unit) {
            case BYTES -> Units.bytes((double) amount);
            case BYTES_PER_SECOND -> Units.bytes((double) amount) + "/s";
            case PAGES_PER_SECOND -> amount + " pages/s";
            case SECONDS -> Units.seconds((double) amount);
            case MILLI_CPU -> amount + "m";
            case COUNT -> Long.toString(amount);
        };
    }
}
