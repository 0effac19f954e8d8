package dev.spillway.model;

/** The unit of a reading. */
public enum Unit {
    BYTES,
    BYTES_PER_SECOND,
    PAGES_PER_SECOND,
    SECONDS,
    MILLI_CPU,
    COUNT
}
