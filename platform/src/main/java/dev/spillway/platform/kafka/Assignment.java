package dev.spillway.platform.kafka;

import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * One unbroken spell in which this replica owns a partition. A partition that is revoked and given back has a new one,
 * so neither a record nor any state from the first spell can pass for the second's.
 */
public final class Assignment {
    private final Sinks.Empty<Void> end = Sinks.empty();
    private final int partition;
    private volatile boolean current = true;

    public Assignment(int partition) {
        this.partition = partition;
    }

    public int partition() {
        return partition;
    }

    public boolean isCurrent() {
        return current;
    }

    public Mono<Void> ended() {
        return end.asMono();
    }

    public void end() {
        current = false;
        end.tryEmitEmpty();
    }
}
