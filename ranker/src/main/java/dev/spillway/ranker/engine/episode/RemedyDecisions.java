package dev.spillway.ranker.engine.episode;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Unit;
import dev.spillway.ranker.engine.remedy.Change;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the decision for one scope's changes of one kind. A remedy that begins opens an episode, as an eviction does. */
final class RemedyDecisions {
    private static final int MAX_IN_SUMMARY = 3;

    private RemedyDecisions() {}

    static Decision of(Scope scope, Kind kind, List<Change> changes, DecisionHistory history) {
        WindowedSample current = scope.current();
        String id = Decisions.id(current, scope.id(), kind);
        Optional<Shortage> shortage =
                changes.stream().map(Change::shortage).filter(Objects::nonNull).findFirst();
        DecisionHistory.Open open = history.episodes().get(scope.id());
        // A renewal is no news of the episode, and must not put off its next notice.
        Episode episode = open == null || changes.stream().allMatch(Change::renewal) ? null : open.episode();
        if (episode == null && shortage.isPresent()) {
            // With no causes: a hold's evidence is too slight to stand against a pod later.
            episode = new Episode(
                    id, current.sample().uptimeMillis(), 0, 0, null, false, List.of(), List.of(), List.of(), null);
        }
        String summary = Stream.of(
                        shortage.map(Shortage::summary).stream(),
                        changes.stream()
                                .limit(MAX_IN_SUMMARY)
                                .map(change -> change.remedy().pod().path() + " "
                                        + change.candidate().why() + "."),
                        Stream.of("It concerns " + changes.size() + " pods.")
                                .filter(more -> changes.size() > MAX_IN_SUMMARY))
                .flatMap(part -> part)
                .collect(Collectors.joining(" "));
        List<Reading> readings = Stream.concat(
                        shortage
                                .map(Shortage::readings)
                                .orElse(List.of(
                                        new Reading("headroom", (long) scope.headroomBytes(), null, Unit.BYTES)))
                                .stream(),
                        changes.get(0).readings().stream())
                .toList();
        return new Decision(
                id,
                kind,
                current.sample().node(),
                scope.numaNode(),
                changes.get(0).remedy().rule(),
                summary,
                current.origin(),
                current.logged().timeMillis()
                        + current.policy().freshness().decisionTtl().toMillis(),
                false,
                readings,
                0,
                0,
                null,
                changes.stream().map(Change::candidate).toList(),
                shortage.map(found -> passedOver(found, changes)).orElse(List.of()),
                List.of(),
                episode,
                null,
                scope.id().podsLimit(),
                history.remedies()
                        .with(changes.stream().map(Change::remedy).toList(), current)
                        .remedies(),
                Causes.of(
                        current,
                        episode,
                        changes.stream().map(Change::candidate).toList()),
                current.pool());
    }

    private static List<PassedOver> passedOver(Shortage shortage, List<Change> changes) {
        Set<PodRef> taken =
                changes.stream().map(change -> change.remedy().pod()).collect(Collectors.toSet());
        return Stream.concat(
                        shortage.passedOver().get().stream(),
                        shortage.candidates().stream()
                                .map(candidate -> new PassedOver(
                                        candidate.pod(), PassReason.RANKED_LOWER, "this remedy is not for it")))
                .filter(passed -> !taken.contains(passed.pod()))
                .toList();
    }
}
