package dev.spillway.platform.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.spillway.wire.RegistryUnavailableException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistrySettingsTest {
    @Test
    void credentialsTravelOverTlsToATrustedServerOnly(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("registry.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-dname",
                        "CN=registry",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        "password")
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), "password".toCharArray()), "password".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        List<String> seen = new CopyOnWriteArrayList<>();
        server.createContext("/subjects", exchange -> {
            seen.add(exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        URI url = URI.create("https://127.0.0.1:" + server.getAddress().getPort());
        try {
            for (Map.Entry<String, String> credential :
                    List.of(Map.entry("basic.auth.user.info", "a:b"), Map.entry("bearer.auth.token", "t"))) {
                RegistrySettings.connect(
                                url,
                                Map.of(
                                        credential.getKey(),
                                        credential.getValue(),
                                        "schema.registry.ssl.truststore.location",
                                        store.toString(),
                                        "ssl.truststore.password",
                                        "password"))
                        .check();
            }
            assertThatThrownBy(() -> RegistrySettings.connect(url, Map.of("bearer.auth.token", "secret"))
                            .check())
                    .isInstanceOf(RegistryUnavailableException.class)
                    .hasMessageNotContaining("secret");
        } finally {
            server.stop(0);
        }
        assertThat(seen).containsExactly("Basic YTpi", "Bearer t");
    }

    @Test
    void aBearerTokenBringsItsClusterAndItsPool() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        List<String> seen = new CopyOnWriteArrayList<>();
        server.createContext("/subjects", exchange -> {
            List.of("target-sr-cluster", "Confluent-Identity-Pool-Id")
                    .forEach(name -> seen.add(exchange.getRequestHeaders().getFirst(name)));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        try {
            RegistrySettings.connect(
                            url,
                            Map.of(
                                    "bearer.auth.token",
                                    "t",
                                    "bearer.auth.logical.cluster",
                                    "lsrc-1",
                                    "bearer.auth.identity.pool.id",
                                    "pool-2 "))
                    .check();
        } finally {
            server.stop(0);
        }
        assertThat(seen).containsExactly("lsrc-1", "pool-2");
        assertThatThrownBy(() -> RegistrySettings.connect(
                        url, Map.of("bearer.auth.token", "t", "bearer.auth.identity.pool.id", "a\nb")))
                .hasMessageStartingWith("bearer.auth.identity.pool.id has a space");
    }
}
