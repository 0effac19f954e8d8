package dev.spillway.actuator.eviction;

import java.time.Duration;
import reactor.core.publisher.Mono;

/** Lets a refused decision wait for its guard or its budget. */
public interface Waiting {
    /** Gives true after that time if the eviction is still needed, and false as soon as that is in doubt. It does so on a thread that may block. */
    Mono<Boolean> isStillNeededAfter(Duration time);
}
