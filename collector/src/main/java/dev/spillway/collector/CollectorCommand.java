package dev.spillway.collector;

import dev.spillway.platform.options.Commands;
import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.platform.options.PolicyOption;
import dev.spillway.platform.options.ServiceCommand;
import dev.spillway.platform.options.TrustOption;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The collector as a service. */
@Command(
        name = "collector",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Publish this node's memory readings to Kafka, and with --remedies keep its fences. Probes are on port 9471.")
public final class CollectorCommand extends ServiceCommand {

    @Mixin
    private KafkaOptions kafkaOptions;

    @Mixin
    private CollectorOptions options;

    @Mixin
    private PolicyOption policy;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private TrustOption trust;

    public CollectorCommand() {
        super("collector", 9471);
    }

    public static void main(String[] args) {
        System.exit(Commands.of(new CollectorCommand()).execute(args));
    }

    @Override
    protected void start(Telemetry telemetry, Resources resources) throws IOException {
        options.start(
                kafkaOptions.kafka(),
                policy.watch(telemetry, resources),
                namespace.name(),
                trust.trustsSamples(),
                telemetry,
                resources);
    }
}
