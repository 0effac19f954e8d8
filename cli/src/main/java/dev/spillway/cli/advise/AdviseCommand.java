package dev.spillway.cli.advise;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Units;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "advise",
        description =
                "Suggest memory requests, tell leaks from plateaus, and list nodes that are lopsided or promised too much.")
public final class AdviseCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "INPUT",
            description = "A trace or a bundle. Default: Kafka's last 24 hours.")
    private @Nullable Path input;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            split = ",",
            description = "Only workloads in these namespaces.")
    private Set<String> namespaces = new TreeSet<>();

    @Option(names = "--pools", description = "Only the nodes, by pool. JSON gives either these or the workloads.")
    private boolean pools;

    @Option(
            names = "--policy",
            paramLabel = "NAME|FILE",
            description = "Whose pools to use. Default: those of the policy in force.")
    private @Nullable String policy;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        boolean json = output.isJson();
        PolicySet given = PolicyFiles.load(policy == null ? "default" : policy);
        Survey survey = new Survey(namespaces);
        List<NodeUse.Finding> findings;
        try (History history = source.open(input, given)) {
            Span span = history instanceof KafkaHistory && source.isWhole()
                    ? new Span(
                            history.nowMillis() - Duration.ofDays(1).toMillis(),
                            history.nowMillis(),
                            source.span(history).nodes())
                    : source.span(history);
            history.samples(span, survey::add);
            history.willBeJudgedBy(given);
            findings = survey.findings(
                    policy != null || history instanceof TraceHistory
                            ? given
                            : history.policyAt(Math.min(span.toMillis(), history.nowMillis())));
        }
        if (survey.nodeCount() == 0) {
            throw new BadInputException("the range has no samples with pods; check --node, --since and --until");
        }
        if (survey.workloadCount() == 0 && !namespaces.isEmpty()) {
            throw new BadInputException(
                    "the range has no pod in " + String.join(" or ", namespaces) + "; check --namespace");
        }
        List<Advice> advice = survey.advice();
        if (json) {
            (pools ? findings : advice).forEach(output::json);
        } else {
            printWorkloads(pools ? List.of() : advice);
            printNodes(pools || namespaces.isEmpty() ? findings : List.of());
        }
        output.note("Read " + survey.workloadCount() + " workloads on " + survey.nodeCount()
                + " nodes. Those that need no change are not listed.");
        return 0;
    }

    private void printWorkloads(List<Advice> advice) {
        if (advice.isEmpty()) {
            return;
        }
        Table table = new Table("WORKLOAD", "CHANGE", "PODS", "REQUEST", "PEAK", "SEEN FOR", "SUGGESTED", "DATA");
        advice.forEach(each -> table.add(
                path(each),
                each.change(),
                each.pods(),
                Table.bytes(each.requestBytes()),
                Table.bytes(each.peakBytes()),
                Units.seconds((double) each.seenSeconds()),
                Table.bytes(each.suggestedRequestBytes()),
                each.littleData() ? "little" : "enough"));
        table.print(output.out());
        output.line("");
        for (Advice each : advice) {
            output.line(path(each) + ": " + each.advice()
                    + (each.grew() == null ? "" : " What grew is " + each.grew().text() + "."));
            if (each.patch() != null) {
                output.line(
                        "  " + (each.command() != null ? each.command() : "Merge into its manifest: " + each.patch()));
            }
        }
        output.line("");
    }

    private static String path(Advice advice) {
        return advice.namespace() + "/" + advice.kind() + "/" + advice.name();
    }

    private void printNodes(List<NodeUse.Finding> findings) {
        if (!findings.isEmpty()) {
            Table table = new Table("POOL", "NODE", "PROBLEM", "SCOPE", "SEEN FOR", "DATA", "ADVICE");
            findings.forEach(each -> table.add(
                    each.pool(),
                    each.node(),
                    each.problem(),
                    each.scope(),
                    Units.seconds((double) each.seenSeconds()),
                    each.littleData() ? "little" : "enough",
                    each.advice()));
            table.print(output.out());
        }
    }
}
