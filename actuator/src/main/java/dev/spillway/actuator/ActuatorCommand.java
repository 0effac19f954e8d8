package dev.spillway.actuator;

import dev.spillway.platform.options.Commands;
import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.platform.options.PolicyOption;
import dev.spillway.platform.options.ServiceCommand;
import dev.spillway.platform.options.TrustOption;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The actuator as a service. */
@Command(
        name = "actuator",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description = "Carry out decisions. Dry-run unless --enforce. Probes are on port 9473.")
public final class ActuatorCommand extends ServiceCommand {
    @Mixin
    private KafkaOptions kafkaOptions;

    @Mixin
    private PolicyOption policy;

    @Mixin
    private ActuatorOptions options;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private TrustOption trust;

    public ActuatorCommand() {
        super("actuator", 9473);
    }

    public static void main(String[] args) {
        System.exit(Commands.of(new ActuatorCommand()).execute(args));
    }

    @Override
    protected void start(Telemetry telemetry, Resources resources) {
        options.start(
                kafkaOptions.kafka(),
                policy.watch(telemetry, resources),
                namespace.name(),
                trust.trustsSamples(),
                telemetry,
                resources);
    }
}
