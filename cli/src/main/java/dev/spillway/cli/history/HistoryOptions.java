package dev.spillway.cli.history;

import dev.spillway.cli.text.Times;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose a history and a part of it. */
public final class HistoryOptions {
    @Mixin
    private KafkaOptions kafkaOptions;

    @Option(
            names = "--bundle",
            paramLabel = "FILE",
            description = "Read this bundle, trace or data folder of `standalone`, and not Kafka.")
    private @Nullable Path bundle;

    @Option(names = "--since", paramLabel = "TIME", description = "As in 2h (ago) or 2026-03-01T14:30:00Z.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Likewise.")
    private @Nullable String until;

    @Option(names = "--node", paramLabel = "NODE", split = ",", description = "Only these nodes.")
    private Set<String> nodes = new TreeSet<>();

    @Mixin
    private NodeLabelsOption nodeLabels;

    public History open() throws IOException {
        return open(null, PolicyFiles.load("default"));
    }

    /** Opens a bundle or a trace, or Kafka when there is no input. A trace is judged by that policy. */
    public History open(@Nullable Path input, PolicySet tracePolicy) throws IOException {
        Path path = input != null ? input : bundle;
        return path == null ? new KafkaHistory(kafkaOptions.kafka()) : nodeLabels.open(path, tracePolicy);
    }

    /** A bundle can be the only copy of an incident's samples. */
    public void requireNotInput(Path out, @Nullable Path input) throws IOException {
        Path path = input != null ? input : bundle;
        if (path != null && Files.exists(out) && Files.exists(path) && Files.isSameFile(path, out)) {
            throw new BadInputException("--out " + out + " is the input itself; choose another file");
        }
        if (path != null && Files.exists(out) && BundleFiles.isPartOfUnzipped(out, path)) {
            throw new BadInputException("--out " + out + " is a part of the input; choose another file");
        }
    }

    public Span span(History history) {
        long nowMillis = System.currentTimeMillis();
        Span whole = history.span();
        long fromMillis = since == null ? whole.fromMillis() : Times.parse(since, nowMillis);
        long toMillis = until == null ? whole.toMillis() : Times.parse(until, nowMillis);
        if (fromMillis > toMillis) {
            throw new BadInputException(
                    "the range is empty: it runs from " + Times.format(fromMillis) + " to " + Times.format(toMillis));
        }
        return new Span(Math.max(0, fromMillis), toMillis, nodes.isEmpty() ? whole.nodes() : Set.copyOf(nodes));
    }

    /** True when neither --since nor --until is given. */
    public boolean isWhole() {
        return since == null && until == null;
    }

    public Set<String> nodes() {
        return nodes;
    }
}
