package dev.spillway.collector.remedy;

import dev.spillway.collector.pods.RetryAfter;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.TaskHealth;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.platform.service.Watches;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** Watches one ConfigMap. While the API server is away, what was last seen stays. */
public final class MapWatch<T> implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

    private final Sinks.Many<Long> changes = Sinks.many().multicast().directBestEffort();
    private final RunningFlow flow;
    private final Function<@Nullable ConfigMap, T> reader;
    private volatile @Nullable T value;

    public MapWatch(
            KubernetesClient client,
            RetryAfter retryAfter,
            String namespace,
            String name,
            Function<@Nullable ConfigMap, T> reader,
            Telemetry telemetry) {
        this.reader = reader;
        TaskHealth health = new TaskHealth("watching " + name);
        Scheduler thread = Threads.blocking("watching " + name, 1);
        flow = new RunningFlow(
                thread,
                stop -> Watches.keep(
                                () -> new Session(client.configMaps()
                                        .inNamespace(namespace)
                                        .withField("metadata.name", name)
                                        .runnableInformer(0)),
                                START_TIMEOUT,
                                retryAfter::remaining,
                                thread,
                                health)
                        .takeUntilOther(stop));
        telemetry.readiness(() -> health.problem().map(problem -> "not watching " + name + ": " + problem));
    }

    /** Nothing until it has been read once. */
    public Optional<T> get() {
        return Optional.ofNullable(value);
    }

    Flux<Long> changes() {
        return changes.asFlux();
    }

    private synchronized void take(SharedIndexInformer<ConfigMap> informer) {
        value = reader.apply(informer.getStore().list().stream().findFirst().orElse(null));
        changes.tryEmitNext(0L);
    }

    private final class Session implements Watches.Watch, ResourceEventHandler<ConfigMap> {
        private final SharedIndexInformer<ConfigMap> informer;

        Session(SharedIndexInformer<ConfigMap> informer) {
            this.informer = informer;
        }

        @Override
        public CompletionStage<?> start() {
            return informer.addEventHandler(this).start().thenRun(() -> take(informer));
        }

        @Override
        public void check() {
            if (!informer.isWatching()
                    || informer.stopped().toCompletableFuture().isDone()) {
                throw new IllegalStateException("the watch has stopped");
            }
        }

        @Override
        public void onAdd(ConfigMap map) {
            take(informer);
        }

        @Override
        public void onUpdate(ConfigMap before, ConfigMap map) {
            take(informer);
        }

        @Override
        public void onDelete(ConfigMap map, boolean unseen) {
            take(informer);
        }

        @Override
        public void close() {
            informer.close();
        }
    }

    @Override
    public void close() {
        flow.close();
    }
}
