package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * Where a decision came from. For POLICY, the first sample that the policy judges.
 *
 * @param partition The sample's partition.
 * @param offset The sample's offset.
 * @param timeMillis The sample's append time.
 * @param bootId The node's boot id.
 * @param uptimeMillis The node's uptime.
 * @param engineVersion Replay is exact within one engine version.
 * @param policyHash Identifies the effective policy text.
 */
public record Origin(
        int partition,
        long offset,
        long timeMillis,
        @Nullable String bootId,
        long uptimeMillis,
        int engineVersion,
        String policyHash) {}
