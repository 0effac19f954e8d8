package dev.spillway.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.Logged;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic by offset, outside any consumer group, so it moves nobody's offsets. One thread may use it. */
public final class TopicReader<T> implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Topic<T> topic;
    private final Consumer<Unreadable> onBad;
    private final KafkaConsumer<byte[], Supplier<T>> consumer;

    /** {@code onBad} runs for each record that cannot be decoded. */
    public TopicReader(Kafka kafka, Topic<T> topic, Consumer<Unreadable> onBad) {
        this(kafka, topic, onBad, POLL);
    }

    /** For ranges that are already written. It never waits at the log's end, so following a topic with it would spin. */
    public static <T> TopicReader<T> ofRanges(Kafka kafka, Topic<T> topic, Consumer<Unreadable> onBad) {
        return new TopicReader<>(kafka, topic, onBad, Duration.ZERO);
    }

    /** For following a topic from one seek. The broker answers as soon as it has a record, and an idle reader asks seldom. */
    static <T> TopicReader<T> following(Kafka kafka, Topic<T> topic, Consumer<Unreadable> onBad) {
        return new TopicReader<>(kafka, topic, onBad, Duration.ofMillis(500));
    }

    private TopicReader(Kafka kafka, Topic<T> topic, Consumer<Unreadable> onBad, Duration fetchWait) {
        this.topic = topic;
        this.onBad = onBad;
        Map<String, Object> settings = kafka.consumerSettings();
        // A fetch that waits at the log's end delays the next seek by as much.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) fetchWait.toMillis());
        settings.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Kafka.MAX_POLL_RECORDS);
        consumer = new BoundedConsumer<>(settings, topic.deserializer());
    }

    public List<Integer> partitions() {
        List<Integer> partitions = consumer.partitionsFor(topic.name()).stream()
                .map(PartitionInfo::partition)
                .sorted()
                .toList();
        if (partitions.isEmpty()) {
            throw new KafkaException("the topic " + topic.name()
                    + " does not exist; check --topic-prefix, or on a new broker run `spillway topics`");
        }
        return partitions;
    }

    public long firstOffset(int partition) {
        return requireNonNull(consumer.beginningOffsets(List.of(key(partition))).get(key(partition)));
    }

    public long endOffset(int partition) {
        return requireNonNull(consumer.endOffsets(List.of(key(partition))).get(key(partition)));
    }

    /** The first offset at or after that time, or the end. */
    public long offsetAt(int partition, long timeMillis) {
        long end = endOffset(partition);
        OffsetAndTimestamp found = consumer.offsetsForTimes(Map.of(key(partition), Math.max(0, timeMillis)))
                .get(key(partition));
        return found == null ? end : found.offset();
    }

    /** Passes on the records from one offset up to, but not including, another. */
    public void read(int partition, long fromOffset, long toOffset, Consumer<Logged<T>> sink) {
        read(partition, fromOffset, toOffset, key -> true, sink);
    }

    /** The same, without the cost of decoding the records of other keys. */
    public void read(int partition, long fromOffset, long toOffset, Predicate<String> keys, Consumer<Logged<T>> sink) {
        if (fromOffset >= toOffset) {
            return;
        }
        seek(Map.of(partition, fromOffset));
        long progressNanos = System.nanoTime();
        while (consumer.position(key(partition)) < toOffset) {
            for (ConsumerRecord<byte[], Supplier<T>> record : consumer.poll(POLL)) {
                if (record.offset() < toOffset
                        && keys.test(record.key() == null ? "" : new String(record.key(), UTF_8))) {
                    topic.decode(record, onBad).ifPresent(sink);
                }
                progressNanos = System.nanoTime();
            }
            if (System.nanoTime() - progressNanos > Kafka.CALL_TIMEOUT.toNanos()) {
                throw new KafkaException("the broker stopped delivering " + topic.name());
            }
        }
    }

    /** Passes on every record from that time to the present end, one partition after another. */
    public void readSince(long timeMillis, Consumer<Logged<T>> sink) {
        for (int partition : partitions()) {
            read(partition, offsetAt(partition, timeMillis), endOffset(partition), sink);
        }
    }

    /** Sets where {@link #poll} goes on from, by partition. */
    public void seek(Map<Integer, Long> offsets) {
        consumer.assign(offsets.keySet().stream().map(this::key).toList());
        offsets.forEach((partition, offset) -> consumer.seek(key(partition), offset));
    }

    /** Waits briefly for more records. After a failure, seek before polling again. */
    public void poll(Consumer<Logged<T>> sink) {
        for (ConsumerRecord<byte[], Supplier<T>> record : consumer.poll(POLL)) {
            topic.decode(record, onBad).ifPresent(sink);
        }
    }

    long position(int partition) {
        return consumer.position(key(partition));
    }

    private TopicPartition key(int partition) {
        return new TopicPartition(topic.name(), partition);
    }

    @Override
    public void close() {
        // An interrupt is how a follower is stopped, and would make the close fail.
        boolean interrupted = Thread.interrupted();
        consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ofSeconds(1)));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
