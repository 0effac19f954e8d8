package dev.spillway.platform;

import dev.spillway.model.Logged;
import dev.spillway.wire.BadRecordException;
import dev.spillway.wire.Codec;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topic's name, and the codec of its records. */
public record Topic<T>(String name, Codec<T> codec) {
    private static final Logger LOG = LoggerFactory.getLogger(Topic.class);

    /** A sample of about 500 pods. */
    private static final int MAX_UNTRIED_BYTES = 128 << 10;

    /**
     * Leaves the decoding for later. But one poll decompresses hundreds of records, so a large one is tried at once, and its
     * bytes are kept only if they are good.
     */
    Deserializer<Supplier<T>> deserializer() {
        return (topic, bytes) -> {
            try {
                if (bytes.length > MAX_UNTRIED_BYTES) {
                    codec.decode(bytes);
                }
                return () -> codec.decode(bytes);
            } catch (BadRecordException e) {
                return () -> {
                    throw e;
                };
            }
        };
    }

    /** Decodes a record. One that never will is logged with its offset, reported to {@code onBad} and left out. */
    Optional<Logged<T>> decode(ConsumerRecord<byte[], Supplier<T>> record, Runnable onBad) {
        try {
            // No deserializer is called for a record with no value.
            T value =
                    record.value() == null ? codec.decode(null) : record.value().get();
            return Optional.of(new Logged<>(record.partition(), record.offset(), record.timestamp(), value));
        } catch (BadRecordException e) {
            LOG.warn(
                    "Skipped a bad record in {} partition {} at offset {}: {}",
                    name,
                    record.partition(),
                    record.offset(),
                    e.getMessage());
            onBad.run();
            return Optional.empty();
        }
    }
}
