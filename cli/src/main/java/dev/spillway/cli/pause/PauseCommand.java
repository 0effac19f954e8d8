package dev.spillway.cli.pause;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.policy.pause.Pause;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "pause",
        description =
                "Stop all evictions and new moves, and take down walls and the fences of pods that are not held, until `resume` or for a set time. Decisions made meanwhile are audited as PAUSED, never queued.")
public final class PauseCommand implements Runnable {
    @Option(
            names = "--reason",
            paramLabel = "TEXT",
            defaultValue = "no reason given",
            description = "Shown in every outcome.")
    private String reason;

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "End by itself after this long, as in 2h. Default: last until `resume`.")
    private @Nullable Duration length;

    @Mixin
    private NamespaceOption namespace;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        if (reason.length() > 500) {
            throw new BadInputException("--reason is past the limit of 500 characters");
        }
        if (length != null && (length.toSeconds() < 1 || length.toDays() > 365)) {
            throw new BadInputException("--for must be between 1s and 365d");
        }
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            Pause pause = new PauseSwitch(client, namespace.name()).pause(reason, length);
            spec.commandLine().getOut().println("Paused in the namespace " + namespace.name() + " " + pause.text());
        }
    }
}
