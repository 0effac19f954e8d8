package dev.spillway.lab.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.spillway.lab.rig.Authority;
import dev.spillway.lab.rig.ControlPlane;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An admission webhook that the API server asks about every eviction. It denies those of one namespace. */
final class Webhook implements AutoCloseable {
    static final String GUARDED_NAMESPACE = "guarded";

    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Set<String> allowedPods = ConcurrentHashMap.newKeySet();

    Webhook(Path folder, Authority authority, ControlPlane plane) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("webhook.pem"), authority.issue("webhook"));
        Files.writeString(folder.resolve("ca.crt"), authority.certificate());
        DefaultSslEngineFactory pem = new DefaultSslEngineFactory();
        pem.configure(
                new AbstractConfig(new ConfigDef().withClientSslSupport(), Brokers.stores(folder, "webhook"), false)
                        .values());
        server.setHttpsConfigurator(new HttpsConfigurator(pem.sslContext()));
        server.createContext("/", this::review);
        server.start();
        plane.admin()
                .resource("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: evictions}
                webhooks:
                  - name: evictions.lab.example
                    admissionReviewVersions: [v1]
                    sideEffects: None
                    clientConfig: {url: "https://127.0.0.1:%d/", caBundle: %s}
                    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}]
                """.formatted(
                                server.getAddress().getPort(),
                                Base64.getEncoder()
                                        .encodeToString(authority.certificate().getBytes(UTF_8))))
                .create();
    }

    private void review(HttpExchange exchange) throws IOException {
        JsonNode request =
                JsonMapper.shared().readTree(exchange.getRequestBody()).path("request");
        boolean allowed = !request.path("namespace").asString().equals(GUARDED_NAMESPACE);
        if (allowed) {
            allowedPods.add(request.path("name").asString());
        }
        byte[] answer = JsonMapper.shared()
                .writeValueAsBytes(Map.of(
                        "apiVersion",
                        "admission.k8s.io/v1",
                        "kind",
                        "AdmissionReview",
                        "response",
                        Map.of(
                                "uid",
                                request.path("uid").asString(),
                                "allowed",
                                allowed,
                                "status",
                                Map.of("message", allowed ? "" : "its operator moves these pods"))));
        try (exchange) {
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
        }
    }

    /** The names of the pods whose eviction it let through. */
    Set<String> allowedPods() {
        return Set.copyOf(allowedPods);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
