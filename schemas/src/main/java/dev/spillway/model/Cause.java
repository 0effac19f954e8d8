package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * A pod behind a shortage or a warning, whether or not it may be touched, as the decision's sample shows it.
 *
 * @param heldBytes Its held and swapped memory, on all NUMA nodes.
 * @param grew Where most of its growth was; null where the collector does not say.
 */
public record Cause(
        PodRef pod,
        long requestBytes,
        long heldBytes,
        @Nullable MemorySource grew,
        PodState state) {
    public String text() {
        return pod.path() + " uses " + Units.bytes((double) heldBytes) + " and requests "
                + Units.bytes((double) requestBytes) + (grew == null ? "" : "; what grew is " + grew.text());
    }
}
