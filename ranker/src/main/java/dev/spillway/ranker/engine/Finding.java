package dev.spillway.ranker.engine;

import dev.spillway.model.Candidate;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one rule makes of one scope. */
sealed interface Finding {
    /** The rule does not fire. */
    record Quiet(Restraint.Reason reason) implements Finding {}

    /** Worth telling, but nobody is to go for it. */
    record Warning(Rule rule, String summary, List<Reading> readings, List<Candidate> pods) implements Finding {}

    /**
     * The scope is short.
     *
     * @param horizonSeconds how far ahead growth counts towards need and relief
     * @param graceCapSeconds the longest grace period that would end in time, where the rule can tell
     * @param accounted false when pods are not what took the memory
     * @param helps whether removing that pod would help anyone else
     */
    record Breach(
            Rule rule,
            String summary,
            List<Reading> readings,
            long needBytes,
            double horizonSeconds,
            @Nullable Long graceCapSeconds,
            boolean accounted,
            Predicate<Resident> helps)
            implements Finding {}
}
