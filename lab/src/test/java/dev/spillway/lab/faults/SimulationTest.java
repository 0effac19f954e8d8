package dev.spillway.lab.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void noSeedBreaksAnInvariant() {
        List<Simulation.Run> runs =
                LongStream.range(0, 150).mapToObj(Simulation::run).toList();
        IntStream.range(0, runs.size())
                .forEach(seed -> assertThat(runs.get(seed).violations())
                        .as("seed %d", seed)
                        .isEmpty());
        assertThat(runs.stream().mapToInt(Simulation.Run::evictions).sum()).isGreaterThan(300);
        assertThat(runs.stream().mapToInt(Simulation.Run::crashes).sum()).isGreaterThan(300);
        assertThat(Simulation.run(7)).isEqualTo(runs.get(7));
    }

    @Test
    void aLedgerThatForgetsIsCaught() {
        assertThat(LongStream.range(0, 20)
                        .mapToObj(Simulation::runWithAmnesia)
                        .flatMap(run -> run.violations().stream()))
                .anyMatch(violation -> violation.contains("budget"));
    }
}
