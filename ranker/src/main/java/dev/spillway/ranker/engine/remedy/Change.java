package dev.spillway.ranker.engine.remedy;

import dev.spillway.fences.Fence;
import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hold or a move that begins, is renewed or ends.
 *
 * @param candidate its pod, with what is done to it in words
 * @param atUptimeMillis when it happened, which for a hold that was reported late is before the sample
 * @param shortage what a move begins for; null for any other change
 * @param renewal true when nothing changes but the order's time
 */
public record Change(
        Remedy remedy,
        Candidate candidate,
        long atUptimeMillis,
        List<Reading> readings,
        @Nullable Shortage shortage,
        boolean renewal) {

    /** {@code pod} is null when the sample does not have it. */
    static Candidate candidate(Remedy remedy, @Nullable PodSample pod, String words) {
        long bytes = pod == null ? 0 : pod.footprintBytes();
        return new Candidate(
                remedy.pod(),
                remedy.kind() == RemedyKind.HOLD,
                false,
                bytes,
                bytes,
                pod == null ? 0 : Fence.owedBytes(pod),
                0,
                pod == null ? Binding.NONE : pod.binding(),
                words);
    }
}
