package dev.spillway.ranker.partition;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.DecisionHeaders;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Outbox;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.kafka.TopicReader;
import dev.spillway.platform.service.Logs;
import dev.spillway.platform.service.Telemetry;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import reactor.core.publisher.Mono;

/** The samples and decisions topics on a real broker. Threads take turns to read. */
public final class KafkaLog implements PartitionJudge.Log, Outbox<Decision>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaLog.class);

    /** A day of five for each of 10,000 nodes. Past it, an old warning may be given again. */
    private static final int MAX_KEPT_WARNINGS = 50_000;

    private final Kafka kafka;
    private final Publisher publisher;
    private final KeptReader<Decision> decisions;
    private final KeptReader<Sample> samples;
    private final DecisionCounters counters;

    /** These three are touched only while {@code decisions} is in use. */
    private final NavigableMap<Long, Decision> warnings = new TreeMap<>();

    private long warningsFromOffset = Long.MAX_VALUE;
    private long warningsToOffset;

    public KafkaLog(Kafka kafka, Telemetry telemetry) {
        this.kafka = kafka;
        publisher = new Publisher(kafka, Duration.ofSeconds(10));
        Counter badDecisions = telemetry.badRecords(kafka.decisions().name());
        decisions =
                new KeptReader<>(() -> TopicReader.ofRanges(kafka, kafka.decisions(), bad -> badDecisions.increment()));
        // Bad samples were counted when they were first judged.
        samples = new KeptReader<>(() -> TopicReader.ofRanges(kafka, kafka.samples(), bad -> {}));
        counters = new DecisionCounters(telemetry);
    }

    @Override
    public void decisionsSince(long timeMillis, Consumer<Decision> sink) {
        decisions.use(reader -> reader.readSince(timeMillis, record -> sink.accept(record.value())));
    }

    /** A day of decisions is read once, and from then on only what is new, however many partitions are recovered. */
    @Override
    public void warningsSince(long timeMillis, Consumer<Decision> sink) {
        decisions.use(reader -> {
            long startOffset = reader.offsetAt(0, timeMillis);
            long endOffset = reader.endOffset(0);
            if (startOffset < warningsFromOffset || endOffset < warningsToOffset) {
                warnings.clear();
                warningsFromOffset = startOffset;
                warningsToOffset = startOffset;
            }
            reader.read(0, Math.max(startOffset, warningsToOffset), endOffset, record -> {
                if (record.value().kind() == Kind.WARN) {
                    warnings.put(record.offset(), record.value());
                }
            });
            warningsFromOffset = startOffset > warningsToOffset ? startOffset : warningsFromOffset;
            warningsToOffset = endOffset;
            while (warnings.size() > MAX_KEPT_WARNINGS) {
                warnings.pollFirstEntry();
            }
            warnings.tailMap(startOffset).values().forEach(sink);
        });
    }

    @Override
    public void samplesBefore(int partition, long timeMillis, long offset, Consumer<Logged<Sample>> sink) {
        samples.use(reader -> reader.read(partition, reader.offsetAt(partition, timeMillis), offset, sink));
    }

    @Override
    public void declare(Decision record) {
        send(record).block();
    }

    /** The record's time is its sample's, so that the topic can be searched by the broker's clock alone. */
    @Override
    public Mono<Logged<Decision>> send(Decision decision) {
        return publisher
                .send(
                        kafka.decisions(),
                        decision.node(),
                        decision,
                        decision.origin().timeMillis(),
                        DecisionHeaders.of(decision))
                .doOnNext(record -> report(record.value()));
    }

    private void report(Decision decision) {
        counters.count(decision);
        try (MDC.MDCCloseable unused = MDC.putCloseable(Logs.DECISION_ID, decision.id())) {
            LOG.info("{} {}", (decision.kind() + " " + decision.node()).strip(), decision.summary());
        }
    }

    @Override
    public void close() {
        decisions.close();
        samples.close();
        publisher.close();
    }
}
