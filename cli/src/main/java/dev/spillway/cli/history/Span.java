package dev.spillway.cli.history;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import java.time.Duration;
import java.util.Set;

/** A time range, both ends included, and some nodes; all of them when the set is empty. */
public record Span(long fromMillis, long toMillis, Set<String> nodes) {
    public static final Span ALL = new Span(0, Long.MAX_VALUE / 2, Set.of());

    public boolean has(long timeMillis, String node) {
        return timeMillis >= fromMillis && timeMillis <= toMillis && (nodes.isEmpty() || nodes.contains(node));
    }

    /** A POLICY record belongs to every node. */
    public boolean has(Decision decision) {
        return decision.kind() == Kind.POLICY
                ? new Span(fromMillis, toMillis, Set.of()).has(decision.origin().timeMillis(), "")
                : has(decision.origin().timeMillis(), decision.node());
    }

    public Span widened(Duration before, Duration after) {
        return new Span(Math.max(0, fromMillis - before.toMillis()), toMillis + after.toMillis(), nodes);
    }
}
