package dev.spillway.model;

/**
 * What the node has learned of a pod, and a fence needs. Sizes count held and swapped memory together.
 *
 * @param usualPeakBytes A size that it keeps reaching and coming back down from; 0 without one.
 * @param seenPeakBytes The highest that it has come back down from, even if only once; 0 without one.
 * @param crestBytes Its size when it and its neighbours together were at their highest; 0 until it has come down from a peak.
 * @param keptBytes Its size when it last had room to grow; 0 while it has room.
 * @param refaultBytesPerSecond How fast it reads back what the kernel dropped, where no limit or fence of its own is why.
 */
public record Habits(
        long usualPeakBytes, long seenPeakBytes, long crestBytes, long keptBytes, long refaultBytesPerSecond) {
    public static final Habits NONE = new Habits(0, 0, 0, 0, 0);
}
