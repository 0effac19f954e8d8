package dev.spillway.wire.upgrade;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/**
 * Rewrites a record from the schema that it was stored with into today's. Avro's own resolution fills in the newer fields.
 *
 * <p>One thing needs more. Schema version 2 wrote a hold as a WARN with its true kind in the field {@code newKind}, and did
 * the same for the newer results. The true symbol is put back here.
 */
public final class RecordUpgrade {
    /** By the field of version 2 that held the true symbol, the field in which it belongs. */
    private static final Map<String, String> SYMBOL_CARRIERS = Map.of("newKind", "kind", "newResult", "result");

    private final Schema current;
    private final List<String> carriers;
    private final GenericDatumReader<GenericRecord> reader;
    private final GenericDatumWriter<GenericRecord> writer;

    public RecordUpgrade(Schema stored, Schema current) {
        this.current = current;
        List<Schema.Field> extra = stored.getType() != Schema.Type.RECORD
                ? List.of()
                : stored.getFields().stream()
                        .filter(field -> SYMBOL_CARRIERS.containsKey(field.name()))
                        .toList();
        carriers = extra.stream().map(Schema.Field::name).toList();
        List<Schema.Field> fields = Stream.concat(current.getFields().stream(), extra.stream())
                .map(field -> new Schema.Field(field, field.schema()))
                .toList();
        reader = new GenericDatumReader<>(
                stored, Schema.createRecord(current.getName(), null, current.getNamespace(), false, fields));
        writer = new GenericDatumWriter<>(current);
    }

    /** The schemas in that file that earlier releases wrote with, the oldest first. */
    public static List<Schema> releasedSchemas(String file) {
        return IntStream.iterate(1, version -> version + 1)
                .mapToObj(version -> RecordUpgrade.class.getResource("/avro/released/" + version + "/" + file))
                .takeWhile(Objects::nonNull)
                .map(RecordUpgrade::parse)
                .toList();
    }

    public static Schema parse(URL file) {
        try (InputStream in = file.openStream()) {
            return new Schema.Parser().parse(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads one stored record, and gives it in today's schema. */
    public Decoder upgrade(Decoder stored) throws IOException {
        GenericRecord record = reader.read(null, stored);
        for (String carrier : carriers) {
            Object symbol = record.get(carrier);
            if (symbol != null) {
                Schema.Field field = current.getField(SYMBOL_CARRIERS.get(carrier));
                record.put(field.pos(), new GenericData.EnumSymbol(field.schema(), symbol));
            }
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        writer.write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
        return DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null);
    }
}
