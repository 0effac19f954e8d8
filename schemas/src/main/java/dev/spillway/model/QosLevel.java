package dev.spillway.model;

/** Katalyst's QoS level. INVALID stands for an annotation that names no level. */
public enum QosLevel {
    RECLAIMED,
    SHARED,
    DEDICATED,
    SYSTEM,
    INVALID
}
