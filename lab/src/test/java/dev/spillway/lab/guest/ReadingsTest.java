package dev.spillway.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.guest.Readings.Reading;
import org.junit.jupiter.api.Test;

class ReadingsTest {
    private final Readings readings = Readings.parse("""
            10.000 db 1000 5 -1 9 0 0
            10.000 leaker 0 5 7 8 1 0
            11.000 db 3000 5 -1 9 0 1
            11.000 leaker 0 5 -1 -1 1 0
            12.000 leaker 0 5 7 -1 2 0
            13.000 leaker 0 5 7 8 3 0
            14.000 leaker 0 5 7 8 4 0
            15.000 lea""");

    @Test
    void aPodThatWentAwayDoesNoWorkForTheRestOfTheRun() {
        assertThat(readings.workPerSecond("db")).isEqualTo(500);
        assertThat(readings.since(12).workPerSecond("db")).isZero();
    }

    @Test
    void aStallLastsForAsLongAsTheWorkStandsStill() {
        assertThat(readings.longestStallSeconds("db")).isZero();
        assertThat(readings.longestStallSeconds("leaker")).isEqualTo(4);
    }

    @Test
    void aLapseRunsFromTheFirstFailureToTheLastRecovery() {
        assertThat(readings.lapseSeconds("leaker", Reading::isFencedAndWalled)).contains(2.0);
        assertThat(readings.since(13).lapseSeconds("leaker", Reading::isFencedAndWalled))
                .contains(0.0);
        assertThat(readings.lapseSeconds("leaker", now -> now.fenceBytes() < 0)).isEmpty();
    }

    @Test
    void onlyFenceEventsWithinTheReadingsCount() {
        assertThat(readings.since(12).fenceEvents("leaker")).isEqualTo(2);
        assertThat(readings.fenceEvents("db")).isZero();
    }

    @Test
    void aStateHasSettledOnlyWhenItLastsToTheEnd() {
        assertThat(readings.settledSeconds("leaker", Reading::isFencedAndWalled))
                .contains(13.0);
        assertThat(readings.settledSeconds("leaker", now -> now.fenceBytes() < 0))
                .isEmpty();
    }
}
