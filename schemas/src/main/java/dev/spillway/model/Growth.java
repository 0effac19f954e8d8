package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * The rise in the floor of a pod's held and swapped memory. Floors ignore a garbage collector's sawtooth. Each is null
 * until the collector has watched the pod's current containers for long enough.
 *
 * @param tenMinutesBytes Over ten minutes.
 * @param oneHourBytes Over an hour.
 * @param sixHoursBytes Over six hours.
 * @param peakBytes Not a rise, but the most that it has had in the last ten minutes.
 * @param steadyBytesPerHour The rate of a rise that is steady, still going on, and no part of a cycle; 0 without one.
 * @param steadyMinutes For how long that rise has been seen.
 */
public record Growth(
        @Nullable Long tenMinutesBytes,
        @Nullable Long oneHourBytes,
        @Nullable Long sixHoursBytes,
        @Nullable Long peakBytes,
        @Nullable Long steadyBytesPerHour,
        @Nullable Long steadyMinutes) {

    public static final Growth UNKNOWN = new Growth(null, null, null, null, null, null);
}
