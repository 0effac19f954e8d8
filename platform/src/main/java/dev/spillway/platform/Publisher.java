package dev.spillway.platform;

import dev.spillway.model.Logged;
import dev.spillway.wire.Codec;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.kafka.sender.KafkaSender;
import reactor.kafka.sender.SenderOptions;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/** Appends records, keyed by node. A record that is not acknowledged within the deadline fails; the caller decides what that means. */
public final class Publisher implements AutoCloseable {
    private final KafkaSender<byte[], byte[]> sender;
    private final Duration deadline;

    public Publisher(Kafka kafka, Duration deadline) {
        this.deadline = deadline;
        int deadlineMillis = (int) deadline.toMillis();
        Map<String, Object> settings = kafka.settings();
        settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, deadlineMillis);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, deadlineMillis);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, deadlineMillis);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * Codec.MAX_RECORD_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Codec.MAX_RECORD_BYTES);
        settings.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
        settings.putIfAbsent(ProducerConfig.COMPRESSION_ZSTD_LEVEL_CONFIG, 1);
        sender = KafkaSender.create(SenderOptions.<byte[], byte[]>create(settings).closeTimeout(deadline));
    }

    /** Appends a record, and emits it with its offset and time once the broker has it. A null time means now. */
    public <T> Mono<Logged<T>> send(Topic<T> topic, String key, T value, @Nullable Long timeMillis) {
        // doOnProducer, unlike send, leaves the producer usable after a failed record.
        return Mono.fromCallable(() -> new ProducerRecord<>(topic.name(), null, timeMillis, key.getBytes(UTF_8), topic.codec().encode(value)))
                .flatMap(record -> Mono.<RecordMetadata>create(sink -> sender.doOnProducer(producer -> producer.send(record, (stored, error) -> {
                    if (error == null) {
                        sink.success(stored);
                    } else {
                        sink.error(error);
                    }
                })).subscribe(null, sink::error)))
                .timeout(deadline.plusSeconds(1))
                .map(stored -> new Logged<>(stored.partition(), stored.offset(), stored.timestamp(), value));
    }

    /** Appends a record and waits for it. */
    public <T> Logged<T> append(Topic<T> topic, String key, T value, @Nullable Long timeMillis) {
        return requireNonNull(send(topic, key, value, timeMillis).block());
    }

    @Override
    public void close() {
        sender.close();
    }
}
