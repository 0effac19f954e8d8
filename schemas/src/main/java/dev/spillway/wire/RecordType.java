package dev.spillway.wire;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** One of the four kinds of record: its Java class, its schema, and the schemas that earlier releases wrote. */
public final class RecordType<T> {
    public static final RecordType<Sample> SAMPLE = new RecordType<>(Sample.class, "samples");
    public static final RecordType<Capacity> CAPACITY = new RecordType<>(Capacity.class, "capacity");
    public static final RecordType<Decision> DECISION = new RecordType<>(Decision.class, "decisions");
    public static final RecordType<Outcome> OUTCOME = new RecordType<>(Outcome.class, "outcomes");
    public static final List<RecordType<?>> ALL = List.of(SAMPLE, CAPACITY, DECISION, OUTCOME);

    private final Class<T> javaType;
    private final String topicSuffix;
    private final Schema schema;
    private final long fingerprint;
    private final RecordBinding.Bound binding;
    private final Map<Long, Schema> released = new LinkedHashMap<>();
    private final Schema first;
    private final long firstFingerprint;
    private RecordBinding.@Nullable Bound firstBinding;

    private RecordType(Class<T> javaType, String topicSuffix) {
        this.javaType = javaType;
        this.topicSuffix = topicSuffix;
        String file = javaType.getSimpleName().toLowerCase(Locale.ROOT) + ".avsc";
        schema = load(file).orElseThrow();
        fingerprint = SchemaNormalization.parsingFingerprint64(schema);
        binding = RecordBinding.bind(schema, javaType);
        IntStream.iterate(1, version -> version + 1)
                .mapToObj(version -> load("released/" + version + "/" + file))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .forEach(old -> released.put(SchemaNormalization.parsingFingerprint64(old), old));
        first = released.values().iterator().next();
        firstFingerprint = released.keySet().iterator().next();
    }

    private static Optional<Schema> load(String file) {
        try (InputStream in = RecordType.class.getResourceAsStream("/avro/" + file)) {
            return in == null ? Optional.empty() : Optional.of(new Schema.Parser().parse(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String topicSuffix() {
        return topicSuffix;
    }

    public Schema schema() {
        return schema;
    }

    /**
     * True for an outcome that needs no newer field, which is written in the first release's schema. That release's actuator
     * skips outcomes that it cannot decode, so a rollback would otherwise empty its budgets.
     */
    boolean isReadAfterRollback(T value) {
        return value instanceof Outcome outcome
                && outcome.order() == null
                && first.getField("result")
                        .schema()
                        .hasEnumSymbol(outcome.result().name());
    }

    long firstFingerprint() {
        return firstFingerprint;
    }

    void writeAsFirstReleased(T value, Encoder out) throws IOException {
        firstBinding().write(out, value);
    }

    /** Made on first use, since most programs never meet that schema. */
    private synchronized RecordBinding.Bound firstBinding() {
        if (firstBinding == null) {
            firstBinding = RecordBinding.bind(first, javaType);
        }
        return firstBinding;
    }

    long fingerprint() {
        return fingerprint;
    }

    Map<Long, Schema> released() {
        return released;
    }

    void write(T value, Encoder out) throws IOException {
        binding.write(out, value);
    }

    /** Returns the reader for data written with that schema. Avro's resolution rules bridge any difference. */
    BodyReader<T> readerFor(Schema writerSchema) {
        long written = SchemaNormalization.parsingFingerprint64(writerSchema);
        if (written == fingerprint) {
            return this::read;
        }
        if (written == firstFingerprint) {
            return in -> javaType.cast(requireNonNull(firstBinding().read(in)));
        }
        return in -> {
            Object resolved = new GenericDatumReader<>(writerSchema, schema).read(null, in);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(schema)
                    .write(resolved, EncoderFactory.get().directBinaryEncoder(bytes, null));
            return read(DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
        };
    }

    private T read(Decoder in) throws IOException {
        return javaType.cast(requireNonNull(binding.read(in)));
    }

    interface BodyReader<T> {
        T read(Decoder in) throws IOException;
    }
}
