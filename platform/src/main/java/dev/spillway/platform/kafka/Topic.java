package dev.spillway.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.Logged;
import dev.spillway.wire.BadRecordException;
import dev.spillway.wire.Codec;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topic's name, and the codec of its records. {@code withHeaders} adds to a decoded value what its headers say. */
public record Topic<T>(String name, Codec<T> codec, BiFunction<T, Headers, T> withHeaders) {
    private static final Logger LOG = LoggerFactory.getLogger(Topic.class);

    public Topic(String name, Codec<T> codec) {
        this(name, codec, (value, headers) -> value);
    }

    Deserializer<Supplier<T>> deserializer() {
        return new LazyDeserializer<>(codec, System::nanoTime);
    }

    /** Decodes a record. One that never will is logged with its offset, reported to {@code onBad} and left out. */
    Optional<Logged<T>> decode(ConsumerRecord<byte[], Supplier<T>> record, Consumer<Unreadable> onBad) {
        try {
            // No deserializer is called for a record with no value.
            T value =
                    record.value() == null ? codec.decode(null) : record.value().get();
            return Optional.of(new Logged<>(
                    record.partition(),
                    record.offset(),
                    record.timestamp(),
                    withHeaders.apply(value, record.headers())));
        } catch (BadRecordException e) {
            LOG.warn(
                    "Skipped a bad record in {} partition {} at offset {}: {}",
                    name,
                    record.partition(),
                    record.offset(),
                    e.getMessage());
            onBad.accept(describe(record, e));
            return Optional.empty();
        }
    }

    private static Unreadable describe(ConsumerRecord<byte[], ?> record, BadRecordException refusal) {
        Map<String, String> headers = new HashMap<>();
        record.headers().forEach(header -> headers.put(header.key(), text(header.value())));
        return new Unreadable(
                record.offset(),
                // A writer's own time could be years ahead, and whatever counts the record would count it until then.
                record.timestampType() == TimestampType.LOG_APPEND_TIME
                        ? record.timestamp()
                        : Math.min(record.timestamp(), System.currentTimeMillis()),
                text(record.key()),
                Map.copyOf(headers),
                refusal.lacksSchema(),
                String.valueOf(refusal.getMessage()));
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "" : new String(bytes, UTF_8);
    }
}
