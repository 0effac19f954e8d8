package dev.spillway.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.guard.Claim;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class RehearsalTest {
    @Test
    void itWalksAsFarAsAnEviction() {
        assertThat(Rehearsal.run(new KubernetesSerialization())).singleElement().matches(Claim::settled);
    }
}
