package dev.spillway.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.spillway.model.Sample;
import dev.spillway.wire.BadRecordException;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import dev.spillway.wire.RegistryUnavailableException;
import dev.spillway.wire.SchemaRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

class LazyDeserializerTest {
    /** Zeros begin as Confluent's wire format does. */
    private static final byte[] LARGE = new byte[LazyDeserializer.MAX_UNTRIED_BYTES + 1];

    private final AtomicLong clockNanos = new AtomicLong();

    /** A poll runs past the end of an export's range, and what lies there is not missing from the bundle. */
    @Test
    void aLargeForeignRecordCountsOnlyWhenItIsAskedFor() {
        Codec<Sample> codec = new Codec<>(RecordType.SAMPLE, "samples", null);
        Supplier<Sample> record = new LazyDeserializer<>(codec, clockNanos::get).deserialize("samples", LARGE);
        assertThat(codec.foreignRecords()).isZero();

        assertThatThrownBy(record::get)
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining("--schema-registry");
        assertThat(codec.foreignRecords()).isOne();
    }

    @Test
    void anOutageMakesNoRecordBadAndCostsAPollOneCall() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            calls.incrementAndGet();
            exchange.sendResponseHeaders(503, -1);
            exchange.close();
        });
        server.start();
        try {
            URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            LazyDeserializer<Sample> deserializer = new LazyDeserializer<>(
                    new Codec<>(
                            RecordType.SAMPLE,
                            "samples",
                            new SchemaRegistry(url, Map.of(), true, SSLContext.getDefault())),
                    clockNanos::get);
            for (int i = 0; i < 3; i++) {
                Supplier<Sample> record = deserializer.deserialize("samples", LARGE);
                assertThatThrownBy(record::get).isInstanceOf(RegistryUnavailableException.class);
            }
            assertThat(calls).hasValue(1);

            clockNanos.addAndGet(LazyDeserializer.OUTAGE_MEMORY.toNanos());
            deserializer.deserialize("samples", LARGE);
            assertThat(calls).hasValue(2);
        } finally {
            server.stop(0);
        }
    }
}
