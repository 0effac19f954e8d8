package dev.spillway.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.Logged;
import dev.spillway.platform.service.Threads;
import dev.spillway.wire.Codec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.kafka.sender.KafkaSender;
import reactor.kafka.sender.SenderOptions;
import reactor.kafka.sender.SenderRecord;

/** Appends records, keyed by node. A record that is not acknowledged within the deadline fails; the caller decides what that means. */
public final class Publisher implements AutoCloseable {
    private final SenderOptions<byte[], byte[]> options;
    private final Duration deadline;
    private @Nullable KafkaSender<byte[], byte[]> sender;

    public Publisher(Kafka kafka, Duration deadline) {
        this(kafka, deadline, Duration.ZERO);
    }

    /** Records that are sent within {@code linger} of each other share a batch, and are compressed together. */
    public Publisher(Kafka kafka, Duration deadline, Duration linger) {
        this.deadline = deadline;
        int deadlineMillis = (int) deadline.toMillis();
        Map<String, Object> settings = kafka.settings();
        settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, (int) linger.toMillis());
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, deadlineMillis);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, deadlineMillis - (int) linger.toMillis());
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, deadlineMillis);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * Codec.MAX_RECORD_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Codec.MAX_RECORD_BYTES);
        settings.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
        settings.putIfAbsent(ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 1);
        options = SenderOptions.<byte[], byte[]>create(settings)
                .closeTimeout(deadline)
                .stopOnError(false);
    }

    /** A sender remembers for good that its producer could not be made, as when the broker's name does not resolve yet. */
    private synchronized KafkaSender<byte[], byte[]> sender() {
        if (sender == null) {
            KafkaSender<byte[], byte[]> fresh = KafkaSender.create(options);
            fresh.doOnProducer(producer -> true).block();
            sender = fresh;
        }
        return sender;
    }

    /** Makes the producer and finds the topic's leaders, so that the next record need not. A broker may create a topic that is missing. */
    public void prepare(Topic<?> topic) {
        topic.codec().prepare();
        sender().doOnProducer(producer -> producer.partitionsFor(topic.name())).block();
    }

    /** Appends a record and returns it with its offset and time, once the broker has it. A null time means now. */
    public <T> Logged<T> append(Topic<T> topic, String key, T value, @Nullable Long timeMillis) {
        return requireNonNull(send(topic, key, value, timeMillis).block());
    }

    /** Like {@link #append}, without waiting. The send starts at once, so records keep the order of the calls. */
    public <T> Mono<Logged<T>> send(Topic<T> topic, String key, T value, @Nullable Long timeMillis) {
        return send(topic, key, value, timeMillis, Map.of());
    }

    public <T> Mono<Logged<T>> send(
            Topic<T> topic, String key, T value, @Nullable Long timeMillis, Map<String, String> headers) {
        return send(List.of(record(topic, key, value, timeMillis, headers)));
    }

    /** Sends them in order, and gives the last. It fails if any does. */
    public <T> Mono<Logged<T>> sendAll(Topic<T> topic, String key, List<T> values, Map<String, String> headers) {
        return send(values.stream()
                .map(value -> record(topic, key, value, null, headers))
                .toList());
    }

    private static <T> SenderRecord<byte[], byte[], T> record(
            Topic<T> topic, String key, T value, @Nullable Long timeMillis, Map<String, String> headers) {
        SenderRecord<byte[], byte[], T> record = SenderRecord.create(
                topic.name(),
                null,
                timeMillis,
                key.getBytes(UTF_8),
                topic.codec().encode(value),
                value);
        new TreeMap<>(headers).forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        return record;
    }

    private <T> Mono<Logged<T>> send(List<SenderRecord<byte[], byte[], T>> records) {
        return Mono.fromFuture(
                sender().send(Flux.fromIterable(records))
                        .map(result -> {
                            if (result.exception() != null) {
                                throw new KafkaException(result.exception());
                            }
                            RecordMetadata stored = result.recordMetadata();
                            return new Logged<>(
                                    stored.partition(),
                                    stored.offset(),
                                    stored.timestamp(),
                                    result.correlationMetadata());
                        })
                        .last()
                        .timeout(deadline.plusSeconds(1), Threads.timers())
                        .toFuture(),
                true);
    }

    @Override
    public synchronized void close() {
        if (sender != null) {
            sender.close();
        }
    }
}
