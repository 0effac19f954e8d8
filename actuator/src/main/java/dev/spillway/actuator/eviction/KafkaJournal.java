package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.guard.Ledger;
import dev.spillway.actuator.guard.UnreadOutcomes;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.service.Logs;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.Guards;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** The outcomes topic on a real broker. A standby follows it too, so its ledger is ready when it takes over. */
public final class KafkaJournal implements Journal, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaJournal.class);

    private final Kafka kafka;
    private final Scheduler threads;
    private final Ledger ledger = new Ledger();
    private final Publisher publisher;
    private final TopicTail<Outcome> tail;
    private final OutcomeMetrics metrics;
    private volatile long brokerLessSteadyMillis = System.currentTimeMillis() - steadyMillis();

    public KafkaJournal(Kafka kafka, Scheduler threads, Telemetry telemetry) {
        this.threads = threads;
        this.kafka = kafka;
        publisher = new Publisher(kafka, Duration.ofSeconds(10));
        // The extra hours allow for this machine's clock being ahead of the broker's.
        long sinceMillis =
                System.currentTimeMillis() - Guards.LONGEST_MEMORY.plusHours(6).toMillis();
        Counter badRecords = telemetry.badRecords(kafka.outcomes().name());
        tail = new TopicTail<>(kafka, kafka.outcomes(), sinceMillis, ledger::add, bad -> {
            ledger.addUnread(
                    bad.offset(), UnreadOutcomes.Entry.of(bad.timeMillis(), bad.foreign(), bad.key(), bad.headers()));
            badRecords.increment();
        });
        telemetry.readiness(() -> tail.isCaughtUp()
                ? Optional.empty()
                : Optional.of("reading the ledger from " + kafka.outcomes().name()));
        metrics = new OutcomeMetrics(telemetry);
    }

    @Override
    public Logged<Outcome> append(Outcome outcome) {
        long sentMillis = steadyMillis();
        Logged<Outcome> stored = requireNonNull(publisher
                .send(kafka.outcomes(), outcome.node(), outcome, null, UnreadOutcomes.headersOf(outcome))
                .block());
        // Counting from before the send errs late, so a slow acknowledgement can never make a decision look fresher.
        brokerLessSteadyMillis = stored.timeMillis() - sentMillis;
        metrics.count(stored, ledger.remedies());
        try (MDC.MDCCloseable unused = MDC.putCloseable(Logs.DECISION_ID, outcome.decisionId())) {
            LOG.info(
                    "{}{} {} on {} {}",
                    outcome.dryRun() ? "[dry-run] " : "",
                    outcome.result(),
                    outcome.pod() == null ? "decision" : outcome.pod().path(),
                    outcome.node(),
                    outcome.detail());
        }
        tail.awaitOffset(stored.offset());
        return stored;
    }

    /** Readies the producer for an intent that may be days away. The topic must exist. */
    public void prepare() {
        publisher.prepare(kafka.outcomes());
    }

    /** Waits until the ledger holds all that was written before this replica started. */
    @Override
    public Ledger ledger() {
        tail.awaitOffset(-1);
        return ledger;
    }

    @Override
    public long nowMillis() {
        return brokerLessSteadyMillis + steadyMillis();
    }

    private static long steadyMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public Mono<Void> after(Duration time) {
        return Mono.delay(time, Threads.timers()).publishOn(threads).then();
    }

    @Override
    public void close() {
        tail.close();
        publisher.close();
    }
}
