package dev.spillway.actuator.eviction;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that a node itself wrote the samples behind a decision. All collectors share their Kafka credentials, so any of them could have. */
public interface Confirmation {
    /** For a cluster that cannot tell one node from another, and for samples that only one machine can write. */
    Confirmation TRUSTING = (node, bootId) -> Optional.empty();

    /** Why samples with that boot id may not be that node's own, if so. A failure is a {@link Cluster.UnreadableException}. */
    Optional<String> doubt(String node, @Nullable String bootId);
}
