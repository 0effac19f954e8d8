package dev.spillway.lab.rig;

import dev.spillway.model.BadInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How often which scenarios run, as the flags --quick, --runs and --only say.
 *
 * @param chosen empty for all
 */
public record Rounds(int count, List<String> chosen) {

    public static int count(boolean quick, @Nullable Integer runs) {
        int count = runs != null ? runs : quick ? 1 : 3;
        if (count < 1) {
            throw new BadInputException("--runs must be at least 1");
        }
        return count;
    }

    public static void requireKnown(String flag, List<String> names, List<String> all) {
        for (String name : names) {
            if (!all.contains(name)) {
                throw new BadInputException(flag + " " + name + " matches none of: " + String.join(", ", all));
            }
        }
    }

    public boolean includes(String scenario) {
        return chosen.isEmpty() || chosen.contains(scenario);
    }
}
