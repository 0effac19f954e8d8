package dev.spillway.fences;

import org.jspecify.annotations.Nullable;

/**
 * What one pod's cgroup should be set to.
 *
 * @param highBytes its memory.high
 * @param toleranceBytes how far the value in force may be from that, so that not every change costs a write
 * @param wallBytes its memory.max; null without a wall
 */
public record PodLimits(
        long highBytes, long toleranceBytes, @Nullable Long wallBytes) {}
