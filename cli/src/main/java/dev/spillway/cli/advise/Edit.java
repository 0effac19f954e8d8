package dev.spillway.cli.advise;

import dev.spillway.model.QosClass;
import org.jspecify.annotations.Nullable;

/**
 * The one memory request in a pod's template that is to change.
 *
 * @param container null for the pod-level request
 * @param podBytes the whole pod's request afterwards, as the scheduler counts it
 * @param newQosClass null if the class stays
 */
record Edit(
        @Nullable String container,
        long bytes,
        long podBytes,
        @Nullable QosClass newQosClass) {}
