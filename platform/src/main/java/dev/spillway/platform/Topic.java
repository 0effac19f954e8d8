package dev.spillway.platform;

import dev.spillway.model.Logged;
import dev.spillway.wire.BadRecordException;
import dev.spillway.wire.Codec;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topic's name, and the codec of its records. */
public record Topic<T>(String name, Codec<T> codec) {
    private static final Logger LOG = LoggerFactory.getLogger(Topic.class);

    /** Decodes a record. One that never will is logged with its offset, reported to {@code onBad} and left out. */
    Optional<Logged<T>> decode(ConsumerRecord<byte[], byte[]> record, Runnable onBad) {
        try {
            return Optional.of(new Logged<>(
                    record.partition(), record.offset(), record.timestamp(), codec.decode(record.value())));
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
