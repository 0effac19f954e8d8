package dev.spillway.actuator;

import dev.spillway.actuator.eviction.Announcer;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.Confirmation;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.actuator.eviction.PodAlerts;
import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.pods.PodFields;
import dev.spillway.policy.pods.PodFiles;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The actuator's flags, and the running actuator that they describe. */
public final class ActuatorOptions {
    private static final Logger LOG = LoggerFactory.getLogger(ActuatorOptions.class);

    @Option(names = "--enforce", description = "Evict. Without this, every request is a dry run.")
    private boolean enforce;

    @Option(
            names = "--pretend-cluster",
            paramLabel = "FILE",
            description = "Act on an in-memory cluster of the pods in this PodList, and on no real one.")
    private @Nullable Path pretendPods;

    @Option(
            names = "--events-in-dry-run",
            description = "Write Events for what a dry run finds too. They say that it is one.")
    private boolean eventsInDryRun;

    @Option(
            names = "--ui-url",
            paramLabel = "URL",
            description = "Where people reach `spillway ui`. Events link to it.")
    private String pageUrl = "";

    @Mixin
    private CollectorNodes collectorNodes;

    public void start(
            Kafka kafka,
            Supplier<PolicySet> policy,
            String namespace,
            boolean trustSamples,
            Telemetry telemetry,
            Resources resources) {
        if (!pageUrl.matches("(https?://[!-~&&[^#?@]]{1,200})?")) {
            throw new BadInputException(
                    "--ui-url must be an http or https URL of at most 200 characters, with no login, query or fragment");
        }
        LOG.info(
                enforce
                        ? "Enforcing: pods will be evicted"
                        : "[dry-run] Nothing will be evicted; pass --enforce to evict");
        Cluster cluster = pretendPods != null
                ? new MemoryCluster(PodFiles.read(pretendPods, PodFields::withoutBulk))
                : resources.add(new KubeCluster(Config.autoConfigure(null), namespace, telemetry, pageUrl));
        Confirmation confirmation =
                !trustSamples && cluster instanceof Confirmation real ? real : Confirmation.TRUSTING;
        Fleet fleet = new Fleet();
        resources.add(ActuatorPipeline.start(
                kafka,
                cluster,
                policy,
                enforce,
                new Announcer(cluster, eventsInDryRun, new PodAlerts(telemetry)),
                confirmation,
                fleet,
                telemetry));
        telemetry.gauge(
                "actuator.nodes.without.collector",
                "Ready nodes that are meant to have a collector, and have not reported for two minutes.",
                () -> cluster.nodes().stream()
                        .filter(node -> node.ready()
                                && collectorNodes.includes(node)
                                && !fleet.hasHeardFrom(node.name(), System.currentTimeMillis()))
                        .count());
    }
}
