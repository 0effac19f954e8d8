package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * One step that the actuator took for a decision.
 *
 * @param decisionId The decision.
 * @param episodeId Its episode.
 * @param node Its node.
 * @param numaNode Its NUMA node; null for the machine.
 * @param result What happened.
 * @param dryRun True when nothing was, or would have been, changed.
 * @param pod The candidate; null when the step concerns the whole decision.
 * @param intentOffset The offset of the INTENT that this settles.
 * @param last True on the record that ends the decision.
 * @param shortenGrace True when the request only cuts the grace period of an earlier victim.
 * @param reliefBytes What the candidate counts towards the decision's bytesToFree.
 * @param graceSeconds The grace period asked for.
 * @param detail The reason, in words.
 * @param fit Where else the pod could run.
 * @param order The order that this step concerns; null for an eviction.
 * @param resize The resize that this step concerns; null for anything else.
 */
public record Outcome(
        String decisionId,
        String episodeId,
        String node,
        @Nullable Integer numaNode,
        Result result,
        boolean dryRun,
        @Nullable PodRef pod,
        @Nullable Long intentOffset,
        boolean last,
        boolean shortenGrace,
        long reliefBytes,
        @Nullable Long graceSeconds,
        String detail,
        @Nullable FitSummary fit,
        @Nullable Order order,
        @Nullable Resize resize) {}
