package dev.spillway.cli.ui;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Sample;
import dev.spillway.platform.service.Failures;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;

/**
 * Reads samples on demand, one read at a time, and remembers the latest few answers. A live timeline is read once, and then
 * follows the samples as they come. Callers hold the fleet's lock.
 */
final class Lookups implements Details, AutoCloseable {
    private static final int MAX_KEPT = 16;
    private static final int MAX_NODES_FOR_ADVICE = 5;
    private static final Duration NODE_WINDOW = Duration.ofMinutes(15);
    private static final Duration ADVICE_WINDOW = Duration.ofHours(1);
    private static final Duration ADVICE_LASTS = Duration.ofMinutes(5);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private static final class Read<T> {
        private final Disposable.Swap work = Disposables.swap();
        private volatile Found<T> found;
        private volatile long expiryMillis = Long.MAX_VALUE;

        Read(Optional<T> meanwhile) {
            found = new Found<>(meanwhile, true, "");
        }
    }

    /** A timeline, and the samples that belong in it. */
    private record Feed(Timeline timeline, Span span, Predicate<Sample> takes) {}

    private final History history;
    private final Span range;
    private final FleetState fleet;
    private final Runnable onFound;
    private final Scheduler thread = Threads.blocking("lookups", 1);
    private final Map<String, Read<Timeline>> timelines = new LinkedHashMap<>(MAX_KEPT, 0.75f, true);
    private final Map<String, Read<Advisor.Suggestion>> advice = new LinkedHashMap<>(MAX_KEPT, 0.75f, true);
    private final Map<String, Feed> feeds = new HashMap<>();

    /** {@code range} is the part of a stored history that is shown. */
    Lookups(History history, Span range, FleetState fleet, Runnable onFound) {
        this.history = history;
        this.range = range;
        this.fleet = fleet;
        this.onFound = onFound;
    }

    /** Takes each whole sample as it comes. */
    void follow(Logged<Sample> sample) {
        for (Feed feed : feeds.values()) {
            if (feed.span().has(sample.timeMillis(), sample.value().node())
                    && feed.takes().test(sample.value())) {
                feed.timeline().add(sample, fleet.policies());
            }
        }
    }

    @Override
    public Found<Timeline> ofNode(NodeNow node) {
        Timeline timeline = new Timeline(history instanceof KafkaHistory ? NODE_WINDOW.toMillis() : Long.MAX_VALUE);
        return timeline(
                "node " + node.name(),
                node.partitions(),
                new Feed(timeline, latest(NODE_WINDOW, List.of(node)), sample -> true));
    }

    @Override
    public Found<Timeline> ofIncident(IncidentLog.Entry incident) {
        Origin origin = incident.first().origin();
        String key = "incident " + incident.line().incident();
        Feed feed = new Feed(
                new Timeline(Long.MAX_VALUE),
                Details.around(incident),
                sample -> Objects.equals(sample.bootId(), origin.bootId()));
        Feed earlier = feeds.get(key);
        if (earlier != null && !earlier.span().equals(feed.span())) {
            if (fleet.newestMillis() <= earlier.span().toMillis()) {
                feeds.put(key, new Feed(earlier.timeline(), feed.span(), feed.takes()));
            } else {
                // It has missed the samples since its end.
                timelines.remove(key);
            }
        }
        return timeline(key, Set.of(origin.partition()), feed);
    }

    private Found<Timeline> timeline(String key, Set<Integer> partitions, Feed feed) {
        PolicySet policies = fleet.policies();
        Found<Timeline> found = remembered(timelines, key, () -> {
            feeds.put(key, feed);
            return start(Optional.of(feed.timeline()), Long.MAX_VALUE, () -> {
                history.samples(feed.span(), partitions, sample -> {
                    if (feed.takes().test(sample.value())) {
                        feed.timeline().add(sample, policies);
                    }
                });
                return Optional.of(feed.timeline());
            });
        });
        feeds.keySet().retainAll(timelines.keySet());
        return found;
    }

    @Override
    public Found<Advisor.Suggestion> adviceFor(String workload, List<NodeNow> nodes) {
        boolean live = history instanceof KafkaHistory;
        List<NodeNow> asked = nodes.stream().limit(MAX_NODES_FOR_ADVICE).toList();
        Span span = live ? latest(ADVICE_WINDOW, asked) : range;
        Set<Integer> partitions =
                asked.stream().flatMap(node -> node.partitions().stream()).collect(Collectors.toSet());
        return remembered(
                advice,
                workload,
                () -> start(
                        Optional.empty(),
                        live ? System.currentTimeMillis() + ADVICE_LASTS.toMillis() : Long.MAX_VALUE,
                        () -> {
                            Advisor advisor = new Advisor(Set.of(workload.split("/", -1)[0]));
                            history.samples(span, partitions, advisor::add);
                            return Optional.ofNullable(advisor.suggestions().get(workload));
                        }));
    }

    private Span latest(Duration window, List<NodeNow> nodes) {
        return new Span(
                history instanceof KafkaHistory
                        ? Math.max(0, fleet.newestMillis() - window.toMillis())
                        : range.fromMillis(),
                range.toMillis(),
                nodes.stream().map(NodeNow::name).collect(Collectors.toSet()));
    }

    private static <T> Found<T> remembered(Map<String, Read<T>> reads, String key, Supplier<Read<T>> start) {
        Read<T> read = reads.get(key);
        if (read == null || read.expiryMillis < System.currentTimeMillis()) {
            read = start.get();
            reads.put(key, read);
        }
        if (reads.size() > MAX_KEPT) {
            requireNonNull(reads.remove(reads.keySet().iterator().next())).work.dispose();
        }
        return read.found;
    }

    private <T> Read<T> start(Optional<T> meanwhile, long expiryMillis, Callable<Optional<T>> call) {
        Read<T> read = new Read<>(meanwhile);
        read.work.update(Threads.call(thread, call)
                .doFinally(signal -> onFound.run())
                .subscribe(
                        value -> {
                            read.found = new Found<>(value, false, "");
                            read.expiryMillis = expiryMillis;
                        },
                        failure -> {
                            read.found = new Found<>(
                                    meanwhile, false, "The samples cannot be read: " + Failures.describe(failure));
                            read.expiryMillis = System.currentTimeMillis() + RETRY_AFTER.toMillis();
                        }));
        return read;
    }

    @Override
    public void close() {
        thread.dispose();
    }
}
