package dev.spillway.lab.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SampleGapsTest {
    @Test
    void aStallThatOutlastsTheRunCountsInFull() {
        assertThat(longestFrom10To20(9.0, 10.0, 11.0, 42.0, 100.0)).isEqualTo(31);
    }

    @Test
    void stallsOutsideTheRunDoNotCount() {
        assertThat(longestFrom10To20(1.0, 11.0, 13.0, 16.0, 18.0, 20.0, 50.0)).isEqualTo(3);
    }

    @Test
    void aRunWithNoSampleIsOneGap() {
        assertThat(longestFrom10To20(5.0, 25.0)).isEqualTo(15);
    }

    private static double longestFrom10To20(Double... uptimes) {
        return SampleGaps.longestSeconds(new TreeSet<>(List.of(uptimes)), 10, 20);
    }
}
