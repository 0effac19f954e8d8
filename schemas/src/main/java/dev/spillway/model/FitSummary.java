package dev.spillway.model;

import java.util.List;

/**
 * Where else a pod could run. It does not predict the scheduler.
 *
 * @param nodesJudged Other nodes with a recent capacity record.
 * @param nodesFitting Those that fit.
 * @param examples Up to five of them, roomiest first.
 */
public record FitSummary(int nodesJudged, int nodesFitting, List<String> examples) {}
