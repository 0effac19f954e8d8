package dev.spillway.ranker.engine.episode;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Episode;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodState;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.window.PodHistories;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the pods behind a decision, so that their owners and a later audit need no samples. */
final class Causes {
    private static final int MAX_CAUSES = 100;

    /** A pod with less than this share of its recent peak has given its memory back. */
    private static final double SHRUNK_SHARE = 0.5;

    /** The kernel takes seconds to free a large process, and the shortage can end on the first of them. */
    private static final double SHRINKING_SHARE = 0.9;

    private Causes() {}

    /** The episode's causes and expected victims, then those pods. */
    static List<Cause> of(WindowedSample current, @Nullable Episode episode, List<Candidate> named) {
        return Stream.concat(
                        episode == null
                                ? Stream.empty()
                                : Stream.concat(episode.causeUids().stream(), episode.victimUids().stream()),
                        named.stream().map(candidate -> candidate.pod().uid()))
                .distinct()
                .limit(MAX_CAUSES)
                .flatMap(uid -> find(current, uid).stream())
                .toList();
    }

    /** What has become of those. */
    static List<Cause> since(WindowedSample current, List<Cause> earlier) {
        return earlier.stream()
                .map(cause -> find(current, cause.pod().uid())
                        .orElse(new Cause(cause.pod(), cause.requestBytes(), 0, cause.grew(), PodState.GONE)))
                .toList();
    }

    private static Optional<Cause> find(WindowedSample current, String uid) {
        return current.pods().stream()
                .filter(pod -> pod.facts().uid().equals(uid))
                .findFirst()
                .map(pod -> new Cause(
                        pod.facts().ref(),
                        pod.facts().requests().memoryBytes(),
                        pod.footprintBytes(),
                        pod.grew(),
                        state(pod, current)));
    }

    private static PodState state(PodSample pod, WindowedSample current) {
        if (pod.facts().deletionGraceSeconds() != null) {
            return PodState.TERMINATING;
        }
        if (pod.usage() == null) {
            return PodState.UNMEASURED;
        }
        PodHistory history = new PodHistories(current.window().podTables()).of(pod);
        double peakBytes = requireNonNullElse(pod.growth().peakBytes(), 0L).doubleValue();
        for (int table = 0; table < history.size(); table++) {
            double bytes = history.at(table, PodTable.FOOTPRINT_BYTES);
            peakBytes = bytes > peakBytes ? bytes : peakBytes;
        }
        double beforeBytes = history.at(Math.max(0, history.size() - 2), PodTable.FOOTPRINT_BYTES);
        return (double) pod.footprintBytes() < SHRUNK_SHARE * peakBytes
                        || (double) pod.footprintBytes() < SHRINKING_SHARE * beforeBytes
                ? PodState.SHRINKING
                : PodState.RUNNING;
    }
}
