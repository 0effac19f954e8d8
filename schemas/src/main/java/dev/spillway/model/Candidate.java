package dev.spillway.model;

/**
 * A pod whose removal would help.
 *
 * @param pod The pod.
 * @param cause True when its growth past its request is behind the shortage.
 * @param shortenGrace True when it is already terminating, too slowly, and only its grace period is to be cut.
 * @param freesBytes What its removal frees in the short scope.
 * @param reliefBytes That, plus the growth that its removal prevents. This counts towards bytesToFree.
 * @param owedBytes What it is entitled to in that scope.
 * @param growthBytesPerSecond Its sustained growth there.
 * @param binding How it is tied to NUMA nodes.
 * @param why The case against it, in words.
 */
public record Candidate(
        PodRef pod,
        boolean cause,
        boolean shortenGrace,
        long freesBytes,
        long reliefBytes,
        long owedBytes,
        long growthBytesPerSecond,
        Binding binding,
        String why) {}
