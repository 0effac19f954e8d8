package dev.spillway.wire;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.wire.upgrade.RecordUpgrade;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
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
    private final String file;
    private @Nullable List<Schema> released;

    private RecordType(Class<T> javaType, String topicSuffix) {
        this.javaType = javaType;
        this.topicSuffix = topicSuffix;
        file = javaType.getSimpleName().toLowerCase(Locale.ROOT) + ".avsc";
        schema = RecordUpgrade.parse(requireNonNull(RecordType.class.getResource("/avro/" + file)));
        fingerprint = SchemaNormalization.parsingFingerprint64(schema);
        binding = RecordBinding.bind(schema, javaType);
    }

    public String topicSuffix() {
        return topicSuffix;
    }

    public Schema schema() {
        return schema;
    }

    long fingerprint() {
        return fingerprint;
    }

    /** The schema of this or an earlier release that has that fingerprint. */
    Optional<Schema> known(long written) {
        return written == fingerprint
                ? Optional.of(schema)
                : released().stream()
                        .filter(old -> SchemaNormalization.parsingFingerprint64(old) == written)
                        .findFirst();
    }

    /** Loaded on first use, since most programs never meet an earlier release's record. */
    synchronized List<Schema> released() {
        if (released == null) {
            released = RecordUpgrade.releasedSchemas(file);
        }
        return released;
    }

    void write(T value, Encoder out) throws IOException {
        binding.write(out, value);
    }

    /** Returns the reader for data written with that schema. */
    BodyReader<T> readerFor(Schema writerSchema) {
        if (SchemaNormalization.parsingFingerprint64(writerSchema) == fingerprint) {
            return this::read;
        }
        RecordUpgrade upgrade = new RecordUpgrade(writerSchema, schema);
        return in -> read(upgrade.upgrade(in));
    }

    private T read(Decoder in) throws IOException {
        return javaType.cast(requireNonNull(binding.read(in)));
    }

    interface BodyReader<T> {
        T read(Decoder in) throws IOException;
    }
}
