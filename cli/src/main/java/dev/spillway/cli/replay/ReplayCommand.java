package dev.spillway.cli.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Units;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "replay", description = "Run a trace, a bundle or Kafka's samples through the engine again.")
public final class ReplayCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..*",
            paramLabel = "INPUT",
            description = "A trace (folder or .tar.gz) or a bundle; with --diff, several. Default: Kafka.")
    private List<Path> inputs = new ArrayList<>();

    @Option(
            names = "--policy",
            paramLabel = "NAME|FILE",
            description = "Default: the policies then in force; for a trace, default.")
    private @Nullable String policy;

    @Option(
            names = "--verify",
            description = "Check that every recorded decision, and no other, comes out. Exit 1 if not.")
    private boolean verify;

    @Option(names = "--diff", description = "Show what --policy would have done differently.")
    private boolean diff;

    @Option(
            names = "--exit-code",
            description = "With --diff, exit 1 if an eviction, a hold or a move differs, or if a replay cannot tell.")
    private boolean exitCode;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        if (verify && (diff || spec.commandLine().getParseResult().hasMatchedOption("--policy"))) {
            throw new BadInputException("--verify uses the recorded policies, so it takes neither --policy nor --diff");
        }
        if (diff && policy == null) {
            throw new BadInputException("--diff needs the --policy to compare with");
        }
        if (!diff && (inputs.size() > 1 || exitCode)) {
            throw new BadInputException("only --diff takes several inputs, or --exit-code");
        }
        PolicySet chosen = policy == null ? null : loadWithWarnings(policy);
        int worst = inputs.isEmpty() ? replay(null, chosen) : 0;
        for (Path input : inputs) {
            worst = Math.max(worst, replay(input, chosen));
        }
        return worst;
    }

    private PolicySet loadWithWarnings(String nameOrFile) {
        PolicyFiles.Checked checked = PolicyFiles.check(nameOrFile);
        checked.warnings()
                .forEach(warning -> spec.commandLine().getErr().println("warning: " + Table.printable(warning)));
        return checked.policies();
    }

    private int replay(@Nullable Path input, @Nullable PolicySet chosen) throws IOException {
        PolicySet standard = PolicyFiles.load("default");
        try (History history = source.open(input, standard)) {
            if (inputs.size() > 1 && !output.isJson()) {
                output.line(input + ":");
            }
            Span asked = source.span(history);
            // Whoever names a start wants all from there on verified.
            ReplayRange range = verify && asked.fromMillis() > 0
                    ? new ReplayRange(asked, null)
                    : ReplayRange.of(history, asked, requireNonNullElse(chosen, standard));
            if (range.leftOut() != null) {
                output.note(range.leftOut());
            }
            if (verify) {
                return verify(history, range.span());
            }
            boolean trace = history instanceof TraceHistory;
            int status = 0;
            if (diff) {
                status = diff(Comparison.run(history, range.span(), requireNonNull(chosen)), trace, input) && exitCode
                        ? 1
                        : 0;
            } else {
                // A trace has no past decisions, and working them out under another policy would read it twice.
                list(new Replayer(history, range.span(), standard, !trace), chosen);
            }
            if (history.foreignRecords() > 0) {
                output.note("Left out: records that cannot be read without --schema-registry, or a newer release.");
            }
            return status;
        }
    }

    private void list(Replayer replayer, @Nullable PolicySet chosen) {
        boolean json = output.isJson();
        Table table = new Table("ELAPSED", "NODE", "SCOPE", "KIND", "RULE", "POD", "SUMMARY");
        AtomicLong samples = new AtomicLong();
        AtomicLong decisions = new AtomicLong();
        replayer.run(chosen, (sample, elapsedMillis, step) -> {
            samples.incrementAndGet();
            for (Decision decision : step.decisions()) {
                decisions.incrementAndGet();
                if (json) {
                    output.json(Json.decision(decision).put("elapsedSeconds", elapsedMillis / 1e3));
                } else {
                    table.add(
                            elapsed(elapsedMillis),
                            decision.node(),
                            decision.scope(),
                            decision.kind(),
                            decision.rule(),
                            Words.subject(decision),
                            decision.summary());
                }
            }
        });
        if (!json && decisions.get() > 0) {
            table.print(output.out());
        }
        output.note(samples + " samples, " + decisions + " decisions.");
    }

    private static String elapsed(long millis) {
        return Math.round(millis / 1e3) + " s";
    }

    private int verify(History history, Span span) {
        if (history instanceof TraceHistory) {
            throw new BadInputException(
                    "a trace has no recorded decisions to verify; give a bundle, or read from Kafka");
        }
        Verifier.Report report = Verifier.verify(history, span);
        if (output.isJson()) {
            output.json(report);
        } else {
            report.problems()
                    .forEach(problem -> output.line(
                            problem.fault() + (problem.decisionId() == null ? "" : " " + problem.decisionId()) + ": "
                                    + problem.detail()));
            output.line((report.match()
                            ? "MATCH: "
                            : report.isOnlyOfOtherEngines()
                                    ? "NOT VERIFIED: "
                                    : "NO MATCH: " + report.problems().size() + " problems; ")
                    + report.decisionsMatched()
                    + " decisions reproduced from " + report.samples() + " samples"
                    + (report.unjudgedSamples() == 0
                            ? "."
                            : "; " + report.unjudgedSamples()
                                    + " newer samples had not been judged and were left out."));
        }
        return report.match() ? 0 : 1;
    }

    /** False only if the policies were seen to act alike. A trace has no wall clock, so its rows are timed from its start. */
    private boolean diff(Comparison comparison, boolean trace, @Nullable Path input) {
        List<PolicyDiff.Row> rows = comparison.rows();
        long differences = rows.stream()
                .filter(row -> row.change() != PolicyDiff.Change.SAME)
                .count();
        if (output.isJson()) {
            rows.forEach(row -> output.json(Json.object(row)
                    .put("time", Times.format(row.timeMillis()))
                    .put("input", input == null ? null : input.toString())));
        } else {
            Table table = new Table(
                    trace ? "ELAPSED" : "TIME",
                    "NODE",
                    "CHANGE",
                    "KIND",
                    "SHIFT",
                    "THEN",
                    "WITH " + policy,
                    "COMPARABLE");
            Function<PolicyDiff.@Nullable Side, String> side = each -> each == null
                    ? ""
                    : each.victim() + " (" + each.rule() + (each.enforceable() ? ")" : ", not enforced)");
            rows.forEach(row -> table.add(
                    trace ? elapsed(row.timeMillis() - comparison.startMillis()) : Times.format(row.timeMillis()),
                    row.node(),
                    row.change(),
                    row.kind(),
                    row.shiftSeconds() == null ? null : Units.seconds(row.shiftSeconds()),
                    side.apply(row.before()),
                    side.apply(row.after()),
                    row.historyValid() ? "yes" : "no"));
            table.print(output.out());
            output.note(differences + " of " + rows.size() + " evictions, holds and moves differ."
                    + (differences == 0
                            ? ""
                            : " After the first difference on a node, its samples would have been others."));
        }
        comparison.caveats().forEach(output::note);
        return differences > 0 || comparison.isInconclusive();
    }
}
