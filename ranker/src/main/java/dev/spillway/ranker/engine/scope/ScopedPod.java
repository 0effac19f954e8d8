package dev.spillway.ranker.engine.scope;

import dev.spillway.fences.Fence;
import dev.spillway.model.Candidate;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.Remedy;
import dev.spillway.model.Units;
import org.jspecify.annotations.Nullable;

/**
 * One pod as seen from one scope.
 *
 * @param measured false when its memory in the scope is unknown; its figures are then zero
 * @param borrowedBytes what it holds here, as far as that is past its request
 * @param takenBytes the part of that which it took lately, and never had before
 * @param growthBytesPerSecond its sustained growth past its earlier peaks
 * @param atFence null unless this scope's lack of room has stopped it, or would have
 * @param refaultBytesPerSecond sustained, and not explained by its own limit or fence; NaN when the kernel cannot tell
 * @param stallShare likewise, the share of the time for which it waits for memory
 */
public record ScopedPod(
        PodSample sample,
        boolean measured,
        long heldBytes,
        long borrowedBytes,
        long takenBytes,
        double growthBytesPerSecond,
        @Nullable AtFence atFence,
        double refaultBytesPerSecond,
        double stallShare) {

    /**
     * How a pod stands at its fence.
     *
     * @param hold null where it is not held, and would not be
     * @param wantsMore true when it has grown or stalled since it got there, within {@code remedies.hold.patience}
     * @param nearUsualPeak true for a heap that will probably fall by itself
     */
    public record AtFence(long fenceBytes, @Nullable Remedy hold, boolean wantsMore, boolean nearUsualPeak) {}

    public PodFacts facts() {
        return sample.facts();
    }

    public String path() {
        return facts().ref().path();
    }

    public boolean pressesOnFence() {
        return atFence != null && atFence.wantsMore();
    }

    public @Nullable Remedy hold() {
        return atFence == null ? null : atFence.hold();
    }

    public Candidate asCandidate(boolean cause, boolean shortenGrace, String why) {
        return new Candidate(
                facts().ref(),
                cause,
                shortenGrace,
                heldBytes,
                heldBytes,
                Fence.owedBytes(sample),
                (long) growthBytesPerSecond,
                sample.binding(),
                why);
    }

    /** Such as "uses 900 MiB and requests 256 MiB". */
    public String sizes() {
        return "uses " + Units.bytes((double) sample.footprintBytes()) + " and requests "
                + Units.bytes((double) Fence.owedBytes(sample));
    }
}
