package dev.spillway.cli.audit;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.text.Times;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds an audit into episodes, each with the assessment of its incident. */
public final class EpisodeSummary {
    /** An episode with no RELIEVED is taken to last this long after its latest decision, and longer while a pod is held. */
    private static final long LINGER_MILLIS = 120_000;

    /**
     * One episode, or one OOM kill or eviction outside any. From {@code victims} on, it speaks of the whole incident.
     *
     * @param victims the pods that were evicted, are presumed to be, or in dry-run would have been
     * @param secondsToEnding from the first decision to the kill or the relief
     * @param incident the id of the first episode of the same shortage, which totals count once
     * @param leadSeconds from the first action to the harm
     * @param obstacle why a pod that had to go did not, or would not have
     * @param pods the victims, else the causes, else the pods that were killed
     */
    public record Line(
            String id,
            String time,
            String node,
            String scope,
            Rule rule,
            List<String> victims,
            boolean dryRun,
            @Nullable Long secondsToEnding,
            String incident,
            Assessment assessment,
            String story,
            boolean open,
            Costs costs,
            @Nullable Long leadSeconds,
            @Nullable String obstacle,
            List<PodRef> pods,
            @Nullable String pool) {}

    /** What is kept of an episode's first decision. The whole of it lists every pod. */
    private record Opening(
            String episodeId,
            String node,
            ScopeId scope,
            Rule rule,
            Origin origin,
            @Nullable String pool) {}

    private static final class Tally {
        private final Opening first;
        private final Incident incident;
        private boolean selected;
        private long lastMillis;
        private @Nullable Long relievedMillis;
        private @Nullable Long endUptimeMillis;

        Tally(Decision decision, Incident incident) {
            first = new Opening(
                    decision.episodeId(),
                    decision.node(),
                    ScopeId.of(decision),
                    decision.rule(),
                    decision.origin(),
                    decision.pool());
            this.incident = incident;
            incident.openEpisode();
        }

        boolean covers(long timeMillis) {
            long lingerMillis = incident.causes().stream().anyMatch(incident::holds)
                    ? Engine.EPISODE_MEMORY.toMillis()
                    : LINGER_MILLIS;
            return timeMillis >= first.origin().timeMillis()
                    && timeMillis <= requireNonNullElse(relievedMillis, lastMillis + lingerMillis);
        }

        Line line() {
            return new Line(
                    first.episodeId(),
                    Times.format(first.origin().timeMillis()),
                    first.node(),
                    first.scope().label(),
                    first.rule(),
                    incident.victims().stream().map(PodRef::path).toList(),
                    incident.isDryRun(),
                    endUptimeMillis == null
                            ? null
                            : Math.round((endUptimeMillis - first.origin().uptimeMillis()) / 1e3),
                    incident.id(),
                    incident.assessment(),
                    incident.story(place(first.node(), first.scope())),
                    incident.isOpen(),
                    incident.costs(),
                    incident.leadSeconds(),
                    incident.obstacle(),
                    incident.victims().isEmpty() ? incident.causes() : incident.victims(),
                    first.pool());
        }
    }

    private final Map<String, Map<String, Tally>> episodesByNode = new HashMap<>();

    private final List<Line> outsideEpisodes = new ArrayList<>();

    /** Takes every row in order, and reports the episodes in which some row is {@code selected}. Returns the id of the row's incident, if it has one. */
    public Optional<String> add(AuditRow row, boolean selected) {
        Decision decision = row.decision();
        if (decision.kind() == Kind.OOM_KILL) {
            return Optional.of(addKill(decision, selected));
        }
        if (decision.kind() == Kind.RELEASE) {
            // A release can come after its episode has closed, or in another scope's episode.
            Optional<Incident> holder = episodesByNode.getOrDefault(decision.node(), Map.of()).values().stream()
                    .map(tally -> tally.incident)
                    .filter(incident -> row.pods().anyMatch(incident::holds))
                    .findFirst();
            holder.ifPresent(incident -> incident.add(row));
            if (holder.isPresent()) {
                return holder.map(Incident::id);
            }
        }
        if (decision.rule() == Rule.AT_LIMIT) {
            return addEvictionAtLimit(row, selected);
        }
        if (decision.kind() == Kind.WARN || decision.episode() == null) {
            return Optional.empty();
        }
        Map<String, Tally> episodes = episodesByNode.computeIfAbsent(decision.node(), node -> new LinkedHashMap<>());
        Tally tally = episodes.get(decision.episodeId());
        if (tally == null) {
            tally = new Tally(decision, incidentOf(row, episodes));
            episodes.put(decision.episodeId(), tally);
        }
        tally.selected |= selected;
        tally.lastMillis = decision.origin().timeMillis();
        tally.incident.add(row);
        if (decision.kind() == Kind.RELIEVED) {
            tally.relievedMillis = tally.lastMillis;
            tally.endUptimeMillis =
                    requireNonNullElse(tally.endUptimeMillis, decision.origin().uptimeMillis());
        }
        return Optional.of(tally.incident.id());
    }

    private Optional<String> addEvictionAtLimit(AuditRow row, boolean selected) {
        Decision decision = row.decision();
        List<PodRef> pods = decision.candidates().stream().map(Candidate::pod).toList();
        Optional<Outcome> eviction = row.outcomes().stream()
                .map(Logged::value)
                .filter(outcome -> outcome.result() == Result.EVICTED || outcome.result() == Result.PRESUMED_EVICTED)
                .findFirst();
        eviction.filter(any -> selected)
                .ifPresent(outcome -> outsideEpisodes.add(new Line(
                        decision.id(),
                        Times.format(decision.origin().timeMillis()),
                        decision.node(),
                        decision.scope(),
                        decision.rule(),
                        pods.stream().map(PodRef::path).toList(),
                        outcome.dryRun(),
                        null,
                        decision.id(),
                        Assessment.OWN_LIMIT,
                        decision.summary(),
                        false,
                        new Costs(0, outcome.dryRun() ? 0 : 1, 0),
                        null,
                        null,
                        pods,
                        decision.pool())));
        return eviction.map(any -> decision.id());
    }

    private static String place(String node, ScopeId scope) {
        return scope.numaNode() == null ? node : node + " (" + scope.label() + ")";
    }

    private static Incident incidentOf(AuditRow row, Map<String, Tally> episodes) {
        Decision decision = row.decision();
        return episodes.values().stream()
                .filter(open -> open.covers(decision.origin().timeMillis())
                        && (open.first.scope().overlaps(ScopeId.of(decision))
                                || row.causes().anyMatch(open.incident.causes()::contains)))
                .map(open -> open.incident)
                .findFirst()
                .orElseGet(() -> new Incident(decision.episodeId()));
    }

    private String addKill(Decision kill, boolean selected) {
        long timeMillis = kill.origin().timeMillis();
        List<Tally> during = episodesByNode.getOrDefault(kill.node(), Map.of()).values().stream()
                .filter(tally -> tally.covers(timeMillis) && tally.incident.isConcernedBy(kill))
                .toList();
        for (Tally tally : during) {
            tally.selected |= selected;
            tally.endUptimeMillis =
                    requireNonNullElse(tally.endUptimeMillis, kill.origin().uptimeMillis());
        }
        during.stream().map(tally -> tally.incident).distinct().forEach(incident -> incident.addKill(kill));
        if (during.isEmpty() && selected) {
            boolean atWall = kill.rule() == Rule.OOM_KILL_AT_WALL;
            outsideEpisodes.add(new Line(
                    kill.id(),
                    Times.format(timeMillis),
                    kill.node(),
                    kill.scope(),
                    kill.rule(),
                    List.of(),
                    false,
                    null,
                    kill.id(),
                    atWall
                            ? Assessment.CONTAINED
                            : kill.rule() == Rule.OOM_KILL_AT_LIMIT ? Assessment.OWN_LIMIT : Assessment.MISSED,
                    kill.summary(),
                    false,
                    new Costs(0, 0, atWall ? 1 : 0),
                    null,
                    null,
                    kill.oomKilled(),
                    kill.pool()));
        }
        return during.isEmpty() ? kill.id() : during.get(0).incident.id();
    }

    public List<Line> lines() {
        return Stream.concat(selected().map(Tally::line), outsideEpisodes.stream())
                .sorted(Comparator.comparing(Line::time).thenComparing(Line::id))
                .toList();
    }

    /** How many of the episodes had a decision with no outcome. */
    public long presumed() {
        return selected().filter(tally -> tally.incident.isPresumed()).count();
    }

    private Stream<Tally> selected() {
        return episodesByNode.values().stream()
                .flatMap(episodes -> episodes.values().stream())
                .filter(tally -> tally.selected);
    }
}
