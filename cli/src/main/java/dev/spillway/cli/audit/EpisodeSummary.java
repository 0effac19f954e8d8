package dev.spillway.cli.audit;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.text.Times;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Origin;
import dev.spillway.model.PodRef;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds an audit into episodes, to judge a dry run: who would have gone, and what the node did next. */
public final class EpisodeSummary {
    /** An episode with no RELIEVED is taken to last this long after its latest decision. */
    private static final long LINGER_MILLIS = 120_000;

    private static final long WARNING_HOLDS_MILLIS = 2 * 3_600_000;

    /**
     * One episode, or one OOM kill outside any. From {@code victims} on, it speaks of the whole incident.
     *
     * @param victims the pods that were evicted, are presumed to be, or in dry-run would have been
     * @param secondsToEnding from the first decision to the kill or the relief
     * @param incident the id of the first episode of the same shortage, which totals count once
     * @param leadSeconds from the first action to the harm
     * @param obstacle why no pod went, or would have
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
            Ending ending,
            @Nullable Long secondsToEnding,
            String incident,
            EndedBy endedBy,
            Score score,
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
            return timeMillis >= first.origin().timeMillis()
                    && timeMillis <= requireNonNullElse(relievedMillis, lastMillis + LINGER_MILLIS);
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
                    incident.ending(),
                    endUptimeMillis == null
                            ? null
                            : Math.round((endUptimeMillis - first.origin().uptimeMillis()) / 1e3),
                    incident.id(),
                    incident.endedBy(),
                    incident.score(),
                    incident.leadSeconds(),
                    incident.obstacle(),
                    incident.victims().isEmpty() ? incident.causes() : incident.victims(),
                    first.pool());
        }
    }

    private final Map<String, Map<String, Tally>> episodesByNode = new HashMap<>();
    private final Map<String, Long> lastWarningMillis = new HashMap<>();
    private final List<Line> loneKills = new ArrayList<>();

    /** Takes every row in order, and reports the episodes in which some row is {@code selected}. */
    public void add(AuditRow row, boolean selected) {
        Decision decision = row.decision();
        long timeMillis = decision.origin().timeMillis();
        if (decision.kind() == Kind.WARN) {
            lastWarningMillis.put(decision.node(), timeMillis);
        } else if (decision.kind() == Kind.OOM_KILL) {
            addKill(decision, selected);
        } else if (decision.episode() != null) {
            Map<String, Tally> episodes =
                    episodesByNode.computeIfAbsent(decision.node(), node -> new LinkedHashMap<>());
            Tally tally = episodes.get(decision.episodeId());
            if (tally == null) {
                tally = new Tally(decision, incidentOf(row, episodes));
                episodes.put(decision.episodeId(), tally);
            }
            tally.selected |= selected;
            tally.lastMillis = timeMillis;
            tally.incident.add(row);
            if (decision.kind() == Kind.RELIEVED) {
                tally.relievedMillis = timeMillis;
                tally.endUptimeMillis = requireNonNullElse(
                        tally.endUptimeMillis, decision.origin().uptimeMillis());
            }
        }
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

    private void addKill(Decision kill, boolean selected) {
        long timeMillis = kill.origin().timeMillis();
        List<Tally> during = episodesByNode.getOrDefault(kill.node(), Map.of()).values().stream()
                .filter(tally -> kill.rule() == Rule.OOM_KILL && tally.covers(timeMillis))
                .toList();
        for (Tally tally : during) {
            tally.selected |= selected;
            tally.incident.killedAt(kill.origin().uptimeMillis());
            tally.endUptimeMillis =
                    requireNonNullElse(tally.endUptimeMillis, kill.origin().uptimeMillis());
        }
        if (during.isEmpty() && selected) {
            boolean atLimit = kill.rule() == Rule.OOM_KILL_AT_LIMIT;
            boolean warned = timeMillis - lastWarningMillis.getOrDefault(kill.node(), Long.MIN_VALUE / 2)
                    <= WARNING_HOLDS_MILLIS;
            Ending ending = atLimit
                    ? Ending.KILL_AT_OWN_LIMIT
                    : warned ? Ending.KILL_AFTER_WARNING : Ending.KILL_WITHOUT_WARNING;
            loneKills.add(new Line(
                    kill.id(),
                    Times.format(timeMillis),
                    kill.node(),
                    kill.scope(),
                    kill.rule(),
                    List.of(),
                    false,
                    ending,
                    null,
                    kill.id(),
                    EndedBy.OOM_KILL,
                    atLimit ? Score.OWN_LIMIT : Score.MISSED,
                    null,
                    null,
                    kill.oomKilled(),
                    kill.pool()));
        }
    }

    public List<Line> lines() {
        return Stream.concat(selected().map(Tally::line), loneKills.stream())
                .sorted(Comparator.comparing(Line::time).thenComparing(Line::id))
                .toList();
    }

    /** How many of the episodes had a decision with no outcome. */
    long presumed() {
        return selected().filter(tally -> tally.incident.isPresumed()).count();
    }

    private Stream<Tally> selected() {
        return episodesByNode.values().stream()
                .flatMap(episodes -> episodes.values().stream())
                .filter(tally -> tally.selected);
    }
}
