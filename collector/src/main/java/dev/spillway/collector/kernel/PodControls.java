package dev.spillway.collector.kernel;

import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;

/** The file that a move writes in the cgroup of a pod: cpuset.mems. */
public interface PodControls {
    /** Nothing when the pod has no cgroup. */
    Optional<String> read(String uid) throws IOException;

    /** Returns only when the pages have been migrated. */
    void write(String uid, String value) throws IOException;

    /** The NUMA nodes that the pod may use; nothing when it or one of its containers is confined to fewer than its neighbours. */
    Optional<BitSet> unboundMems(String uid);
}
