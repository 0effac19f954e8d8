package dev.spillway.model;

/** The Kubernetes QoS class, in eviction order. */
public enum QosClass {
    BEST_EFFORT,
    BURSTABLE,
    GUARANTEED
}
