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
 * The assessments and the costs of one group's incidents. An incident counts once for each group that has a pod in it.
 *
 * @param needlessPods the group's pods that would have gone in its needless incidents
 */
public record Total(
        String by,
        String name,
        long stopped,
        long contained,
        long foreseen,
        @Nullable Long medianLeadSeconds,
        @Nullable Long leastLeadSeconds,
        long slowed,
        long unproven,
        long needless,
        long needlessPods,
        long tooLate,
        long couldNotHelp,
        long missed,
        long noHarm,
        long ownLimit,
        long open,
        long unknown,
        Costs costs) {

    static final List<String> HEADINGS = List.of(
            "STOPPED",
            "CONTAINED",
            "FORESEEN",
            "MEDIAN LEAD",
            "LEAST LEAD",
            "SLOWED",
            "UNPROVEN",
            "NEEDLESS",
            "NEEDLESS PODS",
            "TOO LATE",
            "COULD NOT HELP",
            "MISSED",
            "NO HARM",
            "OWN LIMIT",
            "OPEN",
            "UNKNOWN",
            "HELD",
            "EVICTIONS",
            "WALL KILLS");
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
    public static List<Total> of(By by, List<EpisodeSummary.Line> lines) {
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
        Function<Assessment, Stream<EpisodeSummary.Line>> with =
                assessment -> incidents.stream().filter(line -> line.assessment() == assessment);
        List<Long> leads = with.apply(Assessment.FORESEEN)
                .map(EpisodeSummary.Line::leadSeconds)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
        return new Total(
                by.name().toLowerCase(Locale.ROOT),
                name,
                with.apply(Assessment.STOPPED).count(),
                with.apply(Assessment.CONTAINED).count(),
                with.apply(Assessment.FORESEEN).count(),
                leads.isEmpty() ? null : leads.get((leads.size() - 1) / 2),
                leads.isEmpty() ? null : leads.get(0),
                with.apply(Assessment.SLOWED).count(),
                with.apply(Assessment.UNPROVEN).count(),
                with.apply(Assessment.NEEDLESS).count(),
                with.apply(Assessment.NEEDLESS)
                        .flatMap(line -> line.pods().stream()
                                .filter(pod -> by.nameOf(line, pod).equals(name)))
                        .count(),
                with.apply(Assessment.TOO_LATE).count(),
                with.apply(Assessment.COULD_NOT_HELP).count(),
                with.apply(Assessment.MISSED).count(),
                with.apply(Assessment.NO_HARM).count(),
                with.apply(Assessment.OWN_LIMIT).count(),
                with.apply(Assessment.OPEN).count(),
                with.apply(Assessment.UNKNOWN).count(),
                incidents.stream().map(EpisodeSummary.Line::costs).reduce(Costs.NONE, Costs::plus));
    }

    /** Its name, then one for each of the headings. */
    List<String> cells() {
        return Stream.<Object>of(
                        name,
                        stopped,
                        contained,
                        foreseen,
                        seconds(medianLeadSeconds),
                        seconds(leastLeadSeconds),
                        slowed,
                        unproven,
                        needless,
                        needlessPods,
                        tooLate,
                        couldNotHelp,
                        missed,
                        noHarm,
                        ownLimit,
                        open,
                        unknown,
                        seconds(costs.heldSeconds()),
                        costs.evictions(),
                        costs.wallKills())
                .map(String::valueOf)
                .toList();
    }

    static String seconds(@Nullable Long seconds) {
        return seconds == null ? "" : seconds + " s";
    }
}
