package dev.spillway.collector.sampling;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.kernel.RemedyProbe;
import dev.spillway.model.Hold;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** What samples say of remedies: whether the node can apply them, and which are in force. */
public interface RemedyState {
    /** For a recording or a dry run: as if the collector had remedies on, though it writes nothing. */
    RemedyState ASSUMED = RemedyProbe::ofKernel;

    RemedyState SWITCHED_OFF = (files, layout) -> RemedySupport.SWITCHED_OFF;

    /**
     * What Spillway has in force for one pod.
     *
     * @param fenceBytes its memory.high, where that is Spillway's
     * @param grantedLimit turns the memory.max that was read, which may be a wall, into the pod's own limit
     * @param movedTo its cpuset.mems, where that is Spillway's
     */
    record InForce(
            @Nullable Long fenceBytes,
            UnaryOperator<@Nullable Long> grantedLimit,
            @Nullable String movedTo) {
        public static final InForce NOTHING = new InForce(null, limit -> limit, null);
    }

    RemedySupport support(KernelFiles files, CgroupLayout layout);

    default InForce inForce(String uid) {
        return InForce.NOTHING;
    }

    /** The holds in force, and those that have ended and are not delivered yet. */
    default List<Hold> holds() {
        return List.of();
    }

    /** The broker has a sample with those holds. */
    default void delivered(List<Hold> holds) {}

    /** A signal each time a hold begins or ends. */
    default Flux<Long> news() {
        return Flux.never();
    }

    /** How many pods are held, or moved. */
    default int count(RemedyKind kind) {
        return 0;
    }

    /** For how many pods the node cannot write or undo a remedy of that kind. */
    default int failing(RemedyKind kind) {
        return 0;
    }
}
