package dev.spillway.cli.export;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Times;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Save a time range of some nodes as one bundle, which outlives the topics' retention.")
public final class ExportCommand implements Callable<Integer> {
    @Option(names = "--out", required = true, paramLabel = "FILE.zip", description = "The bundle to write.")
    private Path out;

    @Option(names = "--force", description = "Replace the file if it exists.")
    private boolean force;

    @Option(
            names = "--compact",
            description =
                    "Keep pods as changes: several times smaller and quicker to replay, but other Avro tools see few of the pods.")
    private boolean compact;

    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        boolean json = output.isJson();
        source.requireNotInput(out, null);
        if (!force && Files.isRegularFile(out) && Files.size(out) > 0) {
            throw new BadInputException(
                    out + " exists, and may be the only copy of its samples; pass --force to replace it");
        }
        try (History history = source.open()) {
            Span span = source.span(history);
            Map<String, Long> records = BundleWriter.write(history, span, out, compact);
            if (json) {
                output.json(Map.of("file", out.toString(), "records", records));
            } else {
                output.line("Wrote " + out + " (" + Units.bytes((double) Files.size(out)) + "): "
                        + records.entrySet().stream()
                                .map(file ->
                                        file.getValue() + " " + file.getKey().replace(".avro", ""))
                                .collect(Collectors.joining(", "))
                        + ".");
            }
            long keptSinceMillis = history.coverage().keptSinceMillis();
            if (keptSinceMillis > span.fromMillis()) {
                output.note(
                        "warning: samples are complete only from " + Times.format(keptSinceMillis)
                                + ". The bundle has all that is left of the time before, which can be audited but not replayed.");
            }
            if (history.foreignRecords() > 0) {
                output.note("error: the bundle lacks " + history.foreignRecords()
                        + " records that need --schema-registry, or a newer release.");
                return 1;
            }
            if (records.getOrDefault("samples.avro", 0L) == 0) {
                output.note(
                        "warning: the bundle has no samples. Check --node and the range; samples expire sooner than decisions.");
            }
        }
        return 0;
    }
}
