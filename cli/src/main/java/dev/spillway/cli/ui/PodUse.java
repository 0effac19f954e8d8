package dev.spillway.cli.ui;

import dev.spillway.model.PodRef;

/**
 * The little that is kept of every pod in the fleet.
 *
 * @param usedBytes held and swapped memory
 * @param peakBytes the most that it has been seen to use, page cache included
 * @param grownBytes its growth over its last few pod sections, the latest counting most
 */
record PodUse(PodRef pod, long requestBytes, long usedBytes, long peakBytes, long grownBytes) {
    long borrowedBytes() {
        return Math.max(0, usedBytes - requestBytes);
    }

    long neverUsedBytes() {
        return Math.max(0, requestBytes - peakBytes);
    }
}
