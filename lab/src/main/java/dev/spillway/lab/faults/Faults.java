package dev.spillway.lab.faults;

import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.spillway.collector.remedy.MoveKeeper;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The evidence on faults. */
@Command(
        name = "lab/faults",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Run the seeded simulation, then break real processes under a reporting fleet. Takes about 25 minutes.")
public final class Faults implements Callable<Integer> {
    @Option(names = "--quick", description = "300 seeds, 100 nodes and three faults.")
    private boolean quick;

    @Option(names = "--seeds", description = "Default: 10000.")
    private @Nullable Integer seeds;

    @Option(names = "--first-seed", defaultValue = "0", description = "With --seeds 1, repeats one run.")
    private long firstSeed;

    @Option(names = "--no-processes", description = "The simulation alone.")
    private boolean noProcesses;

    public static void main(String[] args) {
        System.exit(Commands.of(new Faults()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        int count = requireNonNullElse(seeds, quick ? 300 : 10_000);
        if (count < 1 || firstSeed + count < firstSeed) {
            throw new BadInputException("--seeds must be at least 1, and the last seed must fit in 64 bits");
        }
        // The simulated collectors refuse thousands of orders, as they should, and would warn of each.
        ((Logger) LoggerFactory.getLogger(MoveKeeper.class)).setLevel(Level.ERROR);
        Scorecard scorecard = new Scorecard();
        scorecard.heading("Fault or invariant", "Result");
        for (Simulation.Budgets budgets : Simulation.Budgets.values()) {
            simulate(scorecard, count, budgets);
        }
        if (!noProcesses) {
            try (Resources resources = new Resources().closedOnExit()) {
                new ProcessFaults(scorecard, resources, quick ? 100 : 1000).run(quick);
            }
        }
        return scorecard.exitCode();
    }

    private void simulate(Scorecard scorecard, int count, Simulation.Budgets budgets) {
        String variant = "budgets " + budgets.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        List<Simulation.Run> runs = LongStream.range(firstSeed, firstSeed + count)
                .parallel()
                .mapToObj(seed -> {
                    Simulation.Run run = Simulation.run(seed, budgets);
                    run.violations()
                            .forEach(violation ->
                                    System.err.println("seed " + seed + ", " + variant + ": " + violation));
                    return run;
                })
                .toList();
        long broken = runs.stream().filter(run -> !run.violations().isEmpty()).count();
        scorecard.row(
                broken == 0,
                "simulation, " + count + " seeds, " + variant,
                broken + " break an invariant; "
                        + runs.stream().mapToInt(Simulation.Run::evictions).sum() + " evictions, "
                        + runs.stream().mapToInt(Simulation.Run::remedies).sum() + " fences and moves, "
                        + runs.stream().mapToInt(Simulation.Run::crashes).sum() + " actuator crashes");
    }
}
