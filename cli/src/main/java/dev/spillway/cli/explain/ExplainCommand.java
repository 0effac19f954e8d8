package dev.spillway.cli.explain;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Times;
import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "explain", description = "Say why a pod was evicted, or with --node and --at, why nothing was.")
public final class ExplainCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "DECISION|NAMESPACE/POD",
            description = "A decision's id, or the start of it, or a pod.")
    private @Nullable String subject;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "With --node: the moment to explain, such as that of an OOM kill.")
    private @Nullable String at;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        if (subject != null
                ? at != null || subject.isBlank()
                : at == null || source.nodes().size() != 1) {
            throw new BadInputException("give a decision's id, or NAMESPACE/POD, or one --node with --at");
        }
        try (History history = source.open()) {
            if (subject == null) {
                Inaction inaction = Inaction.at(
                        history,
                        source.nodes().iterator().next(),
                        Times.parse(requireNonNull(at), System.currentTimeMillis()));
                if (output.isJson()) {
                    ObjectNode json = Json.object(inaction);
                    json.putArray("recorded")
                            .addAll(inaction.recorded().stream()
                                    .map(AuditRow::json)
                                    .toList());
                    output.json(json);
                } else {
                    inaction.print(output);
                }
                return 0;
            }
            Optional<Explanation> found = Explanation.find(history, source.span(history), subject);
            if (found.isEmpty()) {
                output.note(
                        subject.contains("/")
                                ? "No decision in this range mentions " + subject
                                        + ". Decisions outside it, or past their retention, were not read."
                                : "No decision in this range has the id " + subject
                                        + ". For a pod, write NAMESPACE/POD.");
                return 1;
            }
            if (output.isJson()) {
                output.json(found.get()
                        .row()
                        .json()
                        .put("aftermath", found.get().aftermath())
                        .set("caused", Json.of(found.get().caused())));
            } else {
                if (subject.contains("/")) {
                    output.line(found.get().verdictOn(subject));
                }
                found.get().lines().forEach(output::line);
            }
            return 0;
        }
    }
}
