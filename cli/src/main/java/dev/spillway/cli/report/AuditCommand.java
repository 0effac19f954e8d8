package dev.spillway.cli.report;

import dev.spillway.cli.audit.AuditFilter;
import dev.spillway.cli.audit.AuditFollower;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.audit.EpisodeSummary;
import dev.spillway.cli.audit.Scorecard;
import dev.spillway.cli.audit.Total;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.cli.ui.SavedPage;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "List decisions with their outcomes.")
public final class AuditCommand implements Callable<Integer> {
    private static final String[] HEADINGS = {
        "TIME", "DECISION", "NODE", "SCOPE", "KIND", "RULE", "POD", "RESULT", "MODE", "DETAIL"
    };

    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing new decisions. Without --since, start from now.")
    private boolean follow;

    @Option(
            names = "--summary",
            description =
                    "The scorecard: one line for each episode, with its assessment, and totals of gains, misses and costs.")
    private boolean summary;

    @Option(
            names = "--by",
            paramLabel = "GROUP",
            description = "With --summary, only the totals by fleet, pool, namespace or workload.")
    private Total.@Nullable By by;

    @Option(names = "--html", paramLabel = "FILE.html", description = "With --summary, also write it as one page.")
    private @Nullable Path html;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private AuditFilter filter;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        if (!summary && (by != null || html != null)) {
            throw new BadInputException("--by and --html go with --summary");
        }
        if (html != null) {
            source.requireNotInput(html, null);
        }
        try (History history = source.open()) {
            Span span = source.span(history);
            if (follow) {
                follow(history, span);
                return 0;
            }
            Map<String, List<Logged<Outcome>>> outcomes = history.outcomesByDecision(span);
            Consumer<Consumer<AuditRow>> rows = sink -> history.decisions(
                    span,
                    record -> sink.accept(new AuditRow(
                            record.value(), outcomes.getOrDefault(record.value().id(), List.of()))));
            if (summary) {
                summarise(rows);
                if (html != null) {
                    SavedPage.writeScorecard(history, span, filter::matches, html);
                    output.note("Wrote " + html + ".");
                }
            } else {
                Table table = begin(HEADINGS);
                rows.accept(row -> print(row, table::add));
                end(table);
            }
        }
        return 0;
    }

    private void follow(History history, Span span) {
        if (summary || !(history instanceof KafkaHistory live)) {
            throw new BadInputException("--follow reads from Kafka, and has no --summary");
        }
        begin(HEADINGS);
        Span onward = span.fromMillis() > 0 ? span : new Span(history.nowMillis(), span.toMillis(), span.nodes());
        new AuditFollower()
                .follow(
                        live.kafka(),
                        onward,
                        row -> print(
                                row,
                                cells -> output.line(Arrays.stream(cells)
                                        .map(String::valueOf)
                                        .collect(Collectors.joining("  ")))));
    }

    private void summarise(Consumer<Consumer<AuditRow>> rows) {
        EpisodeSummary episodes = new EpisodeSummary();
        rows.accept(row -> episodes.add(row, filter.matches(row)));
        Scorecard scorecard = new Scorecard(episodes.lines());
        print(by == null ? scorecard.episodes() : scorecard.totals(by));
        if (by == null
                && !output.isCsv()
                && !output.isJson()
                && !scorecard.lines().isEmpty()) {
            for (Total.By group : Total.By.values()) {
                output.line("");
                print(scorecard.totals(group));
            }
        }
        String caveat = episodes.presumed() == 0
                ? ""
                : episodes.presumed()
                        + " episode(s) have a decision with no outcome, which is scored as if no budget or guard had refused it.";
        Stream.of(caveat, scorecard.lines().isEmpty() ? "No episode or OOM kill matches." : "")
                .filter(note -> !note.isEmpty())
                .forEach(output::note);
    }

    private void print(Scorecard.Sheet sheet) {
        Table table = begin(sheet.headings().toArray(String[]::new));
        for (int row = 0; row < sheet.rows().size(); row++) {
            print(sheet.values().get(row), List.of(sheet.rows().get(row)), table::add);
        }
        end(table);
    }

    private Table begin(String[] headings) {
        if (output.isCsv()) {
            output.out()
                    .println(csv(Arrays.stream(headings)
                            .map(heading -> heading.toLowerCase(Locale.ROOT).replace(' ', '_'))
                            .toList()));
        }
        return new Table(headings);
    }

    private void print(AuditRow row, Consumer<Object[]> table) {
        if (filter.matches(row)) {
            print(row.json(), row.cells(), table);
        }
    }

    private void print(Object json, List<List<String>> lines, Consumer<Object[]> table) {
        if (output.isCsv()) {
            lines.forEach(cells -> output.out().println(csv(cells)));
        } else if (output.isJson()) {
            output.json(json);
        } else {
            lines.forEach(cells -> table.accept(cells.toArray()));
        }
    }

    private void end(Table table) {
        if (!output.isCsv() && !output.isJson()) {
            table.print(output.out());
        }
    }

    /** A spreadsheet would run a cell that begins like a formula. */
    static String csv(List<String> cells) {
        return CSVFormat.RFC4180.format(cells.stream()
                .map(cell ->
                        (cell.matches("(?s)[\\t\\r].*") || Table.printable(cell).matches("(?s)\\s*[=+@-].*") ? "'" : "")
                                + Table.printable(cell))
                .toArray());
    }
}
