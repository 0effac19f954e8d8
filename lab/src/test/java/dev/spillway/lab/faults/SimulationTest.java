package dev.spillway.lab.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    @ParameterizedTest
    @EnumSource
    void noSeedBreaksAnInvariant(Simulation.Budgets budgets) {
        List<Simulation.Run> runs = LongStream.range(0, 50)
                .mapToObj(seed -> Simulation.run(seed, budgets))
                .toList();
        IntStream.range(0, runs.size())
                .forEach(seed -> assertThat(runs.get(seed).violations())
                        .as("seed %d", seed)
                        .isEmpty());
        assertThat(runs.stream().mapToInt(Simulation.Run::evictions).sum()).isGreaterThan(50);
        assertThat(runs.stream().mapToInt(Simulation.Run::crashes).sum()).isGreaterThan(50);
        assertThat(runs.stream().mapToInt(Simulation.Run::remedies).sum() > 50)
                .isEqualTo(budgets == Simulation.Budgets.WITH_REMEDIES);
        assertThat(Simulation.run(7, budgets)).isEqualTo(runs.get(7));
    }

    @ParameterizedTest
    @ValueSource(longs = {2687, 5024, 6855, 9385})
    void recoveryIsExactAfterSamplesStalledOnTheirWay(long seed) {
        assertThat(Simulation.run(seed, Simulation.Budgets.TIGHT).violations()).isEmpty();
    }

    @Test
    void aLedgerThatForgetsIsCaught() {
        assertThat(LongStream.range(0, 20)
                        .mapToObj(Simulation::runWithAmnesia)
                        .flatMap(run -> run.violations().stream()))
                .anyMatch(violation -> violation.contains("budget"));
    }
}
