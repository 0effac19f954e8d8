package dev.spillway.policy.pause;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PauseTest {
    private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

    @Test
    void noConfigMapIsNoPause() {
        assertThat(Pause.read(null)).isEmpty();
    }

    @Test
    void aTimedPauseIsReadAsWrittenAndEndsAtItsEnd() {
        Pause pause = new Pause("drill", "admin", NOON, NOON.plusSeconds(60));
        assertThat(Pause.read(pause.toConfigMap())).contains(pause);
        assertThat(pause.inForceAt(NOON.plusSeconds(59))).isTrue();
        assertThat(pause.inForceAt(NOON.plusSeconds(60))).isFalse();
    }

    @Test
    void aClockThatIsBehindDoesNotDelayAPause() {
        assertThat(new Pause("drill", "admin", NOON, null).inForceAt(NOON.minusSeconds(60)))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "2h", "2026-03-01", "2026-03-01T12:00:00", "0"})
    void aPauseWhoseEndCannotBeReadNeverEnds(String until) {
        assertThat(Pause.read(new ConfigMapBuilder().addToData("until", until).build()))
                .hasValueSatisfying(
                        pause -> assertThat(pause.inForceAt(Instant.MAX)).isTrue());
    }

    @Test
    void anEmptyConfigMapIsAPauseSinceItWasMade() {
        assertThat(Pause.read(new ConfigMapBuilder()
                                .withNewMetadata()
                                .withCreationTimestamp(NOON.toString())
                                .endMetadata()
                                .build())
                        .map(Pause::text))
                .contains("since 2026-03-01T12:00:00Z by an unknown user, until `spillway resume`: no reason given");
    }
}
