package dev.spillway.ranker.engine.victim;

import dev.spillway.model.Candidate;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A rule's finding with its choice of pods, ready to become a decision.
 *
 * @param hostCause as in {@link Episode}
 * @param covered true when terminating pods will free enough, so that nothing is to be done
 * @param urgent true when no time is left for a usual grace period
 * @param pauseMillis the least time between two evictions for it
 * @param passedOver put into words only when needed, since most shortages are held back and never become decisions
 */
public record Shortage(
        ScopeId scope,
        Rule rule,
        String summary,
        List<Reading> readings,
        boolean covered,
        boolean urgent,
        long bytesToFree,
        int maxVictims,
        @Nullable Long graceCapSeconds,
        long pauseMillis,
        List<Candidate> candidates,
        Supplier<List<PassedOver>> passedOver,
        List<String> causeUids,
        @Nullable String hostCause) {
    public static final int MAX_CANDIDATES = 20;

    /** The pods that go if none is refused. */
    public List<String> expectedVictimUids() {
        List<String> uids = new ArrayList<>();
        long reliefBytes = 0;
        for (int i = 0; i < Math.min(candidates.size(), maxVictims) && reliefBytes < bytesToFree; i++) {
            uids.add(candidates.get(i).pod().uid());
            reliefBytes += candidates.get(i).reliefBytes();
        }
        return List.copyOf(uids);
    }

    public boolean shortensGrace() {
        return !candidates.isEmpty() && candidates.get(0).shortenGrace();
    }

    /** True when it names a pod, or terminating pods will end it. */
    public boolean isAnswered() {
        return covered || !candidates.isEmpty();
    }

    /** With one more sentence in its summary. */
    public Shortage noting(String sentence) {
        return new Shortage(
                scope,
                rule,
                summary + " " + sentence,
                readings,
                covered,
                urgent,
                bytesToFree,
                maxVictims,
                graceCapSeconds,
                pauseMillis,
                candidates,
                passedOver,
                causeUids,
                hostCause);
    }
}
