package dev.spillway.cli.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.testkit.Records;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncidentLogTest {
    private static final PodRef POD = new PodRef("uid", "apps", "a", "Deployment/a");
    private final IncidentLog log = new IncidentLog(row -> true);

    private static Decision evict(String id, long timeMillis) {
        return Records.evict(id, "node-" + id, timeMillis, Records.candidate(POD, true));
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void anOutcomeJoinsItsDecisionWhicheverComesFirst(boolean outcomeFirst) {
        Logged<Outcome> outcome = new Logged<>(
                0,
                0,
                1,
                new Outcome(
                        "d",
                        "d",
                        "node-d",
                        0,
                        Result.EVICTED,
                        false,
                        POD,
                        null,
                        true,
                        false,
                        0,
                        null,
                        "",
                        null,
                        null,
                        null));
        if (!outcomeFirst) {
            log.addDecision(evict("d", 1));
            assertThat(log.all().get(0).line().costs().evictions()).isZero();
        }
        log.addOutcome(outcome);
        log.addDecision(evict("d", 1));

        assertThat(log.all()).singleElement().satisfies(entry -> {
            assertThat(entry.rows()).hasSize(1);
            assertThat(entry.line().costs().evictions()).isOne();
        });
    }

    @Test
    void whenItIsFullTheOldestGoAndItSaysSo() {
        int fitting = IncidentLog.MAX_WEIGHT / 11;
        IntStream.rangeClosed(1, fitting + 2).forEach(number -> log.addDecision(evict("d" + number, number)));

        assertThat(log.find("d2")).isEmpty();
        assertThat(log.find("d3")).isPresent();
        assertThat(log.droppedUntilMillis()).isEqualTo(2);
    }
}
