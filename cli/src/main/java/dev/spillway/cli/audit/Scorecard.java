package dev.spillway.cli.audit;

import dev.spillway.model.PodRef;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The episodes and their totals, as tables of cells. */
public record Scorecard(List<EpisodeSummary.Line> lines) {
    /** {@code values} holds, for each row, what JSON gives in its place. */
    public record Sheet(List<String> headings, List<List<String>> rows, List<?> values) {}

    public Sheet episodes() {
        return new Sheet(
                List.of(
                        "TIME",
                        "EPISODE",
                        "NODE",
                        "SCOPE",
                        "RULE",
                        "VICTIMS",
                        "MODE",
                        "ASSESSMENT",
                        "AFTER",
                        "LEAD",
                        "HELD",
                        "OBSTACLE",
                        "OTHER PODS"),
                lines.stream()
                        .map(line -> List.of(
                                line.time(),
                                line.id(),
                                line.node(),
                                line.scope(),
                                line.rule().name(),
                                String.join(" ", line.victims()),
                                line.victims().isEmpty() ? "" : line.dryRun() ? "dry-run" : "enforce",
                                line.assessment().name(),
                                Total.seconds(line.secondsToEnding()),
                                Total.seconds(line.leadSeconds()),
                                Total.seconds(line.costs().heldSeconds()),
                                Objects.toString(line.obstacle(), ""),
                                line.victims().isEmpty()
                                        ? line.pods().stream().map(PodRef::path).collect(Collectors.joining(" "))
                                        : ""))
                        .toList(),
                lines);
    }

    public Sheet totals(Total.By by) {
        List<Total> totals = Total.of(by, lines);
        return new Sheet(
                Stream.concat(Stream.of(by.name()), Total.HEADINGS.stream()).toList(),
                totals.stream().map(Total::cells).toList(),
                totals);
    }
}
