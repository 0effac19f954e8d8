package dev.spillway.actuator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.spillway.platform.service.Telemetry;
import io.fabric8.kubernetes.client.Config;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class NodeWatchTest {
    /** Its own first back-off is at most 1.5 s. */
    @Test
    void aThrottledListOfNodesIsRepeatedOnlyAfterTheTimeAskedFor() throws Exception {
        BlockingQueue<Long> requestNanos = new LinkedBlockingQueue<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/v1/nodes", exchange -> {
            requestNanos.add(System.nanoTime());
            exchange.getResponseHeaders().add("Retry-After", "3");
            exchange.sendResponseHeaders(429, -1);
            exchange.close();
        });
        server.start();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort());
        try (KubeCluster cluster = new KubeCluster(config, "spillway", new Telemetry("test"))) {
            long firstNanos = requestNanos.poll(1, TimeUnit.MINUTES);
            assertThat(Duration.ofNanos(requestNanos.poll(1, TimeUnit.MINUTES) - firstNanos))
                    .isGreaterThan(Duration.ofSeconds(3));
            assertThat(cluster.nodes()).isEmpty();
        } finally {
            server.stop(0);
        }
    }
}
