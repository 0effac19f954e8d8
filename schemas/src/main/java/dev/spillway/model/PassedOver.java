package dev.spillway.model;

/**
 * A pod that is not a candidate.
 *
 * @param pod The pod.
 * @param reason Why not.
 * @param detail The protection's name, or the figures behind the reason.
 */
public record PassedOver(PodRef pod, PassReason reason, String detail) {}
