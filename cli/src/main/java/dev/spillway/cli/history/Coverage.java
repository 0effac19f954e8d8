package dev.spillway.cli.history;

import java.util.Map;

/**
 * How much of the samples a history can vouch for.
 *
 * @param judgedBefore by partition, the offset below which the ranker has judged every sample
 * @param keptSinceMillis the time before which samples have been lost to retention, or were not exported; 0 if none were
 */
public record Coverage(Map<Integer, Long> judgedBefore, long keptSinceMillis) {}
