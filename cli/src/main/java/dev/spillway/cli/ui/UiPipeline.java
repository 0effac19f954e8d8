package dev.spillway.cli.ui;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Plausibility;
import dev.spillway.model.section.SectionChain;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Topic;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Threads;
import dev.spillway.ranker.engine.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Keeps a fleet's state up to date, and tells waiting pages when it has changed. A decision or an outcome wakes them at once, and
 * samples wake them once a second. Nothing is queued for a page: it gets the state as it is when it asks.
 */
public final class UiPipeline implements AutoCloseable {
    /** A node that has been silent for this long is taken to have left the cluster. */
    private static final Duration FORGET_AFTER = Duration.ofHours(1);

    private static final Duration USUAL_REACH = Duration.ofDays(7);
    private static final Duration GATHER = Duration.ofMillis(100);
    private static final int PROBE_MILLIS = 3_000;
    private static final long LATE_MILLIS = 10_000;

    /** {@code view} is null where there is no such view. */
    record Answer(
            long version,
            Source source,
            Banner banner,
            @Nullable Object view) {}

    private final FleetState fleet = new FleetState(row -> true);
    private final Resources resources = new Resources();
    private final Sinks.Many<Boolean> news = Sinks.many().multicast().directBestEffort();
    private final Sinks.Many<Long> versions = Sinks.many().replay().latestOrDefault(0L);
    private final AtomicLong version = new AtomicLong();
    private final List<TopicTail<?>> tails = new ArrayList<>();
    private final Lookups lookups;
    private final @Nullable Boolean evicts;
    private @Nullable Source stored;
    private @Nullable Banner banner;
    private long bannerVersion;
    private long lateSampleSeenMillis;
    private @Nullable Admin admin;
    private Supplier<Optional<String>> outage = Optional::empty;

    private UiPipeline(History history, Span span, @Nullable Boolean evicts) {
        this.evicts = evicts;
        lookups = resources.add(new Lookups(history, span, fleet, this::changed));
        Flux<?> ticks = history instanceof KafkaHistory ? Threads.ticks(Duration.ofSeconds(1)) : Flux.never();
        Disposable flow = Flux.<Object>merge(
                        ticks,
                        news.asFlux().onBackpressureLatest().concatMap(any -> Mono.delay(GATHER, Threads.timers()), 0))
                .publishOn(Threads.timers(), 1)
                .subscribe(any -> versions.tryEmitNext(version.incrementAndGet()));
        resources.add(flow::dispose);
    }

    /** Reads a bundle or a trace whole, before it returns. */
    public static UiPipeline ofStored(History history, Span span, String name) {
        UiPipeline pipeline = new UiPipeline(history, span, null);
        pipeline.fleet.readAudit(history, span);
        history.samples(span, pipeline.fleet::addSample);
        pipeline.stored = Source.stored(history, pipeline.fleet, name);
        return pipeline;
    }

    /** Follows the topics, with the incidents since the span's start, or of the last week. It returns at once, even with the broker away. */
    public static UiPipeline following(Kafka kafka, Span span, @Nullable Boolean evicts) {
        UiPipeline pipeline = new UiPipeline(new KafkaHistory(kafka), span, evicts);
        pipeline.follow(kafka, span);
        return pipeline;
    }

    private void follow(Kafka kafka, Span span) {
        long nowMillis = System.currentTimeMillis();
        long sinceMillis = span.fromMillis() > 0 ? span.fromMillis() : nowMillis - USUAL_REACH.toMillis();
        Predicate<String> shown = node -> span.nodes().isEmpty() || span.nodes().contains(node);
        tail(kafka, kafka.decisions(), sinceMillis - Engine.EPISODE_MEMORY.toMillis(), record -> {
            if (record.value().kind() == Kind.POLICY
                    || (record.timeMillis() >= sinceMillis
                            && shown.test(record.value().node()))) {
                fleet.addDecision(record.value());
                changed();
            }
        });
        tail(kafka, kafka.outcomes(), sinceMillis, record -> {
            fleet.addOutcome(record);
            changed();
        });
        tail(kafka, kafka.capacity(), nowMillis - FORGET_AFTER.toMillis(), record -> {
            if (shown.test(record.value().node())) {
                fleet.heardOf(record.value().node(), record.timeMillis());
            }
        });
        tail(kafka, kafka.samples(), nowMillis - SectionChain.MAX_AGE.toMillis(), record -> {
            long readMillis = System.currentTimeMillis();
            lateSampleSeenMillis = readMillis - record.timeMillis() > LATE_MILLIS ? readMillis : lateSampleSeenMillis;
            if (shown.test(record.value().node()) && Plausibility.isPossible(record.value())) {
                lookups.follow(fleet.addSample(record));
            }
        });
        resources.add(() -> Optional.ofNullable(admin).ifPresent(client -> client.close(Duration.ZERO)));
        outage = resources.add(new PeriodicTask("broker-check", Duration.ofSeconds(1), () -> probe(kafka)))::problem;
    }

    private <T> void tail(Kafka kafka, Topic<T> topic, long sinceMillis, Consumer<Logged<T>> sink) {
        tails.add(resources.add(new TopicTail<>(
                kafka,
                topic,
                sinceMillis,
                record -> {
                    synchronized (fleet) {
                        sink.accept(record);
                    }
                },
                bad -> {})));
    }

    /** A consumer cannot tell an outage from silence. */
    private void probe(Kafka kafka) {
        admin = admin == null ? kafka.admin() : admin;
        try {
            admin.describeTopics(List.of(kafka.decisions().name()), new DescribeTopicsOptions().timeoutMs(PROBE_MILLIS))
                    .allTopicNames()
                    .get();
        } catch (ExecutionException e) {
            throw new KafkaException(
                    e.getCause() instanceof UnknownTopicOrPartitionException
                            ? "The topic " + kafka.decisions().name()
                                    + " does not exist. Check --topic-prefix, or run spillway topics"
                            : "Kafka at " + kafka.bootstrapServers() + " cannot be read",
                    e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        synchronized (fleet) {
            fleet.forgetNodesSilentSince(
                    Math.min(System.currentTimeMillis(), fleet.newestMillis()) - FORGET_AFTER.toMillis());
        }
    }

    private void changed() {
        synchronized (news) {
            news.tryEmitNext(true);
        }
    }

    /** Stops the page's clock, as when a demo has ended. */
    public void freeze(String why) {
        synchronized (fleet) {
            stored = new Source(Source.State.STORED, why, fleet.newestMillis(), evicts);
        }
        changed();
    }

    /** Completes when the state is no longer the one of that version. */
    Mono<Long> changeFrom(long seen) {
        return versions.asFlux().filter(latest -> latest != seen).next();
    }

    Answer answer(Query query) {
        long latest = version.get();
        synchronized (fleet) {
            Source source = source();
            if (banner == null || bannerVersion != latest) {
                banner = Banner.of(fleet, source);
                bannerVersion = latest;
            }
            return new Answer(
                    latest,
                    source,
                    banner,
                    Views.of(fleet, source, query, lookups).orElse(null));
        }
    }

    private Source source() {
        if (stored != null) {
            return stored;
        }
        long nowMillis = System.currentTimeMillis();
        Optional<String> problem = outage.get();
        if (problem.isPresent()) {
            return new Source(Source.State.LOST, problem.get(), fleet.newestMillis(), evicts);
        }
        return nowMillis - lateSampleSeenMillis < PROBE_MILLIS
                        || !tails.stream().allMatch(TopicTail::isCaughtUp)
                ? new Source(Source.State.CATCHING_UP, "", fleet.newestMillis(), evicts)
                : new Source(Source.State.LIVE, "", nowMillis, evicts);
    }

    @Override
    public void close() {
        resources.close();
    }
}
