package dev.spillway.cli.history;

import dev.spillway.cli.text.Progress;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Topic;
import dev.spillway.platform.kafka.TopicReader;
import dev.spillway.platform.kafka.TopicSetup;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The topics as they are now. */
public final class KafkaHistory implements History {
    /** Enough for every built-in policy. */
    static final Duration USUAL_WARM_UP = Duration.ofMinutes(5);

    private final Kafka kafka;

    public KafkaHistory(Kafka kafka) {
        this.kafka = kafka;
    }

    public Kafka kafka() {
        return kafka;
    }

    @Override
    public Span span() {
        return Span.ALL;
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public Coverage coverage() {
        AtomicLong keptSinceMillis = new AtomicLong();
        try (TopicSetup admin = new TopicSetup(kafka);
                TopicReader<Sample> reader = TopicReader.ofRanges(kafka, kafka.samples(), bad -> {})) {
            for (int partition : reader.partitions()) {
                long first = reader.firstOffset(partition);
                if (first > 0 && first < reader.endOffset(partition)) {
                    reader.read(
                            partition,
                            first,
                            first + 1,
                            sample -> keptSinceMillis.accumulateAndGet(
                                    WholeSamples.wholeSinceMillis(sample.timeMillis()), Math::max));
                }
            }
            return new Coverage(admin.committedOffsets(kafka.rankerGroup(), kafka.samples()), keptSinceMillis.get());
        }
    }

    @Override
    public void samples(Span span, Consumer<Logged<Sample>> sink) {
        read(kafka.samples(), WholeSamples.reach(span), true, Progress.of("samples", new WholeSamples(span, sink)));
    }

    @Override
    public void samples(Span span, Set<Integer> partitions, Consumer<Logged<Sample>> sink) {
        WholeSamples whole = new WholeSamples(span, sink);
        try (TopicReader<Sample> reader = TopicReader.ofRanges(kafka, kafka.samples(), bad -> {})) {
            for (int partition : partitions) {
                reader.read(
                        partition,
                        reader.offsetAt(partition, WholeSamples.reach(span).fromMillis()),
                        reader.offsetAt(partition, span.toMillis() + 1),
                        span.nodes()::contains,
                        whole);
            }
        }
    }

    /** Decisions are in the order of their writing, not of their times, so the read goes on to the end. */
    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        read(kafka.decisions(), span, false, Progress.of("decisions", Limits.firstOfEach(span, sink)));
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        read(kafka.outcomes(), span, true, Progress.of("outcomes", outcome -> {
            if (span.has(outcome.timeMillis(), outcome.value().node())) {
                sink.accept(outcome);
            }
        }));
    }

    @Override
    public long foreignRecords() {
        return Stream.of(kafka.samples(), kafka.decisions(), kafka.outcomes())
                .mapToLong(topic -> topic.codec().foreignRecords())
                .sum();
    }

    /** From the capacity topic, which is small. */
    @Override
    public Map<String, Long> lastReports(Span span) {
        Map<String, Long> times = new TreeMap<>();
        read(kafka.capacity(), span, true, capacity -> {
            if (span.has(capacity.timeMillis(), capacity.value().node())) {
                times.put(capacity.value().node(), capacity.timeMillis());
            }
        });
        return times;
    }

    private <T> void read(Topic<T> topic, Span span, boolean ordered, Consumer<Logged<T>> sink) {
        try (TopicReader<T> reader = TopicReader.ofRanges(kafka, topic, bad -> {})) {
            for (int partition : reader.partitions()) {
                long end = ordered ? reader.offsetAt(partition, span.toMillis() + 1) : reader.endOffset(partition);
                reader.read(partition, reader.offsetAt(partition, span.fromMillis()), end, sink);
            }
        }
    }

    @Override
    public void close() {
        // Each read has its own consumer.
    }
}
