package dev.spillway.platform.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.BadInputException;
import dev.spillway.wire.SchemaRegistry;
import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;

/** Builds the registry client from properties named as Confluent's clients name them. */
final class RegistrySettings {
    /** By setting, the headers that Confluent Cloud needs beside a bearer token. */
    private static final Map<String, String> BEARER_HEADERS = Map.of(
            "bearer.auth.logical.cluster",
            "target-sr-cluster",
            "bearer.auth.identity.pool.id",
            "Confluent-Identity-Pool-Id");

    private RegistrySettings() {}

    static SchemaRegistry connect(URI url, Map<String, String> settings) {
        if (url.getRawUserInfo() != null) {
            throw new BadInputException(
                    "--schema-registry must hold no credentials; put basic.auth.user.info in --schema-registry-config");
        }
        if (url.getHost() == null || !Set.of("http", "https").contains(String.valueOf(url.getScheme()))) {
            throw new BadInputException("--schema-registry must be an http:// or https:// URL with a valid host name");
        }
        String basic = settings.get("basic.auth.user.info");
        String bearer = settings.get("bearer.auth.token");
        if (basic != null && bearer != null) {
            throw new BadInputException("give basic.auth.user.info or bearer.auth.token, not both");
        }
        Map<String, String> headers = new HashMap<>();
        if (basic != null) {
            headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(basic.getBytes(UTF_8)));
        } else if (bearer != null) {
            headers.put("Authorization", "Bearer " + token("bearer.auth.token", bearer));
            BEARER_HEADERS.forEach((key, header) ->
                    Optional.ofNullable(settings.get(key)).ifPresent(value -> headers.put(header, token(key, value))));
        }
        boolean autoRegister =
                !settings.getOrDefault("auto.register.schemas", "true").strip().equalsIgnoreCase("false");
        return new SchemaRegistry(url, headers, autoRegister, tls(settings));
    }

    private static String token(String key, String value) {
        if (!value.strip().matches("\\p{Graph}+")) {
            throw new BadInputException(key + " has a space, or a character that no token has");
        }
        return value.strip();
    }

    /** Kafka's own factory reads the ssl.* keys, so PEM, PKCS12 and client certificates work as they do for brokers. */
    private static SSLContext tls(Map<String, String> settings) {
        Map<String, String> keys = new HashMap<>();
        settings.forEach((key, value) -> keys.put(key.replaceFirst("^schema\\.registry\\.", ""), value));
        try (var factory = new org.apache.kafka.common.security.ssl.DefaultSslEngineFactory()) {
            factory.configure(new ConfigDef().withClientSslSupport().parse(keys));
            return factory.sslContext();
        } catch (KafkaException e) {
            throw new BadInputException("the schema registry's TLS settings cannot be used: " + e.getMessage(), e);
        }
    }
}
