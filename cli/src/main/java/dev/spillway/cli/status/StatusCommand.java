package dev.spillway.cli.status;

import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Units;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.platform.service.Failures;
import dev.spillway.policy.pause.Pause;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "status",
        description =
                "Show the fleet now, or at --until: worst headroom first, with silent collectors, open episodes and budgets.")
public final class StatusCommand implements Callable<Integer> {
    @Mixin
    private HistoryOptions source;

    @Mixin
    private Output output;

    @Mixin
    private CollectorNodes collectorNodes;

    @Mixin
    private NamespaceOption namespace;

    /** Comes before Kafka is read, so that an outage cannot hide a pause. In JSON, "paused" is null where it is not known. */
    private ObjectNode reportPause(History history) {
        ObjectNode json =
                JsonNodeFactory.instance.objectNode().putNull("paused").putNull("pause");
        if (history instanceof KafkaHistory) {
            try {
                Optional<Pause> found = CurrentCluster.pause(namespace.name());
                json.put("paused", found.isPresent());
                found.ifPresent(pause -> json.set("pause", Json.of(pause)));
                found.filter(pause -> !output.isJson())
                        .ifPresent(pause -> output.line("Spillway is PAUSED " + pause.text()));
            } catch (KubernetesClientException e) {
                output.note("warning: cannot tell whether Spillway is paused: " + Failures.describe(e));
            }
        }
        return json;
    }

    /** Only the present can be compared with the cluster. */
    private FleetStatus read(History history, Span span) {
        FleetStatus status = FleetStatus.of(history, Math.min(history.nowMillis(), span.toMillis()), span.nodes());
        if (!(history instanceof KafkaHistory) || span.toMillis() < history.nowMillis()) {
            return status;
        }
        Set<String> reporting = status.nodes().stream()
                .filter(line -> !line.silent())
                .map(FleetStatus.NodeLine::node)
                .collect(Collectors.toSet());
        return ClusterNodes.read(
                        collectorNodes,
                        reporting,
                        doubt -> output.note(
                                "warning: not compared with the cluster's nodes, so one that never reported is missing here: "
                                        + doubt))
                .map(cluster -> status.comparedWith(cluster, span.nodes()))
                .orElse(status);
    }

    private static String collector(FleetStatus.NodeLine line) {
        if (line.neverReported()) {
            return "NO REPORT in a day";
        }
        return line.silent() ? "SILENT for " + Units.seconds((double) line.lastReportSecondsAgo()) : "reporting";
    }

    private static String remedies(FleetStatus.NodeLine line) {
        if (line.remedySupport() == null) {
            return "unknown";
        }
        return line.remedySupport().equals(RemedySupport.SWITCHED_OFF) ? "off" : String.join(", ", line.remedies());
    }

    @Override
    public Integer call() throws IOException {
        try (History history = source.open()) {
            ObjectNode pause = reportPause(history);
            Span span = source.span(history);
            FleetStatus status = read(history, span);
            if (output.isJson()) {
                output.json(pause.setAll(Json.object(status)));
                return 0;
            }
            if (status.enforcesNowhere() != null) {
                output.line("Spillway enforces NOWHERE, since the policy's " + status.enforcesNowhere() + ".");
            }
            Table nodes = new Table(
                    "NODE",
                    "COLLECTOR",
                    "WORST NUMA",
                    "HEADROOM",
                    "TIME LEFT",
                    "CAUSE",
                    "UNDER PODS' LIMIT",
                    "PODS",
                    "BOUND",
                    "OPEN EPISODES",
                    "REMEDIES",
                    "UNSUPPORTED");
            for (FleetStatus.NodeLine line : status.nodes()) {
                nodes.add(
                        line.node(),
                        collector(line),
                        line.worstNumaNode(),
                        line.headroomShare() == null
                                ? null
                                : Table.bytes(line.headroomBytes()) + " (" + Math.round(100 * line.headroomShare())
                                        + "%)",
                        line.secondsLeft() == null ? null : Units.seconds((double) line.secondsLeft()),
                        line.cause(),
                        line.podsLimitBytes() == null
                                ? null
                                : Table.bytes(line.podsLimitHeadroomBytes()) + " of "
                                        + Table.bytes(line.podsLimitBytes()),
                        line.pods(),
                        line.pods() == null ? null : line.boundPods().size(),
                        String.join(", ", line.openEpisodes()),
                        remedies(line),
                        String.join(", ", line.unsupported()));
            }
            nodes.print(output.out());
            span.nodes().stream()
                    .filter(node -> status.nodes().stream()
                            .noneMatch(line -> line.node().equals(node)))
                    .sorted()
                    .forEach(node -> output.note("No node named " + node + " has reported within a day."));
            output.line("");
            Table budgets = new Table("BUDGET", "OF", "LEDGER", "USED");
            status.budgets()
                    .forEach(line -> budgets.add(
                            line.budget(),
                            line.name(),
                            line.dryRun() ? "dry-run" : "enforce",
                            line.used() + " of " + line.limit() + " in " + Units.seconds((double) line.perSeconds())));
            budgets.print(output.out());
        }
        return 0;
    }
}
