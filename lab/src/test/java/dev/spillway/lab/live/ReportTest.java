package dev.spillway.lab.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.live.Report.Fate;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
    private static final Fate HELD = new Fate("leaker", 4.0, true, false, null, "");

    @ParameterizedTest
    @CsvSource({
        "spike, 0.95, , true",
        "spike, 0.949, , false",
        "huge-pages, 0.8, , true",
        "huge-pages, 0.799, , false",
        "swing, 1, 0.97, true",
        "swing, 1, 0.969, false",
        "stream-read, 1, 1.1, true",
        "stream-read, 1, 1.11, false",
        "machine, 1, 3, true",
        "machine, 1, 3.1, false",
        "daemon-reload, 1, 2, true",
        "daemon-reload, 0.9, 2, false",
        "daemon-reload, 1, , false",
        "collector-killed, 1, 25, true",
        "collector-killed, 1, 26, false",
        "collector-stopped, 1, , false"
    })
    void eachTargetHasItsLine(String scenario, double neighbourSpeed, @Nullable Double figure, boolean met) {
        assertThat(misses(scenario, new Report(neighbourSpeed, List.of(), List.of(), List.of(HELD), figure))
                        .isEmpty())
                .isEqualTo(met);
    }

    @ParameterizedTest
    @CsvSource({
        "saver-evicted, 4, true, 0, true",
        "saver-evicted, 4, true, 137, false",
        "saver-evicted, 4, true, , false",
        "saver-evicted, , true, 0, false",
        "saver-evicted, 4, false, 0, false",
        "saver-deleted, 4, false, 0, true",
        "saver-deleted, 4, true, 0, false"
    })
    void aCleanExitCountsOnlyFromAHoldThatEndedAsTheScenarioSays(
            String scenario, @Nullable Double heldSeconds, boolean evicted, @Nullable Integer exitCode, boolean met) {
        Fate saver = new Fate("saver", heldSeconds, true, evicted, exitCode, "");

        assertThat(misses(scenario, new Report(1, List.of(), List.of(), List.of(saver), null))
                        .isEmpty())
                .isEqualTo(met);
    }

    @Test
    void harmToAnotherPodMissesEveryTarget() {
        assertThat(Scenario.ALL)
                .allSatisfy(scenario -> assertThat(
                                new Report(1, List.of("db"), List.of(), List.of(HELD), 1.0).misses(scenario))
                        .contains("db was killed or evicted"));
    }

    @Test
    void aLeakThatFittedProvesNothing() {
        Fate fitted = new Fate("leaker", null, false, false, null, "");

        assertThat(misses("leak-1", new Report(1, List.of(), List.of(), List.of(fitted), null)))
                .containsExactly("the leak neither met a fence nor ended");
    }

    private static List<String> misses(String name, Report report) {
        return report.misses(Scenario.ALL.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow());
    }
}
