package dev.spillway.ranker.engine.episode;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.RemedyKind;
import dev.spillway.policy.Rules;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Paces the decisions on one shortage: one at a time across scopes, and further apart each time the same pod is named. */
final class EpisodePacer {
    /** Even an escalation waits this long, so that the previous eviction can show in a sample. */
    private static final long ESCALATION_MILLIS = 3_000;

    private static final int MAX_SHORTENED = 50;

    /** A scope that is still naming a pod does so once a back-off. After this many without a word, it has let go. */
    private static final int BACKOFFS_UNTIL_LET_GO = 2;

    /** Far past any back-off that a policy allows, and short of an overflow. */
    private static final int MAX_DOUBLINGS = 20;

    static final Episode NONE = new Episode("", 0, 0, 0, null, false, List.of(), List.of(), List.of(), null);

    private final WindowedSample current;
    private final DecisionHistory history;
    private final Shortage shortage;
    private final DecisionHistory.@Nullable Open open;
    private final Episode episode;

    EpisodePacer(WindowedSample current, DecisionHistory history, Shortage shortage) {
        this.current = current;
        this.history = history;
        this.shortage = shortage;
        open = history.episodes().get(shortage.scope());
        episode = open == null ? NONE : open.episode();
    }

    /** Why nothing is to be said now, if so. */
    Optional<Restraint.Reason> restraint() {
        if (shortage.covered()) {
            return Optional.of(Restraint.Reason.VICTIM_TERMINATING);
        }
        if (history.episodes().values().stream().anyMatch(this::isHandling)) {
            return Optional.of(Restraint.Reason.OTHER_SCOPE);
        }
        return isDue() ? Optional.empty() : Optional.of(Restraint.Reason.BACKING_OFF);
    }

    /** Another scope's episode has named the same pod, or has just evicted from memory that overlaps this scope's. */
    private boolean isHandling(DecisionHistory.Open other) {
        Episode theirs = other.episode();
        if (other.equals(open) || theirs.lastEvictionUptimeMillis() == null) {
            return false;
        }
        long sinceMillis = current.millisSince(theirs.lastEvictionUptimeMillis());
        boolean overlaps = other.scope().overlaps(shortage.scope());
        if (overlaps
                && sinceMillis
                        < (shortage.shortensGrace()
                                ? ESCALATION_MILLIS
                                : current.policy().victims().backoff().toMillis())) {
            return true;
        }
        boolean samePod = !shortage.candidates().isEmpty()
                && theirs.victimUids()
                        .contains(shortage.candidates().get(0).pod().uid());
        if (shortage.shortensGrace()) {
            return theirs.shortenedUids()
                    .contains(shortage.candidates().get(0).pod().uid());
        }
        boolean graver = shortage.urgent() && !theirs.lastResort() && sinceMillis >= ESCALATION_MILLIS;
        return samePod
                && !graver
                && sinceMillis
                        <= BACKOFFS_UNTIL_LET_GO
                                * current.policy().victims().maxBackoff().toMillis();
    }

    private boolean isDue() {
        if (open == null) {
            return true;
        }
        if (shortage.candidates().isEmpty()) {
            // A cause that is not on record would be forgotten once a full node has stopped its growth.
            boolean causeIsNews = (episode.hostCause() == null && shortage.hostCause() != null)
                    || (episode.causeUids().isEmpty() && !shortage.causeUids().isEmpty());
            return (causeIsNews && current.millisSince(open.origin().uptimeMillis()) >= ESCALATION_MILLIS)
                    || current.millisSince(open.origin().uptimeMillis()) >= backoffMillis(episode.notices() + 1);
        }
        Long lastMillis = episode.lastEvictionUptimeMillis();
        if (lastMillis == null || shortage.shortensGrace()) {
            return true;
        }
        if (shortage.urgent() && !episode.lastResort()) {
            return current.millisSince(lastMillis) >= ESCALATION_MILLIS;
        }
        boolean samePod =
                episode.victimUids().contains(shortage.candidates().get(0).pod().uid());
        // An eviction that waits for a guard is tried only while its decision stands, so the next comes before that
        // ends. While memory is running out, and no hold buys time, the pause does not grow at all.
        long againMillis = Math.min(
                backoffMillis(shortage.graceCapSeconds() == null ? episode.evictions() : 1),
                current.policy().freshness().decisionTtl().toMillis() * 2 / 3);
        return current.millisSince(lastMillis) >= Math.max(shortage.pauseMillis(), samePod ? againMillis : 0);
    }

    private long backoffMillis(int times) {
        Rules.Victims victims = current.policy().victims();
        return Math.min(
                victims.maxBackoff().toMillis(),
                victims.backoff().toMillis() << Math.max(0, Math.min(times - 1, MAX_DOUBLINGS)));
    }

    Decision decision() {
        Kind kind = shortage.candidates().isEmpty() ? Kind.NO_USEFUL_VICTIM : Kind.EVICT;
        long nowMillis = current.sample().uptimeMillis();
        String id = open == null ? Decisions.id(current, shortage.scope(), kind) : episode.id();
        long openedMillis = open == null ? nowMillis : episode.openedUptimeMillis();
        if (kind == Kind.NO_USEFUL_VICTIM) {
            return Decisions.of(
                    current,
                    kind,
                    shortage,
                    new Episode(
                            id,
                            openedMillis,
                            episode.evictions(),
                            episode.notices() + 1,
                            episode.lastEvictionUptimeMillis(),
                            episode.lastResort(),
                            episode.victimUids(),
                            episode.shortenedUids(),
                            shortage.causeUids(),
                            shortage.hostCause()),
                    List.of());
        }
        List<String> victims = shortage.expectedVictimUids();
        List<String> shortened = Stream.concat(
                        shortage.shortensGrace() ? victims.stream() : Stream.empty(), episode.shortenedUids().stream())
                .limit(MAX_SHORTENED)
                .toList();
        return Decisions.of(
                current,
                kind,
                shortage,
                new Episode(
                        id,
                        openedMillis,
                        episode.evictions() + 1,
                        episode.notices(),
                        nowMillis,
                        shortage.urgent(),
                        victims,
                        shortened,
                        shortage.causeUids(),
                        shortage.hostCause()),
                history.remedies().inForce(RemedyKind.HOLD, current));
    }
}
