package dev.spillway.cli.demo;

import dev.spillway.actuator.ActuatorOptions;
import dev.spillway.collector.CollectorOptions;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.platform.options.PolicyOption;
import dev.spillway.platform.options.ServiceCommand;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.RankerPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Everything in one process, for one machine. */
@Command(
        name = "standalone",
        description =
                "Run a broker and the three services against this machine and the current kubeconfig. Probes are on port 9470.")
public final class StandaloneCommand extends ServiceCommand {
    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            defaultValue = "spillway-data",
            description = "Where the broker keeps the topics. Default: ${DEFAULT-VALUE}.")
    private Path dataDir;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            defaultValue = "9092",
            description = "The broker's port on 127.0.0.1. Default: ${DEFAULT-VALUE}.")
    private int kafkaPort;

    @Option(
            names = "--broker-for",
            paramLabel = "HOST",
            description =
                    "Run only the broker, for a trial, on every address and with no authentication. Clients must reach it by this name.")
    private @Nullable String brokerFor;

    @Mixin
    private PolicyOption policyOption;

    @Mixin
    private CollectorOptions collector;

    @Mixin
    private ActuatorOptions actuator;

    @Mixin
    private NamespaceOption namespace;

    public StandaloneCommand() {
        super("standalone", 9470);
    }

    @Override
    protected void start(Telemetry telemetry, Resources resources) throws IOException {
        if (brokerFor != null) {
            resources.add(new EmbeddedBroker(dataDir, kafkaPort, EmbeddedBroker.openTo(brokerFor, kafkaPort)));
            return;
        }
        Supplier<PolicySet> policy = policyOption.watch(telemetry, resources);
        Kafka kafka =
                resources.add(new EmbeddedBroker(dataDir, kafkaPort, Map.of())).withTopics(1);
        resources.add(RankerPipeline.start(kafka, policy, telemetry, sample -> {}));
        // The broker is on loopback, so no other node can write a sample.
        actuator.start(kafka, policy, namespace.name(), true, telemetry, resources);
        collector.start(kafka, policy, namespace.name(), true, telemetry, resources);
    }
}
