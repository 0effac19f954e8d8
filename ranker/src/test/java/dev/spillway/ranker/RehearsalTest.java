package dev.spillway.ranker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Candidate;
import org.junit.jupiter.api.Test;

class RehearsalTest {
    @Test
    void reachesAnEviction() {
        assertThat(Rehearsal.run())
                .isNotEmpty()
                .allSatisfy(
                        decision -> assertThat(decision.candidates()).first().matches(Candidate::cause));
    }
}
