package dev.spillway.cli.report;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.ui.SavedPage;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "Write one self-contained HTML file for an incident review.")
public final class ReportCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "INPUT", description = "A trace or a bundle. Default: Kafka.")
    private @Nullable Path input;

    @Option(names = "--out", required = true, paramLabel = "FILE.html", description = "The report to write.")
    private Path out;

    @Option(
            names = "--policy",
            paramLabel = "NAME|FILE",
            defaultValue = "default",
            description = "The policy that judges a trace.")
    private String policy;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        boolean json = output.isJson();
        source.requireNotInput(out, input);
        try (History history = source.open(input, PolicyFiles.load(policy))) {
            SavedPage.writeReport(history, source.span(history), out);
        }
        if (json) {
            output.json(Map.of("file", out.toString()));
        } else {
            output.note("Wrote " + out + ".");
        }
        return 0;
    }
}
