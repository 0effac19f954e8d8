package dev.spillway.cli.replay;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Times;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.PolicyTimeline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The part of a range that can be judged again. Decisions are kept for longer than samples, and the engine needs a warm-up of
 * samples before it decides as it did then.
 *
 * @param leftOut says how much of the range that was asked for is missing; null if none is
 */
public record ReplayRange(Span span, @Nullable String leftOut) {

    /** {@code other} is a policy that will judge the samples, beside those that did. */
    public static ReplayRange of(History history, Span asked, PolicySet other) {
        long keptSinceMillis = history.coverage().keptSinceMillis();
        long startMillis = keptSinceMillis == 0
                ? 0
                : keptSinceMillis
                        + warmUpMillis(
                                history,
                                new Span(
                                        Math.max(keptSinceMillis, asked.fromMillis()), asked.toMillis(), asked.nodes()),
                                other);
        if (startMillis <= asked.fromMillis()) {
            return new ReplayRange(asked, null);
        }
        AtomicLong decisions = new AtomicLong();
        history.decisions(
                new Span(asked.fromMillis(), Math.min(asked.toMillis(), startMillis - 1), asked.nodes()),
                record -> decisions.addAndGet(record.value().kind() == Kind.POLICY ? 0 : 1));
        return new ReplayRange(
                new Span(startMillis, asked.toMillis(), asked.nodes()),
                "Left out: all before " + Times.format(startMillis) + ", with " + decisions
                        + " recorded decisions. The samples needed to judge that time have expired, or were not exported.");
    }

    private static long warmUpMillis(History history, Span span, PolicySet other) {
        AtomicLong longestMillis = new AtomicLong(Engine.wholeWarmUp(other).toMillis());
        history.decisions(span.widened(Engine.EPISODE_MEMORY, Duration.ZERO), record -> {
            Decision decision = record.value();
            if (decision.kind() == Kind.POLICY
                    && Engine.isKnownVersion(decision.origin().engineVersion())) {
                longestMillis.accumulateAndGet(
                        Engine.wholeWarmUp(PolicyTimeline.policyOf(decision)).toMillis(), Math::max);
            }
        });
        return longestMillis.get();
    }
}
