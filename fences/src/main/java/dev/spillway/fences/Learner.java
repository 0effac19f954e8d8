package dev.spillway.fences;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Habits;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows one node's pods from sample to sample, and gives each its {@link Habits}. Samples carry those, so that the fences
 * can be worked out again from any one sample.
 *
 * <p>The usual swing is of the pods' total, since many heaps never peak together. So the learner notes each pod's size at the
 * moment when the total was highest. Pods with the same NUMA binding make one total.
 */
public record Learner(Map<String, Learner.Known> byUid) {
    public static final Learner EMPTY = new Learner(Map.of());

    /** A pod that has asked for nothing for this long may keep what it took. */
    private static final long QUIET_MILLIS = 30_000;

    /** A pod may return to a recent peak without room, by at most this part of the reserve. */
    private static final int RETURN_PART = 4;

    /**
     * @param crestBytes its size at its group's crest; 0 until it has come down from a peak
     * @param keptBytes its size when it last had room
     */
    record Known(Peaks peaks, Activity activity, long crestBytes, long keptBytes, boolean isShort) {
        Known withCrest(long bytes) {
            return new Known(peaks, activity, bytes, keptBytes, isShort);
        }

        Habits habits(long uptimeMillis) {
            return new Habits(
                    peaks.usualBytes(uptimeMillis),
                    peaks.seenBytes(uptimeMillis),
                    crestBytes,
                    isShort ? keptBytes : 0,
                    activity.refaultBytesPerSecond());
        }
    }

    /** The sample with its pods' habits, and the fences that follow from it. */
    public record Step(Learner learner, Sample sample, Fences fences) {}

    /** Takes the samples of one boot that have pods, in order. */
    public Step next(Sample sample, Policy policy) {
        long nowMillis = sample.uptimeMillis();
        List<PodSample> pods = requireNonNull(sample.pods());
        Map<String, Known> known = new HashMap<>();
        for (PodSample pod : pods) {
            Known before = byUid.get(pod.facts().uid());
            if (pod.usage() != null) {
                known.put(pod.facts().uid(), observe(before, pod, sample));
            } else if (before != null) {
                known.put(pod.facts().uid(), before);
            }
        }
        pods.stream()
                .filter(pod -> pod.usage() != null)
                .collect(Collectors.groupingBy(PodSample::boundNumaNodes))
                .values()
                .forEach(group -> noteCrest(group, known, nowMillis));

        Fences before = fences(withHabits(sample, known), policy, known);
        before.byUid()
                .forEach((uid, fence) -> known.put(uid, settle(requireNonNull(known.get(uid)), fence, nowMillis)));
        Sample learned = withHabits(sample, known);
        return new Step(new Learner(Map.copyOf(known)), learned, fences(learned, policy, known));
    }

    /** A size that ended in a kill is no peak to return to, so a pod's habits start afresh after one. It is forgiven nothing. */
    private static Known observe(@Nullable Known before, PodSample pod, Sample sample) {
        if (before == null || before.activity().wasKilledBy(requireNonNull(pod.usage()))) {
            return new Known(
                    Peaks.startingAt(pod.footprintBytes()),
                    Activity.of(pod, sample.uptimeMillis()),
                    0,
                    before == null ? 0 : Math.max(1, Math.min(before.keptBytes(), pod.footprintBytes())),
                    before != null && before.isShort());
        }
        return new Known(
                before.peaks(),
                before.activity().next(pod, sample),
                before.crestBytes(),
                before.keptBytes(),
                before.isShort());
    }

    /** Only pods that have come down from a peak count, and only up to that peak, or a leak would make every moment a crest. */
    private static void noteCrest(List<PodSample> group, Map<String, Known> known, long nowMillis) {
        Map<String, Long> sizes = new HashMap<>();
        long aboveCrestBytes = 0;
        for (PodSample pod : group) {
            Known own = requireNonNull(known.get(pod.facts().uid()));
            long peakBytes = own.peaks().seenBytes(nowMillis);
            long bytes = Math.min(pod.footprintBytes(), peakBytes);
            long crestBytes = own.crestBytes() == 0 ? bytes : Math.min(own.crestBytes(), peakBytes);
            known.put(pod.facts().uid(), own.withCrest(crestBytes));
            sizes.put(pod.facts().uid(), bytes);
            aboveCrestBytes += bytes - crestBytes;
        }
        if (aboveCrestBytes > 0) {
            sizes.forEach((uid, bytes) ->
                    known.put(uid, requireNonNull(known.get(uid)).withCrest(bytes)));
        }
    }

    private static Known settle(Known known, Fence fence, long nowMillis) {
        PodSample pod = fence.pod();
        // What it took while it was entitled to stays its own when the habit lapses.
        long keptBytes = Math.max(fence.keptBytes(), Math.min(pod.footprintBytes(), fence.entitledBytes()));
        if (!fence.isShort() || known.keptBytes() == 0) {
            long recentPeakBytes = requireNonNullElse(pod.growth().peakBytes(), 0L);
            // A pod that has come down before will pass its last peak by a hair now and then.
            if (recentPeakBytes > pod.footprintBytes() || known.peaks().seenBytes(nowMillis) > 0) {
                recentPeakBytes += fence.room().slackBytes() / RETURN_PART;
            }
            keptBytes = Math.max(
                    pod.footprintBytes(),
                    Math.min(
                            recentPeakBytes, pod.footprintBytes() + fence.room().reserveBytes() / RETURN_PART));
        } else if (nowMillis - known.activity().askedMillis() >= QUIET_MILLIS
                && fence.roomBytes() > -fence.room().reserveBytes() / 2) {
            // Not past half of the reserve, or a very slow leak would be forgiven step by step.
            keptBytes = Math.max(keptBytes, pod.footprintBytes());
        }
        return new Known(
                known.peaks()
                        .next(
                                nowMillis,
                                pod.footprintBytes(),
                                !fence.isShort(),
                                fence.room().reserveBytes() / RETURN_PART),
                known.activity(),
                known.crestBytes(),
                Math.max(1, keptBytes),
                fence.isShort());
    }

    private static Fences fences(Sample sample, Policy policy, Map<String, Known> known) {
        return Fences.of(
                policy.withBelievedBindings(sample),
                policy,
                pod -> requireNonNull(known.get(pod.facts().uid())).keptBytes());
    }

    private static Sample withHabits(Sample sample, Map<String, Known> known) {
        return sample.withPods(requireNonNull(sample.pods()).stream()
                .map(pod -> pod.usage() == null
                        ? pod
                        : pod.withHabits(
                                requireNonNull(known.get(pod.facts().uid())).habits(sample.uptimeMillis())))
                .toList());
    }
}
