package dev.spillway.actuator.eviction;

import dev.spillway.model.Decision;
import java.util.concurrent.ArrayBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** Runs {@link FollowUps} beside the evictions, which must never wait for one. A failure, an overflow or a restart loses it. */
public final class FollowUpQueue {
    public static final int MAX_CONCURRENT = 4;

    private static final Logger LOG = LoggerFactory.getLogger(FollowUpQueue.class);
    private static final int MAX_WAITING = 512;

    private final Sinks.Many<Decision> waiting =
            Sinks.many().unicast().onBackpressureBuffer(new ArrayBlockingQueue<>(MAX_WAITING));

    public synchronized void offer(Decision decision) {
        if (waiting.tryEmitNext(decision) == Sinks.EmitResult.FAIL_OVERFLOW) {
            LOG.warn("Could not follow up the decision {}: too many are waiting", decision.id());
        }
    }

    /** It never ends. Subscribe once. */
    public Mono<Void> run(ActuatorContext context, Scheduler threads) {
        return waiting.asFlux()
                .flatMap(
                        decision -> FollowUps.of(context, decision)
                                .subscribeOn(threads)
                                .doOnError(error -> LOG.warn(
                                        "Could not follow up the decision {}: {}", decision.id(), error.getMessage()))
                                .onErrorComplete(),
                        MAX_CONCURRENT)
                .then();
    }
}
