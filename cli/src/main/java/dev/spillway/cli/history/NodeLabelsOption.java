package dev.spillway.cli.history;

import dev.spillway.collector.trace.Trace;
import dev.spillway.policy.PolicySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The flag that gives a trace's node its labels, and the opening of any input that is a file. */
public final class NodeLabelsOption {
    @Option(
            names = "--node-labels",
            paramLabel = "LABEL=VALUE",
            split = ",",
            description = "Labels for a trace's node, beside any that it recorded. They choose its pool.")
    private Map<String, String> labels = new TreeMap<>();

    public Map<String, String> labels() {
        return labels;
    }

    /** Opens a bundle, the data of `standalone`, or a trace, which that policy judges. */
    public History open(Path path, PolicySet tracePolicy) throws IOException {
        if (StoredHistory.isIn(path)) {
            return new StoredHistory(path);
        }
        return BundleFiles.looksLikeABundle(path)
                ? new Bundle(path)
                : new TraceHistory(Trace.open(path), tracePolicy, labels);
    }
}
