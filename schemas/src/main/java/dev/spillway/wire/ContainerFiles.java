package dev.spillway.wire;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Logged;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Standard Avro container files of records, each beside its partition, offset and time. */
public final class ContainerFiles {
    private ContainerFiles() {}

    /** Writes every record that the source passes on, closes the stream, and returns their number. */
    public static <T> long write(RecordType<T> type, OutputStream out, Consumer<Consumer<Logged<T>>> source)
            throws IOException {
        Schema schema = SchemaBuilder.record("Logged" + type.schema().getName())
                .namespace("dev.spillway")
                .fields()
                .requiredInt("partition")
                .requiredLong("offset")
                .requiredLong("timeMillis")
                .name("value")
                .type(type.schema())
                .noDefault()
                .endRecord();
        AtomicLong count = new AtomicLong();
        try (DataFileWriter<Logged<T>> file = new DataFileWriter<>(new LoggedWriter<>(type))) {
            file.setCodec(CodecFactory.deflateCodec(Deflater.BEST_SPEED))
                    .setSyncInterval(1 << 20)
                    .create(schema, out);
            source.accept(logged -> {
                try {
                    file.append(logged);
                    count.incrementAndGet();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
        return count.get();
    }

    /** Opens a file for streaming. Records of an earlier release are resolved to the current schema. */
    public static <T> DataFileStream<Logged<T>> read(RecordType<T> type, InputStream in) throws IOException {
        return new DataFileStream<>(in, new LoggedReader<>(type));
    }

    private record LoggedWriter<T>(RecordType<T> type) implements DatumWriter<Logged<T>> {
        @Override
        public void setSchema(Schema schema) {
            // The record type fixes the schema.
        }

        @Override
        public void write(Logged<T> logged, Encoder out) throws IOException {
            out.writeInt(logged.partition());
            out.writeLong(logged.offset());
            out.writeLong(logged.timeMillis());
            type.write(logged.value(), out);
        }
    }

    private static final class LoggedReader<T> implements DatumReader<Logged<T>> {
        private final RecordType<T> type;
        private RecordType.@Nullable BodyReader<T> body;

        LoggedReader(RecordType<T> type) {
            this.type = type;
        }

        @Override
        public void setSchema(Schema schema) {
            body = type.readerFor(schema.getField("value").schema());
        }

        @Override
        public Logged<T> read(Logged<T> reuse, Decoder in) throws IOException {
            return new Logged<>(
                    in.readInt(),
                    in.readLong(),
                    in.readLong(),
                    requireNonNull(body).read(in));
        }
    }
}
