package dev.spillway.cli.pause;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.platform.options.NamespaceOption;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "resume", description = "Allow evictions and fences again, also for pods that were released by hand.")
public final class ResumeCommand implements Runnable {
    @Mixin
    private NamespaceOption namespace;

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            spec.commandLine()
                    .getOut()
                    .println(
                            new PauseSwitch(client, namespace.name()).resume()
                                    ? "Resumed."
                                    : "Evictions were not paused in the namespace " + namespace.name() + ".");
        }
    }
}
