package dev.spillway.actuator;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Tells a decision that waits for a guard when to stop waiting. Any later decision on its node, other than a warning or one on a container's own limit,
 * knows better whether an eviction is still needed. And offsets are acknowledged in order, so one that waits must not let
 * so many pile up behind it that fetching stops.
 */
final class LaterDecisions {
    static final int MAX_BEHIND = 100;

    private record Seen(String node, Sinks.Empty<Void> overtaken) {}

    private final Deque<Seen> recent = new ArrayDeque<>();

    /** Takes the decisions in order. The result completes when that one is overtaken. */
    synchronized Mono<Void> add(Decision decision) {
        if (decision.kind() != Kind.WARN && !decision.rule().isOfOwnLimit()) {
            recent.stream()
                    .filter(seen -> seen.node().equals(decision.node()))
                    .forEach(seen -> seen.overtaken().tryEmitEmpty());
        }
        if (recent.size() == MAX_BEHIND) {
            recent.removeFirst().overtaken().tryEmitEmpty();
        }
        Sinks.Empty<Void> overtaken = Sinks.empty();
        recent.addLast(new Seen(decision.node(), overtaken));
        return overtaken.asMono();
    }
}
