package dev.spillway.ranker.engine.episode;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Reading;
import dev.spillway.model.Resize;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Unit;
import dev.spillway.ranker.engine.remedy.RemedyBook;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The latest decision of each open episode, the latest warning of each subject and the latest on a remedy, reduced to what bears on later ones. */
public record DecisionHistory(
        Map<ScopeId, Open> episodes,
        Map<Subject, Warned> warnings,
        RemedyBook remedies,
        @Nullable Origin remediesOrigin) {
    /** An open episode says something every minute. One that has been silent for an hour is forgotten. */
    public static final Duration EPISODE_SPAN = Duration.ofMinutes(65);

    /** A warning looks a day ahead by default. By then it has become more urgent, or was wrong. */
    public static final Duration WARNING_SPAN = Duration.ofHours(25);

    public static final DecisionHistory EMPTY = new DecisionHistory(Map.of(), Map.of(), RemedyBook.EMPTY, null);

    record Open(ScopeId scope, Rule rule, Origin origin, Episode episode, List<Cause> causes) {}

    /** What a warning is of: a pod, in whatever scope, or else the scope. A resize is of one container of a pod. */
    record Subject(Rule rule, String uidOrScope) {
        static Subject of(Decision decision) {
            Subject whole = of(decision.rule(), ScopeId.of(decision), decision.candidates());
            Resize step = decision.kind() == Kind.RESIZE ? decision.resize() : null;
            return step == null ? whole : new Subject(whole.rule(), whole.uidOrScope() + "/" + step.container());
        }

        static Subject of(Rule rule, ScopeId scope, List<Candidate> pods) {
            return new Subject(
                    rule, pods.isEmpty() ? scope.label() : pods.get(0).pod().uid());
        }
    }

    /** {@code secondsLeft} is null for a warning that makes no forecast. */
    record Warned(Origin origin, @Nullable Long secondsLeft) {}

    public DecisionHistory with(Decision decision) {
        // A resize or an eviction at a limit has no episode either, and is paced as a warning is.
        if (decision.kind() == Kind.WARN || decision.rule().isOfOwnLimit()) {
            Map<Subject, Warned> next = new HashMap<>(warnings);
            next.put(Subject.of(decision), new Warned(decision.origin(), secondsLeft(decision.readings())));
            return new DecisionHistory(episodes, Map.copyOf(next), remedies, remediesOrigin);
        }
        return (decision.kind().isRemedy()
                        ? new DecisionHistory(
                                episodes, warnings, new RemedyBook(decision.remedies()), decision.origin())
                        : this)
                .withEpisodeOf(decision);
    }

    private DecisionHistory withEpisodeOf(Decision decision) {
        ScopeId scope = ScopeId.of(decision);
        Episode episode = decision.episode();
        if (episode == null) {
            return this;
        }
        Map<ScopeId, Open> next = new HashMap<>(episodes);
        next.compute(
                scope,
                (key, before) -> decision.kind() == Kind.RELIEVED
                        ? null
                        : new Open(scope, decision.rule(), decision.origin(), episode, decision.causes()));
        return new DecisionHistory(Map.copyOf(next), warnings, remedies, remediesOrigin);
    }

    /** A warning's forecast is its one reading in seconds. */
    static @Nullable Long secondsLeft(List<Reading> readings) {
        return readings.stream()
                .filter(reading -> reading.unit() == Unit.SECONDS)
                .map(Reading::value)
                .findFirst()
                .orElse(null);
    }

    /** Without what is too old, or from another boot. */
    public DecisionHistory asOf(Logged<Sample> sample) {
        if (episodes.isEmpty() && warnings.isEmpty() && remediesOrigin == null) {
            return this;
        }
        boolean remediesStand = remediesOrigin != null && stands(remediesOrigin, EPISODE_SPAN, sample);
        return new DecisionHistory(
                kept(episodes, Open::origin, EPISODE_SPAN, sample),
                kept(warnings, Warned::origin, WARNING_SPAN, sample),
                remediesStand ? remedies : RemedyBook.EMPTY,
                remediesStand ? remediesOrigin : null);
    }

    private static boolean stands(Origin origin, Duration span, Logged<Sample> sample) {
        return Objects.equals(origin.bootId(), sample.value().bootId())
                && origin.uptimeMillis() <= sample.value().uptimeMillis()
                && sample.timeMillis() - origin.timeMillis() <= span.toMillis();
    }

    private static <K, V> Map<K, V> kept(
            Map<K, V> entries, Function<V, Origin> originOf, Duration span, Logged<Sample> sample) {
        Predicate<V> stands = entry -> stands(originOf.apply(entry), span, sample);
        return entries.values().stream().allMatch(stands)
                ? entries
                : entries.entrySet().stream()
                        .filter(entry -> stands.test(entry.getValue()))
                        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** True when nothing in it can bear on a sample appended at that time or later. */
    public boolean isSpent(long timeMillis) {
        return (remediesOrigin == null || timeMillis - remediesOrigin.timeMillis() > EPISODE_SPAN.toMillis())
                && episodes.values().stream()
                        .allMatch(open -> timeMillis - open.origin().timeMillis() > EPISODE_SPAN.toMillis())
                && warnings.values().stream()
                        .allMatch(warned -> timeMillis - warned.origin().timeMillis() > WARNING_SPAN.toMillis());
    }

    /** The scope's own episode, with the causes of every episode on the node: an unbound pod that has filled one NUMA node has filled the others too. */
    Episode episodeSeenFrom(ScopeId scope) {
        Episode own = episodes.containsKey(scope)
                ? requireNonNull(episodes.get(scope)).episode()
                : EpisodePacer.NONE;
        List<Episode> overlapping = episodes.values().stream()
                .filter(open -> open.scope().overlaps(scope))
                .sorted(Comparator.comparing(open -> open.scope().label()))
                .map(Open::episode)
                .toList();
        // Nothing outside the pods is charged to their shared limit.
        String hostCause = own.hostCause() != null || scope.podsLimit()
                ? own.hostCause()
                : overlapping.stream()
                        .map(Episode::hostCause)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
        return new Episode(
                own.id(),
                own.openedUptimeMillis(),
                own.evictions(),
                own.notices(),
                own.lastEvictionUptimeMillis(),
                own.lastResort(),
                own.victimUids(),
                own.shortenedUids(),
                episodes.values().stream()
                        .flatMap(open -> open.episode().causeUids().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                hostCause);
    }
}
