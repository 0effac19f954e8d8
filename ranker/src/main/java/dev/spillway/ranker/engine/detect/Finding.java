package dev.spillway.ranker.engine.detect;

import dev.spillway.model.Candidate;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.scope.Restraint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one rule makes of one scope. */
public sealed interface Finding {
    Finding NOTHING = new Nothing();

    /** The rule does not fire, and nobody would ask why. */
    record Nothing() implements Finding {}

    /** The rule does not fire, for a reason that {@code explain} can give. */
    record Quiet(Restraint.Reason reason) implements Finding {}

    /** Worth telling, but nobody is to go for it. */
    record Warning(Rule rule, String summary, List<Reading> readings, List<Candidate> pods) implements Finding {}

    /**
     * The scope is short.
     *
     * @param graceCapSeconds the longest grace period that would end in time, where the rule can tell
     */
    record Breach(
            Rule rule,
            String summary,
            List<Reading> readings,
            @Nullable Long graceCapSeconds,
            VictimChoice victims) implements Finding {}
}
