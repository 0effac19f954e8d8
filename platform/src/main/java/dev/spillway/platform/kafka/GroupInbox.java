package dev.spillway.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.spillway.platform.service.Failures;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.kafka.receiver.KafkaReceiver;
import reactor.kafka.receiver.ReceiverOptions;
import reactor.kafka.receiver.ReceiverRecord;
import reactor.kafka.receiver.internals.ConsumerFactory;

/** A member of a real consumer group. */
public final class GroupInbox<T> implements Inbox<T>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupInbox.class);
    private static final int PREFETCHED_POLLS = 2;
    private static final long MAX_UNACKNOWLEDGED_BYTES = 8 << 20;
    private static final int MAX_CONSUMERS = 16;
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(500);
    private static final Duration TOPICS_CHECK_PERIOD = Duration.ofMillis(100);

    private static final ConsumerFactory BOUNDED_CONSUMERS = new ConsumerFactory() {
        @Override
        public <K, V> Consumer<K, V> createConsumer(ReceiverOptions<K, V> options) {
            return new BoundedConsumer<>(options.consumerProperties(), requireNonNull(options.valueDeserializer()));
        }
    };

    private record Fetched<T>(long epoch, Supplier<T> value) implements Supplier<T> {
        @Override
        public T get() {
            return value.get();
        }
    }

    /** Making a consumer reads key stores and resolves names. */
    private final Scheduler joining = Threads.blocking("join-group", 1);

    private final Topic<T> topic;
    private final Map<String, Object> settings;
    private final TopicWatch topics;
    private final Counter badRecords;
    private final Semaphore consumers = new Semaphore(MAX_CONSUMERS);
    private volatile Assignments latest = new Assignments();
    private volatile @Nullable String problem = "joining the consumer group";

    /** It joins the group once {@code topics} has found the topics sound. */
    public GroupInbox(Kafka kafka, Topic<T> topic, String group, TopicWatch topics, Telemetry telemetry) {
        this.topic = topic;
        this.topics = topics;
        badRecords = telemetry.badRecords(topic.name());
        settings = kafka.consumerSettings();
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
        // Until the group sees a new partition, nobody judges the nodes that have moved to it. Kafka's default is 5
        // minutes.
        settings.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, 5_000);
        // Under a backlog, whatever is fetched ahead has to be copied by every garbage collection.
        settings.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 256 << 10);
        settings.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Kafka.MAX_POLL_RECORDS);
        telemetry.readiness(() -> Optional.ofNullable(problem));
        telemetry.gauge(
                "assigned.partitions",
                "Partitions that this replica reads.",
                () -> latest.size(),
                "topic",
                topic.name());
    }

    @Override
    public Flux<Delivery<T>> receive() {
        return Threads.ticks(TOPICS_CHECK_PERIOD)
                .filter(tick -> topics.isSound())
                .next()
                .thenMany(Flux.using(Assignments::new, this::session, Assignments::revokeAll));
    }

    private Flux<Delivery<T>> session(Assignments assignments) {
        latest = assignments;

        ByteAllowance allowance = new ByteAllowance(MAX_UNACKNOWLEDGED_BYTES);
        return KafkaReceiver.create(BOUNDED_CONSUMERS, options(assignments))
                .receive(PREFETCHED_POLLS)
                .subscribeOn(joining, false)
                .concatMap(record -> {
                    Delivery<T> delivery = delivery(assignments, record);
                    return delivery == null
                            ? Mono.empty()
                            : allowance.admit(delivery, Math.max(0, record.serializedValueSize()));
                });
    }

    private @Nullable Delivery<T> delivery(Assignments assignments, ReceiverRecord<byte[], Supplier<T>> record) {
        // A record with no value meets no deserializer, so its epoch is unknown. The next record's commit covers it.
        Fetched<T> fetched = record.value() instanceof Fetched<T> stamped ? stamped : null;
        return assignments
                .of(record.partition(), fetched == null ? Long.MAX_VALUE : fetched.epoch())
                .map(assignment -> new Delivery<>(
                        assignment,
                        onBad -> topic.decode(record, onBad.andThen(bad -> badRecords.increment())),
                        fetched == null ? () -> {} : record.receiverOffset()::acknowledge))
                .orElse(null);
    }

    private ReceiverOptions<byte[], Supplier<T>> options(Assignments assignments) {
        Deserializer<Supplier<T>> values = topic.deserializer();
        return ReceiverOptions.<byte[], Supplier<T>>create(settings)
                .withValueDeserializer(
                        (name, bytes) -> new Fetched<>(assignments.epoch(), values.deserialize(name, bytes)))
                .subscription(List.of(topic.name()))
                .consumerListener(new ReceiverOptions.ConsumerListener() {
                    @Override
                    public void consumerAdded(String id, Consumer<?, ?> consumer) {
                        consumers.acquireUninterruptibly();
                    }

                    @Override
                    public void consumerRemoved(String id, Consumer<?, ?> consumer) {
                        consumers.release();
                    }
                })
                .commitInterval(COMMIT_INTERVAL)
                .closeTimeout(Duration.ofSeconds(3))
                .maxDelayRebalance(Duration.ZERO)
                .addAssignListener(partitions -> {
                    partitions.forEach(partition ->
                            assignments.assign(partition.topicPartition().partition()));
                    problem = null;
                })
                .addRevokeListener(partitions -> partitions.forEach(partition ->
                        assignments.revoke(partition.topicPartition().partition())));
    }

    @Override
    public void failed(Throwable error) {
        problem = "reading " + topic.name() + " failed: " + Failures.describe(error);
        LOG.warn("Rejoining: {}", problem);
    }

    /** True while this replica owns a partition. */
    public boolean isActive() {
        return latest.size() > 0;
    }

    /** Once the flow has ended, waits for its consumer to commit and leave the group, so that another replica takes over at once. */
    @Override
    public void close() {
        try {
            if (consumers.tryAcquire(MAX_CONSUMERS, 5, TimeUnit.SECONDS)) {
                consumers.release(MAX_CONSUMERS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            joining.dispose();
        }
    }
}
