package dev.spillway.ranker.engine.detect;

import dev.spillway.model.Candidate;
import dev.spillway.model.PassReason;
import dev.spillway.model.PodSample;
import dev.spillway.ranker.engine.scope.ScopedPod;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;

/** How a rule wants its victims chosen. */
public sealed interface VictimChoice {
    /**
     * One pod, in Spillway's own order.
     *
     * @param objection why the rule may not take that pod, if so
     */
    record InOrder(Function<ScopedPod, Optional<PassReason>> objection) implements VictimChoice {}

    /**
     * The first few in a fixed order, whatever they free.
     *
     * @param objection why the rule may not take that pod, if so
     * @param candidate the case against a pod that it may take
     * @param pauseMillis the least time between two evictions
     */
    record TopN(
            int count,
            Comparator<PodSample> order,
            Function<PodSample, Optional<PassReason>> objection,
            Function<PodSample, Candidate> candidate,
            long pauseMillis)
            implements VictimChoice {}
}
