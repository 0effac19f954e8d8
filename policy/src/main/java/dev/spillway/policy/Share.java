package dev.spillway.policy;

/** A percentage, held as a fraction from 0 to 1. */
public record Share(double fraction) {}
