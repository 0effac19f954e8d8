package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * What else in a pod's spec decides how its memory request can be changed.
 *
 * @param podRequestBytes Its pod-level memory request.
 * @param podLimitBytes Its pod-level memory limit.
 * @param initPeakBytes The most that is requested while an init container runs.
 * @param guaranteedAtLimits True when it would be Guaranteed if it requested its memory limits.
 * @param builtInOwner True when its controller is of the API group apps or batch.
 */
public record SpecFacts(
        @Nullable Long podRequestBytes,
        @Nullable Long podLimitBytes,
        long initPeakBytes,
        boolean guaranteedAtLimits,
        boolean builtInOwner) {}
