package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * One of the containers that run for a pod's whole life.
 *
 * @param sidecar True when it is listed under initContainers.
 * @param heldBytes What reclaim cannot drop; null for a pod's only container, and where unknown.
 */
public record ContainerUsage(
        String name,
        boolean sidecar,
        long requestBytes,
        @Nullable Long limitBytes,
        @Nullable Long heldBytes) {
    public ContainerUsage holding(@Nullable Long bytes) {
        return new ContainerUsage(name, sidecar, requestBytes, limitBytes, bytes);
    }
}
