package dev.spillway.cli.audit;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.PodRef;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scores of one group's incidents. An incident counts once for each group that has a pod in it.
 *
 * @param needlessPods the group's pods that would have gone in its needless incidents
 */
public record Total(
        String by,
        String name,
        long foreseen,
        @Nullable Long medianLeadSeconds,
        @Nullable Long leastLeadSeconds,
        long couldNotHelp,
        long missed,
        long needless,
        long needlessPods,
        long acted,
        long tooLate,
        long noHarm,
        long unknown,
        long ownLimit) {
    static final List<String> HEADINGS = List.of(
            "FORESEEN",
            "MEDIAN LEAD",
            "LEAST LEAD",
            "COULD NOT HELP",
            "MISSED",
            "NEEDLESS",
            "NEEDLESS PODS",
            "ACTED",
            "TOO LATE",
            "NO HARM",
            "UNKNOWN",
            "OWN LIMIT");

    private static final String NONE = "(none)";

    /** How incidents are grouped. */
    public enum By {
        FLEET,
        POOL,
        NAMESPACE,
        WORKLOAD;

        private String nameOf(EpisodeSummary.Line line, @Nullable PodRef pod) {
            return switch (this) {
                case FLEET -> "all";
                case POOL -> requireNonNullElse(line.pool(), NONE);
                case NAMESPACE -> pod == null ? NONE : pod.namespace();
                case WORKLOAD -> pod == null ? NONE : pod.namespace() + "/" + pod.workload();
            };
        }
    }

    /** Those that speak against enforcing come first. */
    static List<Total> of(By by, List<EpisodeSummary.Line> lines) {
        Map<String, Map<String, EpisodeSummary.Line>> groups = new TreeMap<>();
        if (by == By.FLEET) {
            groups.put("all", new LinkedHashMap<>());
        }
        for (EpisodeSummary.Line line : lines) {
            (line.pods().isEmpty()
                            ? Stream.of(by.nameOf(line, null))
                            : line.pods().stream().map(pod -> by.nameOf(line, pod)))
                    .forEach(name -> groups.computeIfAbsent(name, key -> new LinkedHashMap<>())
                            .putIfAbsent(line.incident(), line));
        }
        return groups.entrySet().stream()
                .map(group ->
                        of(by, group.getKey(), List.copyOf(group.getValue().values())))
                .sorted(Comparator.comparingLong((Total total) -> -total.needlessPods())
                        .thenComparingLong(total -> -total.missed() - total.couldNotHelp() - total.tooLate())
                        .thenComparingLong(total -> -total.foreseen())
                        .thenComparing(Total::name))
                .toList();
    }

    private static Total of(By by, String name, List<EpisodeSummary.Line> incidents) {
        Function<Score, Stream<EpisodeSummary.Line>> with =
                score -> incidents.stream().filter(line -> line.score() == score);
        List<Long> leads = with.apply(Score.FORESEEN)
                .map(EpisodeSummary.Line::leadSeconds)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
        return new Total(
                by.name().toLowerCase(Locale.ROOT),
                name,
                with.apply(Score.FORESEEN).count(),
                leads.isEmpty() ? null : leads.get((leads.size() - 1) / 2),
                leads.isEmpty() ? null : leads.get(0),
                with.apply(Score.COULD_NOT_HELP).count(),
                with.apply(Score.MISSED).count(),
                with.apply(Score.NEEDLESS).count(),
                with.apply(Score.NEEDLESS)
                        .flatMap(line -> line.pods().stream()
                                .filter(pod -> by.nameOf(line, pod).equals(name)))
                        .count(),
                with.apply(Score.ACTED).count(),
                with.apply(Score.TOO_LATE).count(),
                with.apply(Score.NO_HARM).count(),
                with.apply(Score.UNKNOWN).count(),
                with.apply(Score.OWN_LIMIT).count());
    }

    /** Its name, then one for each of the headings. */
    List<String> cells() {
        return Stream.<Object>of(
                        name,
                        foreseen,
                        seconds(medianLeadSeconds),
                        seconds(leastLeadSeconds),
                        couldNotHelp,
                        missed,
                        needless,
                        needlessPods,
                        acted,
                        tooLate,
                        noHarm,
                        unknown,
                        ownLimit)
                .map(String::valueOf)
                .toList();
    }

    static String seconds(@Nullable Long seconds) {
        return seconds == null ? "" : seconds + " s";
    }
}
