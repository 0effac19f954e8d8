package dev.spillway.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.spillway.model.Capacity;
import dev.spillway.model.Logged;
import dev.spillway.model.NumaCapacity;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;

class CodecTest {
    private static final Capacity CAPACITY = new Capacity(
            "nœud", 3, 1L << 40, 500, 0, 0, List.of(new NumaCapacity(8, 77, 16, null), new NumaCapacity(9, 0, 16, 4)));

    private final Codec<Capacity> codec = new Codec<>(RecordType.CAPACITY, "capacity", null);

    @Test
    void avrosOwnSingleObjectDecoderReadsWhatWeWrite() throws IOException {
        GenericRecord read = new org.apache.avro.message.BinaryMessageDecoder<GenericRecord>(
                        GenericData.get(), RecordType.CAPACITY.schema())
                .decode(codec.encode(CAPACITY));
        assertThat(read.get("node")).hasToString("nœud");
        assertThat(read.get("requestedMemoryBytes")).isEqualTo(1L << 40);
        assertThat(codec.decode(codec.encode(CAPACITY))).isEqualTo(CAPACITY);
    }

    @Property(seed = "1", tries = 2000)
    void damagedBytesDecodeOrAreCalledBad(
            @ForAll @net.jqwik.api.constraints.IntRange(max = 60) int position,
            @ForAll byte value,
            @ForAll boolean truncate) {
        byte[] bytes = codec.encode(CAPACITY);
        bytes[position % bytes.length] = value;
        byte[] damaged = truncate ? Arrays.copyOf(bytes, position % bytes.length) : bytes;
        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(() -> codec.decode(damaged));
        assertThat(thrown == null ? !truncate : thrown instanceof BadRecordException)
                .as("%s", thrown)
                .isTrue();
    }

    @Test
    void recordsPastTheLimitOrOfAnotherKindAreRefused() {
        assertThatThrownBy(() -> codec.decode(new byte[Codec.MAX_RECORD_BYTES + 1]))
                .hasMessageContaining("past the limit");
        assertThatThrownBy(() -> new Codec<>(RecordType.SAMPLE, "samples", null).decode(codec.encode(CAPACITY)))
                .hasMessageContaining("fingerprint");
        assertThatThrownBy(() -> codec.decode(new byte[] {0, 0, 0, 0, 1, 2})).hasMessageContaining("--schema-registry");
    }

    @Test
    void dataOfAnotherSchemaVersionIsResolved() throws IOException {
        Schema other = new Schema.Parser()
                .parse(RecordType.CAPACITY.schema().toString().replace("\"freeCpus\"", "\"spareCpus\""));
        byte[] bytes = codec.encode(CAPACITY);
        Capacity read = RecordType.CAPACITY
                .readerFor(other)
                .read(DecoderFactory.get().binaryDecoder(bytes, 10, bytes.length - 10, null));
        assertThat(read.numaNodes())
                .containsExactly(new NumaCapacity(8, 77, 16, null), new NumaCapacity(9, 0, 16, null));
    }

    @Test
    void containerFilesAreStandardAvro() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ContainerFiles.write(RecordType.CAPACITY, file, sink -> sink.accept(new Logged<>(2, 41, 99, CAPACITY)));
        GenericRecord first = new DataFileStream<GenericRecord>(
                        new ByteArrayInputStream(file.toByteArray()), new GenericDatumReader<>())
                .next();
        assertThat(first.get("offset")).isEqualTo(41L);
        assertThat(ContainerFiles.read(RecordType.CAPACITY, new ByteArrayInputStream(file.toByteArray()))
                        .next())
                .isEqualTo(new Logged<>(2, 41, 99, CAPACITY));
    }

    @Test
    void aFailingRegistryIsNeverTakenForABadRecord() throws Exception {
        Deque<String> answers = new ArrayDeque<>(List.of(
                "503 {}",
                "404 {}",
                "401 {}",
                "404 {\"error_code\": 40403}",
                "200 "
                        + new com.fasterxml.jackson.databind.ObjectMapper()
                                .writeValueAsString(Map.of(
                                        "schema", RecordType.CAPACITY.schema().toString()))));
        List<String> authorizations = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String answer = answers.remove();
            authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(Integer.parseInt(answer.substring(0, 3)), 0);
            exchange.getResponseBody().write(answer.substring(4).getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        Codec<Capacity> reader = new Codec<>(
                RecordType.CAPACITY,
                "capacity",
                new SchemaRegistry(
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort()),
                        Map.of("Authorization", "Bearer t"),
                        true,
                        SSLContext.getDefault()));
        byte[] own = codec.encode(CAPACITY);
        byte[] framed = ByteBuffer.allocate(own.length - 5)
                .put((byte) 0)
                .putInt(7)
                .put(own, 10, own.length - 10)
                .array();
        try {
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(() -> reader.decode(framed)).isInstanceOf(RegistryUnavailableException.class);
            }
            assertThatThrownBy(() -> reader.decode(framed))
                    .isInstanceOfSatisfying(
                            BadRecordException.class,
                            refusal -> assertThat(refusal.lacksSchema()).isTrue());
            assertThat(reader.decode(framed)).isEqualTo(CAPACITY);
        } finally {
            server.stop(0);
        }
        assertThat(reader.decode(framed)).as("from the cache").isEqualTo(CAPACITY);
        assertThat(authorizations).containsOnly("Bearer t");
        framed[4] = 8;
        assertThatThrownBy(() -> reader.decode(framed)).isInstanceOf(RegistryUnavailableException.class);
    }
}
