package dev.spillway.platform.service;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** A flow that runs until it is closed. Closing tells it to stop, waits for it to end, and then ends its threads. */
public final class RunningFlow implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningFlow.class);

    /** Within Kubernetes' default grace period, and longer than an eviction request can take. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** For an interrupted call to return. */
    private static final Duration THREADS_PATIENCE = Duration.ofSeconds(3);

    private final Sinks.Empty<Void> stop = Sinks.empty();
    private final List<Scheduler> threads;
    private final Mono<Void> ended;

    /** Subscribes to what {@code flow} makes of the signal to stop. */
    public RunningFlow(Scheduler threads, Function<Mono<Void>, Flux<?>> flow) {
        this(List.of(threads), flow);
    }

    public RunningFlow(List<Scheduler> threads, Function<Mono<Void>, Flux<?>> flow) {
        this.threads = threads;
        ended = flow.apply(stop.asMono())
                .then()
                .doOnError(error -> LOG.error("A flow has ended for good", error))
                .onErrorComplete()
                .cache();
        ended.subscribe();
    }

    @Override
    public void close() {
        stop.tryEmitEmpty();
        ended.timeout(PATIENCE, Threads.timers()).onErrorComplete().block();
        Flux.fromIterable(threads)
                .flatMap(Scheduler::disposeGracefully)
                .then()
                .timeout(THREADS_PATIENCE, Threads.timers())
                .onErrorComplete()
                .block();
        threads.forEach(Scheduler::dispose);
    }
}
