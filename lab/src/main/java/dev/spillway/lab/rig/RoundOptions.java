package dev.spillway.lab.rig;

import dev.spillway.model.BadInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose which scenarios run, and how often. */
public final class RoundOptions {
    @Option(names = "--runs", paramLabel = "N", description = "Rounds of the scenarios. Default: 3, or 1 with --quick.")
    private @Nullable Integer runs;

    @Option(
            names = "--only",
            paramLabel = "NAME",
            split = ",",
            description = "Only these scenarios. A wrong name lists them all.")
    private List<String> only = new ArrayList<>();

    public Rounds rounds(boolean quick, List<String> quickOnes, List<String> all) {
        if (quick && !only.isEmpty()) {
            throw new BadInputException("give either --quick or --only");
        }
        Rounds.requireKnown("--only", only, all);
        return new Rounds(Rounds.count(quick, runs), quick ? quickOnes : only);
    }
}
