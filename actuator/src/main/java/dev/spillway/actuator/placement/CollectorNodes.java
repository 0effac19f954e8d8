package dev.spillway.actuator.placement;

import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The flag that says which of the cluster's nodes are meant to have a collector. */
public final class CollectorNodes {
    @Option(
            names = "--collector-nodes",
            paramLabel = "LABEL=VALUE",
            split = ",",
            description = "Only nodes with these labels are meant to have a collector. Default: all but Windows nodes.")
    private Map<String, String> labels = new TreeMap<>();

    public boolean includes(NodeView node) {
        Map<String, String> own = node.facts().labels();
        return !"windows".equals(own.get("kubernetes.io/os")) && own.entrySet().containsAll(labels.entrySet());
    }
}
