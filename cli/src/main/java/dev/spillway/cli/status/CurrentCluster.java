package dev.spillway.cli.status;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.policy.pause.Pause;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;

/** The current kubeconfig's cluster, for commands that also work without one. Each call throws a {@link KubernetesClientException} if it cannot be read. */
public final class CurrentCluster {
    private CurrentCluster() {}

    /** The pause that is in force in that namespace. */
    public static Optional<Pause> pause(String namespace) {
        try (KubernetesClient client = connect()) {
            return new PauseSwitch(client, namespace).inForce();
        }
    }

    static KubernetesClient connect() {
        Config config = Config.autoConfigure(null);
        if (config.getCurrentContext() == null && System.getenv("KUBERNETES_SERVICE_HOST") == null) {
            throw new KubernetesClientException("there is no kubeconfig");
        }
        return KubeCluster.connect(config);
    }
}
