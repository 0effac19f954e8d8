package dev.spillway.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hold or a move, as the ranker keeps it.
 *
 * @param pod The pod.
 * @param kind What is done to it.
 * @param numaNode The NUMA node that it is for.
 * @param podsLimit True when it is for the pods' shared limit.
 * @param rule The rule that asked for it.
 * @param bytes A hold's fence, or what a moved pod held on that NUMA node.
 * @param mems The NUMA nodes that a moved pod may use.
 * @param sinceUptimeMillis When it began.
 * @param decidedUptimeMillis When it was last ordered, or was released.
 * @param reachedUptimeMillis When a held pod reached its fence.
 * @param released True when it has ended, and is kept so that it is not done again soon.
 * @param reported True for a hold that the node has reported; false for one that would be, were a fence in force.
 */
public record Remedy(
        PodRef pod,
        RemedyKind kind,
        @Nullable Integer numaNode,
        boolean podsLimit,
        Rule rule,
        long bytes,
        List<Integer> mems,
        long sinceUptimeMillis,
        long decidedUptimeMillis,
        @Nullable Long reachedUptimeMillis,
        boolean released,
        boolean reported) {
    /** The most moves that one node may have. */
    public static final int MAX_PER_NODE = 100;

    public ScopeId scope() {
        return new ScopeId(numaNode, podsLimit);
    }

    /** The kind of decision that orders it as it stands. */
    public Kind orderedBy() {
        if (released) {
            return Kind.RELEASE;
        }
        return kind == RemedyKind.HOLD ? Kind.HOLD : Kind.MOVE;
    }

    public Remedy decidedAt(long uptimeMillis, boolean ended) {
        return new Remedy(
                pod,
                kind,
                numaNode,
                podsLimit,
                rule,
                bytes,
                mems,
                sinceUptimeMillis,
                uptimeMillis,
                reachedUptimeMillis,
                ended,
                reported);
    }
}
