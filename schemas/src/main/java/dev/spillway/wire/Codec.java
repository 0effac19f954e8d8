package dev.spillway.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one topic's records: in Confluent's wire format when there is a registry, else in Avro's single-object
 * encoding. It decodes either, so a topic may hold both.
 */
public final class Codec<T> {
    /** Larger records are neither written nor read. */
    public static final int MAX_RECORD_BYTES = 4 << 20;

    private static final short SINGLE_OBJECT_MARKER = (short) 0xC301;
    private static final int SINGLE_OBJECT_HEADER_BYTES = 10;
    private static final int CONFLUENT_HEADER_BYTES = 5;
    private static final int MAX_CACHED_IDS = 1000;

    private final RecordType<T> type;
    private final String subject;
    private final @Nullable SchemaRegistry registry;
    private final Map<Long, RecordType.BodyReader<T>> byFingerprint = new ConcurrentHashMap<>();
    private final Map<Integer, RecordType.BodyReader<T>> byRegistryId = new ConcurrentHashMap<>();
    private final AtomicLong foreignRecords = new AtomicLong();
    private volatile byte @Nullable [] header;

    public Codec(RecordType<T> type, String topic, @Nullable SchemaRegistry registry) {
        this.type = type;
        this.subject = topic + "-value";
        this.registry = registry;
    }

    public byte[] encode(T value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        bytes.writeBytes(header());
        try {
            Encoder out = EncoderFactory.get().binaryEncoder(bytes, null);
            type.write(value, out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        requireWithinLimit(bytes.size());
        return bytes.toByteArray();
    }

    private static byte[] singleObjectHeader(long fingerprint) {
        return ByteBuffer.allocate(SINGLE_OBJECT_HEADER_BYTES)
                .putShort(SINGLE_OBJECT_MARKER)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(fingerprint)
                .array();
    }

    /** Asks the registry, if there is one, for the schema's id now, so that the first record need not. */
    public void prepare() {
        header();
    }

    private byte[] header() {
        byte[] known = header;
        if (known == null) {
            known = registry == null
                    ? singleObjectHeader(type.fingerprint())
                    : ByteBuffer.allocate(CONFLUENT_HEADER_BYTES)
                            .put((byte) 0)
                            .putInt(registry.idOf(subject, type.schema()))
                            .array();
            header = known;
        }
        return known;
    }

    /**
     * Decodes a record in either encoding.
     *
     * @throws BadRecordException if these bytes will never decode
     * @throws RegistryUnavailableException if they might, later
     */
    public T decode(byte @Nullable [] bytes) {
        try {
            return read(bytes);
        } catch (BadRecordException e) {
            throw counted(e);
        }
    }

    /**
     * Like {@link #decode}, for later, but holds on to the bytes only if they are good. A refusal counts when it is asked for.
     *
     * @throws RegistryUnavailableException if it cannot tell now
     */
    public Supplier<T> keepIfGood(byte[] bytes) {
        try {
            read(bytes);
            return () -> decode(bytes);
        } catch (BadRecordException e) {
            return () -> {
                throw counted(e);
            };
        }
    }

    private BadRecordException counted(BadRecordException refusal) {
        if (refusal.isForeign()) {
            foreignRecords.incrementAndGet();
        }
        return refusal;
    }

    private T read(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length <= CONFLUENT_HEADER_BYTES) {
            throw new BadRecordException("the record is empty or shorter than a header");
        }
        requireWithinLimit(bytes.length);
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        RecordType.BodyReader<T> reader = readHeader(buffer);
        try {
            BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, buffer.position(), buffer.remaining(), null);
            T value = reader.read(in);
            if (!in.isEnd()) {
                throw new IOException("bytes follow its end");
            }
            return value;
        } catch (IOException | RuntimeException e) {
            throw new BadRecordException("not a valid " + type.schema().getName() + ": " + e, e);
        }
    }

    private RecordType.BodyReader<T> readHeader(ByteBuffer buffer) {
        if (buffer.get(0) == 0) {
            return registryReader(buffer.position(1).getInt());
        }
        if (buffer.remaining() < SINGLE_OBJECT_HEADER_BYTES || buffer.getShort() != SINGLE_OBJECT_MARKER) {
            throw new BadRecordException("neither Avro's single-object encoding nor Confluent's wire format");
        }
        RecordType.BodyReader<T> reader = byFingerprint.computeIfAbsent(
                buffer.order(ByteOrder.LITTLE_ENDIAN).getLong(),
                written -> type.known(written).map(type::readerFor).orElse(null));
        if (reader == null) {
            throw BadRecordException.foreign(
                    "unknown schema fingerprint; if a newer release wrote it, upgrade this reader");
        }
        return reader;
    }

    private RecordType.BodyReader<T> registryReader(int id) {
        SchemaRegistry source = registry;
        if (source == null) {
            throw BadRecordException.foreign("written in Confluent's wire format; pass --schema-registry to read it");
        }
        if (byRegistryId.size() > MAX_CACHED_IDS) {
            byRegistryId.clear();
        }
        try {
            return byRegistryId.computeIfAbsent(id, key -> type.readerFor(source.schemaOf(key)));
        } catch (BadRecordException e) {
            throw new BadRecordException(e.getMessage(), e, BadRecordException.Fault.UNUSABLE_SCHEMA);
        }
    }

    /** How many records it has refused that a newer release, or a reader with a registry, might have read. */
    public long foreignRecords() {
        return foreignRecords.get();
    }

    private static void requireWithinLimit(int sizeBytes) {
        if (sizeBytes > MAX_RECORD_BYTES) {
            throw new BadRecordException(
                    "a record of " + sizeBytes + " bytes is past the limit of " + MAX_RECORD_BYTES);
        }
    }
}
