package dev.spillway.platform;

import dev.spillway.model.Logged;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.kafka.receiver.KafkaReceiver;
import reactor.kafka.receiver.ReceiverOffset;
import reactor.kafka.receiver.ReceiverOptions;
import reactor.util.retry.Retry;

/**
 * A member of a consumer group that hands each record to a handler, at least once. An offset is committed only when
 * the handler has finished that record and all before it. After any failure the flow rejoins at the committed offsets.
 * Nothing is dropped here but records that cannot be decoded.
 */
public final class GroupFlow<T> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupFlow.class);
    private static final int MAX_UNFINISHED_RECORDS = 512;
    private static final int MAX_WAITING_RECORDS = 256;
    private static final int PREFETCHED_POLLS = 2;
    private static final int MAX_CONSUMERS = 16;
    private static final Duration REJOIN_DELAY = Duration.ofSeconds(1);
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(500);

    /** Called on one thread, in offset order. */
    public interface Handler<T> {
        /** Starts on a record. It may block. */
        Mono<?> handle(Logged<T> record);

        /** The partition was given up, or will be read again from its committed offset. */
        default void forget(int partition) {}
    }

    private final Topic<T> topic;
    private final Handler<T> handler;
    private final Counter badRecords;
    private final Scheduler worker;
    private final Set<Integer> owned = ConcurrentHashMap.newKeySet();
    private final Queue<Integer> revoked = new ConcurrentLinkedQueue<>();
    private final Semaphore consumers = new Semaphore(MAX_CONSUMERS);
    private final Disposable subscription;

    private volatile @Nullable String problem = "joining the consumer group";

    /** Joins the group once {@code topics} has found the topics sound. */
    public GroupFlow(
            Kafka kafka, Topic<T> topic, String group, TopicWatch topics, Handler<T> handler, Telemetry telemetry) {
        this.topic = topic;
        this.handler = handler;
        badRecords = telemetry.badRecords(topic);
        worker = Schedulers.newBoundedElastic(1, Integer.MAX_VALUE, group);
        Map<String, Object> settings = kafka.consumerSettings();
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
        // Under a backlog, whatever is fetched ahead has to be copied by every garbage collection.
        settings.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 256 << 10);
        settings.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Kafka.MAX_POLL_RECORDS);
        ReceiverOptions<byte[], Supplier<T>> options = ReceiverOptions.<byte[], Supplier<T>>create(settings)
                .withValueDeserializer(topic.deserializer())
                .subscription(List.of(topic.name()))
                .consumerListener(new ReceiverOptions.ConsumerListener() {
                    @Override
                    public void consumerAdded(String id, org.apache.kafka.clients.consumer.Consumer<?, ?> consumer) {
                        consumers.acquireUninterruptibly();
                    }

                    @Override
                    public void consumerRemoved(String id, org.apache.kafka.clients.consumer.Consumer<?, ?> consumer) {
                        consumers.release();
                    }
                })
                .commitInterval(COMMIT_INTERVAL)
                .closeTimeout(Duration.ofSeconds(3))
                .maxDelayRebalance(Duration.ZERO)
                .addAssignListener(partitions -> {
                    partitions.forEach(
                            partition -> owned.add(partition.topicPartition().partition()));
                    problem = null;
                })
                .addRevokeListener(partitions -> partitions.forEach(
                        partition -> revoke(partition.topicPartition().partition())));
        subscription = Flux.interval(Duration.ZERO, Duration.ofMillis(100))
                .filter(tick -> topics.isSound())
                .next()
                .flatMapMany(tick -> session(options))
                .doOnError(this::failed)
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, REJOIN_DELAY))
                .subscribe();
        telemetry.readiness(() -> Optional.ofNullable(problem));
        telemetry.gauge(
                "assigned.partitions", "Partitions that this replica reads.", owned::size, "topic", topic.name());
    }

    /** The worker decodes too: a record is quickest to judge on the core that has just decoded it. */
    private Flux<ReceiverOffset> session(ReceiverOptions<byte[], Supplier<T>> options) {
        return KafkaReceiver.create(options)
                .receive(PREFETCHED_POLLS)
                .publishOn(worker, MAX_WAITING_RECORDS)
                .filter(record -> owned.contains(record.partition()))
                .flatMapSequential(record -> start(record).thenReturn(record.receiverOffset()), MAX_UNFINISHED_RECORDS)
                .doOnNext(ReceiverOffset::acknowledge);
    }

    private Mono<?> start(ConsumerRecord<byte[], Supplier<T>> record) {
        for (Integer partition = revoked.poll(); partition != null; partition = revoked.poll()) {
            handler.forget(partition);
        }
        Optional<Logged<T>> decoded = topic.decode(record, badRecords::increment);
        return decoded.isPresent() ? handler.handle(decoded.get()) : Mono.empty();
    }

    private void revoke(int partition) {
        if (owned.remove(partition) && !revoked.contains(partition)) {
            revoked.add(partition);
        }
    }

    private void failed(Throwable error) {
        problem = "reading " + topic.name() + " failed: " + Failures.describe(error);
        LOG.warn("Rejoining: {}", problem);
        List.copyOf(owned).forEach(this::revoke);
    }

    /** True while this replica owns a partition. */
    public boolean isActive() {
        return !owned.isEmpty();
    }

    /** Commits what is finished and leaves the group, so that another replica takes over at once. */
    @Override
    public void close() {
        subscription.dispose();
        worker.dispose();
        try {
            // The receiver commits and closes on a thread of its own.
            if (consumers.tryAcquire(MAX_CONSUMERS, 5, TimeUnit.SECONDS)) {
                consumers.release(MAX_CONSUMERS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
