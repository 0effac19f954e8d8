package dev.spillway.model;

/**
 * A record with its place in a topic.
 *
 * @param timeMillis the broker's append time; a decision carries its sample's
 */
public record Logged<T>(int partition, long offset, long timeMillis, T value) {}
