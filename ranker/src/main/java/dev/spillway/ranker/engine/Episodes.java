package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Rule;
import dev.spillway.policy.Rules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Paces the decisions on one shortage: one at a time across scopes, and further apart each time the same pod is named. */
final class Episodes {
    /** Even an escalation waits this long, so that the previous eviction can show in a sample. */
    private static final long ESCALATION_MILLIS = 3_000;

    private static final int MAX_SHORTENED = 50;
    static final Episode NONE = new Episode("", 0, 0, 0, null, false, List.of(), List.of());

    private final Moment moment;
    private final Memory memory;
    private final Shortage shortage;
    private final Memory.@Nullable Entry open;
    private final Episode episode;

    Episodes(Moment moment, Memory memory, Shortage shortage) {
        this.moment = moment;
        this.memory = memory;
        this.shortage = shortage;
        open = memory.get(shortage.numaNode(), null);
        episode = open == null ? NONE : requireNonNull(open.episode());
    }

    /** Why nothing is to be said now, if so. */
    Optional<Restraint.Reason> restraint() {
        if (shortage.covered()) {
            return Optional.of(Restraint.Reason.VICTIM_TERMINATING);
        }
        if (memory.episodes().anyMatch(this::isHandling)) {
            return Optional.of(Restraint.Reason.OTHER_SCOPE);
        }
        return isDue() ? Optional.empty() : Optional.of(Restraint.Reason.BACKING_OFF);
    }

    /** Another scope's episode has named the same pod, or has just evicted from memory that overlaps this scope's. */
    private boolean isHandling(Memory.Entry other) {
        Episode theirs = requireNonNull(other.episode());
        if (other.equals(open) || theirs.lastEvictionUptimeMillis() == null) {
            return false;
        }
        long sinceMillis = moment.millisSince(theirs.lastEvictionUptimeMillis());
        boolean overlaps = other.track().numaNode() == null || shortage.numaNode() == null;
        if (overlaps
                && sinceMillis
                        < (shortage.shortensGrace()
                                ? ESCALATION_MILLIS
                                : moment.policy().victims().backoff().toMillis())) {
            return true;
        }
        boolean samePod = !shortage.candidates().isEmpty()
                && theirs.victimUids()
                        .contains(shortage.candidates().get(0).pod().uid());
        if (shortage.shortensGrace()) {
            return theirs.shortenedUids()
                    .contains(shortage.candidates().get(0).pod().uid());
        }
        boolean graver =
                shortage.rule() == Rule.LAST_RESORT && !theirs.lastResort() && sinceMillis >= ESCALATION_MILLIS;
        return samePod
                && !graver
                && sinceMillis <= 2 * moment.policy().victims().maxBackoff().toMillis();
    }

    private boolean isDue() {
        if (open == null) {
            return true;
        }
        if (shortage.candidates().isEmpty()) {
            return moment.millisSince(open.origin().uptimeMillis()) >= backoffMillis(episode.notices() + 1);
        }
        Long lastMillis = episode.lastEvictionUptimeMillis();
        if (lastMillis == null || shortage.shortensGrace()) {
            return true;
        }
        if (shortage.rule() == Rule.LAST_RESORT && !episode.lastResort()) {
            return moment.millisSince(lastMillis) >= ESCALATION_MILLIS;
        }
        boolean samePod =
                episode.victimUids().contains(shortage.candidates().get(0).pod().uid());
        return moment.millisSince(lastMillis)
                >= Math.max(shortage.pauseMillis(), samePod ? backoffMillis(episode.evictions()) : 0);
    }

    private long backoffMillis(int times) {
        Rules.Victims victims = moment.policy().victims();
        return Math.min(
                victims.maxBackoff().toMillis(), victims.backoff().toMillis() << Math.max(0, Math.min(times - 1, 20)));
    }

    Decision decision() {
        Kind kind = shortage.candidates().isEmpty() ? Kind.NO_USEFUL_VICTIM : Kind.EVICT;
        long nowMillis = moment.sample().uptimeMillis();
        String id = open == null ? Decisions.id(moment, shortage.numaNode(), kind) : episode.id();
        long openedMillis = open == null ? nowMillis : episode.openedUptimeMillis();
        if (kind == Kind.NO_USEFUL_VICTIM) {
            return Decisions.of(
                    moment,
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
                            episode.shortenedUids()));
        }
        List<String> victims = shortage.expectedVictimUids();
        List<String> shortened = Stream.concat(
                        shortage.shortensGrace() ? victims.stream() : Stream.empty(), episode.shortenedUids().stream())
                .limit(MAX_SHORTENED)
                .toList();
        return Decisions.of(
                moment,
                kind,
                shortage,
                new Episode(
                        id,
                        openedMillis,
                        episode.evictions() + 1,
                        episode.notices(),
                        nowMillis,
                        shortage.rule() == Rule.LAST_RESORT,
                        victims,
                        shortened));
    }
}
