package dev.spillway.collector.pods;

import dev.spillway.model.NodeFacts;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;

/** Where the collector learns of its node and that node's pods. */
public interface PodSource {
    /** The pods; nothing while they are not known to be current. */
    Optional<List<WatchedPod>> pods();

    NodeFacts node();

    /** The node's CPU capacity, less what it offers to pods. */
    default long reservedMilliCpu() {
        return 0;
    }

    /** A list that never changes, as in a recording. */
    static PodSource fixed(List<Pod> pods) {
        return of(pods.stream().map(WatchedPod::of).toList());
    }

    static PodSource of(List<WatchedPod> watched) {
        return of(watched, NodeFacts.NONE);
    }

    static PodSource of(List<WatchedPod> watched, NodeFacts facts) {
        return new PodSource() {
            @Override
            public Optional<List<WatchedPod>> pods() {
                return Optional.of(watched);
            }

            @Override
            public NodeFacts node() {
                return facts;
            }
        };
    }
}
