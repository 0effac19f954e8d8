package dev.spillway.actuator.kube;

import dev.spillway.platform.service.Failures;
import dev.spillway.policy.pause.Pause;
import dev.spillway.policy.pause.Releases;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes the ConfigMap of a {@link Pause}. No chart renders it, so GitOps does not undo a pause. */
public record PauseSwitch(KubernetesClient client, String namespace) {
    /** The pause that is in force now. Throws if it cannot be read. */
    public Optional<Pause> inForce() {
        return Pause.read(configMap().get()).filter(pause -> pause.inForceAt(Instant.now()));
    }

    /** Why evictions are paused, if they are. Unreadable means paused. */
    public Optional<String> reason() {
        try {
            return inForce().map(pause -> "paused: " + pause.reason());
        } catch (KubernetesClientException e) {
            return Optional.of("paused, because the ConfigMap " + namespace + "/" + Pause.NAME + " cannot be read: "
                    + Failures.describe(e));
        }
    }

    public void pause(String reason) {
        pause(reason, null);
    }

    /** Pauses for that long, or with null, until resumed. It replaces any earlier pause. */
    public Pause pause(String reason, @Nullable Duration length) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Pause pause = new Pause(reason, user(), now, length == null ? null : now.plus(length));
        client.configMaps()
                .inNamespace(namespace)
                .resource(pause.toConfigMap())
                .createOr(existing -> existing.update());
        return pause;
    }

    /** Adds that key to the {@link Releases}. */
    public void release(String key) {
        ConfigMap known = releases().get();
        Resource<ConfigMap> next =
                client.configMaps().inNamespace(namespace).resource(Releases.with(known, key, Instant.now()));
        if (known == null) {
            next.create();
        } else {
            next.update();
        }
    }

    /** Also ends the releases by hand. Returns false if there was no pause. */
    public boolean resume() {
        if (releases().get() != null) {
            releases().delete();
        }
        return !configMap().delete().isEmpty();
    }

    private Resource<ConfigMap> releases() {
        return client.configMaps().inNamespace(namespace).withName(Releases.NAME);
    }

    /** Kubernetes tells a client its name only from 1.28 on, and a pause must not fail for want of one. */
    private String user() {
        try {
            return client.resource(new SelfSubjectReview())
                    .create()
                    .getStatus()
                    .getUserInfo()
                    .getUsername();
        } catch (KubernetesClientException e) {
            return "the local user " + System.getProperty("user.name");
        }
    }

    private Resource<ConfigMap> configMap() {
        return client.configMaps().inNamespace(namespace).withName(Pause.NAME);
    }
}
