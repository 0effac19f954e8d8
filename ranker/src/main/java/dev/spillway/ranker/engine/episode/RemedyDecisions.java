package dev.spillway.ranker.engine.episode;

import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.remedy.Change;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the decision for changes of one kind, in one scope, at one moment. A remedy that begins opens an episode, as an eviction does. */
final class RemedyDecisions {
    private static final int MAX_IN_SUMMARY = 3;

    /** What the changes of one decision share. */
    record Key(Kind kind, ScopeId scope, boolean ofMoves, boolean reported, long atUptimeMillis) {
        static Key of(Change change) {
            Remedy remedy = change.remedy();
            return new Key(
                    remedy.orderedBy(),
                    remedy.scope(),
                    remedy.kind() == RemedyKind.MOVE,
                    remedy.reported(),
                    change.atUptimeMillis());
        }
    }

    private RemedyDecisions() {}

    static Decision of(WindowedSample current, Key key, List<Change> unordered, DecisionHistory history) {
        List<Change> changes = unordered.stream()
                .sorted(Comparator.comparingLong(change ->
                        change.candidate().owedBytes() - change.candidate().freesBytes()))
                .toList();
        List<Candidate> candidates = changes.stream().map(Change::candidate).toList();
        String id = Decisions.id(
                Decisions.id(current, key.scope(), key.kind()), key.ofMoves(), key.reported(), key.atUptimeMillis());
        Shortage shortage = changes.stream()
                .map(Change::shortage)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        DecisionHistory.Open open = history.episodes().get(key.scope());
        // A renewal is no news of the episode, and must not put off its next notice.
        Episode episode = open == null || changes.stream().allMatch(Change::renewal) ? null : open.episode();
        if (episode == null && (shortage != null || key.kind() == Kind.HOLD)) {
            episode = new Episode(id, key.atUptimeMillis(), 0, 0, null, false, List.of(), List.of(), List.of(), null);
        }
        if (episode != null && key.kind() == Kind.HOLD) {
            episode = episode.withCauses(Stream.concat(
                            episode.causeUids().stream(),
                            candidates.stream().map(named -> named.pod().uid()))
                    .distinct()
                    .limit(Shortage.MAX_CANDIDATES)
                    .toList());
        }
        return new Decision(
                id,
                key.kind(),
                current.sample().node(),
                key.scope().numaNode(),
                changes.get(0).remedy().rule(),
                summary(key, shortage, candidates),
                current.origin(),
                current.logged().timeMillis()
                        + current.policy().freshness().decisionTtl().toMillis(),
                false,
                Stream.concat(
                                shortage == null ? Stream.empty() : shortage.readings().stream(),
                                changes.get(0).readings().stream())
                        .toList(),
                0,
                0,
                null,
                candidates,
                shortage == null ? List.of() : passedOver(shortage, candidates),
                List.of(),
                episode,
                null,
                key.scope().podsLimit(),
                history.remedies()
                        .with(changes.stream().map(Change::remedy).toList(), current)
                        .remedies(),
                current.sample().pods() == null && open != null
                        ? open.causes()
                        : Causes.of(current, episode, candidates),
                current.pool(),
                null);
    }

    private static String summary(Key key, @Nullable Shortage shortage, List<Candidate> candidates) {
        List<String> sentences = new ArrayList<>();
        if (shortage != null || key.kind() == Kind.HOLD) {
            sentences.add(shortage != null ? shortage.summary() : key.scope().subject() + " has no more to lend.");
        }
        candidates.stream()
                .limit(MAX_IN_SUMMARY)
                .forEach(named -> sentences.add(named.pod().path() + " " + named.why() + "."));
        if (candidates.size() > MAX_IN_SUMMARY) {
            sentences.add("It concerns " + candidates.size() + " pods.");
        }
        return String.join(" ", sentences);
    }

    private static List<PassedOver> passedOver(Shortage shortage, List<Candidate> taken) {
        return Stream.concat(
                        shortage.passedOver().get().stream(),
                        shortage.candidates().stream()
                                .map(candidate -> new PassedOver(
                                        candidate.pod(), PassReason.RANKED_LOWER, "this remedy is not for it")))
                .filter(passed -> taken.stream().noneMatch(named -> named.pod().equals(passed.pod())))
                .toList();
    }
}
