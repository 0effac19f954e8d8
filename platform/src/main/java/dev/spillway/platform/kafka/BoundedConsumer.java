package dev.spillway.platform.kafka;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * A consumer whose polls are bounded in uncompressed bytes. Kafka bounds them only as they are compressed.
 *
 * <p>When a deserializer fails in mid-poll, Kafka returns the records before that one, and offers it again on the next poll.
 */
final class BoundedConsumer<K, V> extends KafkaConsumer<K, V> {
    /** A poll ends with the record that takes it to this size. */
    static final long MAX_POLL_BYTES = 4 << 20;

    private final AtomicLong polledBytes;

    BoundedConsumer(Map<String, Object> settings, Deserializer<V> values) {
        this(settings, values, new AtomicLong());
    }

    private BoundedConsumer(Map<String, Object> settings, Deserializer<V> values, AtomicLong polledBytes) {
        super(settings, null, (topic, bytes) -> {
            if (polledBytes.get() >= MAX_POLL_BYTES) {
                throw new SerializationException("this poll is full");
            }
            V value = values.deserialize(topic, bytes);
            polledBytes.addAndGet(bytes.length);
            return value;
        });
        this.polledBytes = polledBytes;
    }

    @Override
    public ConsumerRecords<K, V> poll(Duration timeout) {
        polledBytes.set(0);
        return super.poll(timeout);
    }
}
