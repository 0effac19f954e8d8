package dev.spillway.actuator.guard;

import dev.spillway.model.Result;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Why a pod is not evicted.
 *
 * @param endsDecision true when the reason holds for every other candidate too
 * @param endsIn how long the reason lasts, where that is known
 */
public record Refusal(
        Result result,
        String detail,
        boolean endsDecision,
        @Nullable Duration endsIn) {
    public Refusal(Result result, String detail, boolean endsDecision) {
        this(result, detail, endsDecision, null);
    }
}
