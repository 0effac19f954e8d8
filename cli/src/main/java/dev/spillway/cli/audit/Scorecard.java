package dev.spillway.cli.audit;

import dev.spillway.cli.history.WholeFile;
import dev.spillway.cli.text.Html;
import dev.spillway.model.PodRef;
import dev.spillway.platform.service.Telemetry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The episodes and their totals, as tables of cells and as one page. */
record Scorecard(List<EpisodeSummary.Line> lines) {
    private static final int MAX_ROWS_ON_PAGE = 500;

    /** {@code values} holds, for each row, what JSON gives in its place. */
    record Sheet(List<String> headings, List<List<String>> rows, List<?> values) {}

    record PageTable(String title, String style, List<String> headings, List<PageRow> rows, String omitted) {}

    record PageRow(List<PageCell> cells) {}

    record PageCell(String text, String style) {}

    Sheet episodes() {
        return episodes(lines);
    }

    private static Sheet episodes(List<EpisodeSummary.Line> shown) {
        return new Sheet(
                List.of(
                        "TIME",
                        "EPISODE",
                        "NODE",
                        "SCOPE",
                        "RULE",
                        "VICTIMS",
                        "MODE",
                        "ENDING",
                        "AFTER",
                        "ENDED BY",
                        "SCORE",
                        "LEAD",
                        "OBSTACLE",
                        "OTHER PODS"),
                shown.stream()
                        .map(line -> List.of(
                                line.time(),
                                line.id(),
                                line.node(),
                                line.scope(),
                                line.rule().name(),
                                String.join(" ", line.victims()),
                                line.victims().isEmpty() ? "" : line.dryRun() ? "dry-run" : "enforce",
                                line.ending().name(),
                                Total.seconds(line.secondsToEnding()),
                                line.endedBy().name(),
                                line.score().name(),
                                Total.seconds(line.leadSeconds()),
                                Objects.toString(line.obstacle(), ""),
                                line.victims().isEmpty()
                                        ? line.pods().stream().map(PodRef::path).collect(Collectors.joining(" "))
                                        : ""))
                        .toList(),
                shown);
    }

    Sheet totals(Total.By by) {
        List<Total> totals = Total.of(by, lines);
        return new Sheet(
                Stream.concat(Stream.of(by.name()), Total.HEADINGS.stream()).toList(),
                totals.stream().map(Total::cells).toList(),
                totals);
    }

    void writePage(Path file, String caveat) throws IOException {
        List<EpisodeSummary.Line> worstFirst = lines.stream()
                .sorted(Comparator.comparing(
                        line -> !List.of(Score.NEEDLESS, Score.MISSED, Score.COULD_NOT_HELP, Score.TOO_LATE)
                                .contains(line.score())))
                .toList();
        Sheet episodes = episodes(worstFirst);
        List<PageTable> tables = Stream.concat(
                        Stream.of(Total.By.POOL, Total.By.NAMESPACE, Total.By.WORKLOAD)
                                .map(by -> table("By " + by.name().toLowerCase(Locale.ROOT), "totals", totals(by))),
                        Stream.of(table("Episodes", "episodes", episodes)))
                .toList();
        Map<String, Object> page = Map.of(
                "range",
                lines.isEmpty()
                        ? "No episode or OOM kill."
                        : "From " + lines.get(0).time() + " to "
                                + lines.get(lines.size() - 1).time() + ".",
                "caveat",
                caveat,
                "fleet",
                Total.of(Total.By.FLEET, lines).get(0),
                "tables",
                lines.isEmpty() ? List.of() : tables,
                "version",
                Telemetry.VERSION);
        WholeFile.replace(file, out -> Html.write(Scorecard.class, "scorecard.mustache", page, out));
    }

    private static PageTable table(String title, String style, Sheet sheet) {
        int omitted = sheet.rows().size() - MAX_ROWS_ON_PAGE;
        return new PageTable(
                title,
                style,
                sheet.headings(),
                sheet.rows().stream()
                        .limit(MAX_ROWS_ON_PAGE)
                        .map(row -> new PageRow(row.stream()
                                .map(cell -> new PageCell(cell, cell.equals("0") ? "zero" : ""))
                                .toList()))
                        .toList(),
                omitted > 0 ? omitted + " more rows are left out; the command's own output has them." : "");
    }
}
