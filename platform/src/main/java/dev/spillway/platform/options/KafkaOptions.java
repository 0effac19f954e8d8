package dev.spillway.platform.options;

import dev.spillway.model.BadInputException;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.wire.SchemaRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to reach Kafka, shared by every service and command. */
public final class KafkaOptions {
    @Option(
            names = "--bootstrap-servers",
            paramLabel = "HOST:PORT",
            description = "Kafka brokers. Default: bootstrap.servers of --kafka-config, else localhost:9092.")
    private @Nullable String bootstrapServers;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Stock Kafka client properties, for TLS and SASL.")
    private @Nullable Path kafkaConfig;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            defaultValue = "spillway.",
            description = "Prefix of the topics and consumer groups. Default: '${DEFAULT-VALUE}', with the dot.")
    private String topicPrefix;

    @Option(
            names = "--schema-registry",
            paramLabel = "URL",
            description = "A registry with Confluent's API. Records are then written in Confluent's wire format.")
    private @Nullable URI schemaRegistry;

    @Option(
            names = "--schema-registry-config",
            paramLabel = "FILE",
            description = "Properties for the registry's credentials, TLS and auto.register.schemas.")
    private @Nullable Path schemaRegistryConfig;

    public Kafka kafka() {
        Map<String, String> properties = properties();
        if (kafkaConfig != null) {
            ClientSettings.check(properties, kafkaConfig);
        }
        SchemaRegistry registry =
                schemaRegistry == null ? null : RegistrySettings.connect(schemaRegistry, load(schemaRegistryConfig));
        return new Kafka(properties, topicPrefix, registry);
    }

    private Map<String, String> properties() {
        Map<String, String> properties = load(kafkaConfig);
        if (kafkaConfig != null && properties.isEmpty() && bootstrapServers == null) {
            throw new BadInputException(kafkaConfig + " has no settings, and no --bootstrap-servers is given");
        }
        if (bootstrapServers != null) {
            properties.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        }
        properties.putIfAbsent(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
        return properties;
    }

    /** What was used, and what makes a connection time out. Kafka itself says neither. */
    public String advice() {
        Map<String, String> properties = properties();
        return "It used " + properties.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG) + " over "
                + properties
                        .getOrDefault(AdminClientConfig.SECURITY_PROTOCOL_CONFIG, "PLAINTEXT")
                        .strip()
                + (kafkaConfig == null ? ", with no --kafka-config" : ", with the settings in " + kafkaConfig)
                + ". If nothing answered: check --bootstrap-servers, that the listener speaks that protocol, and that the addresses which the brokers advertise can be reached from here.";
    }

    private static Map<String, String> load(@Nullable Path file) {
        Map<String, String> values = new HashMap<>();
        if (file == null) {
            return values;
        }
        // Bytes, as in Kafka's own tools, which read them as ISO-8859-1.
        try (InputStream in = org.apache.commons.io.input.BOMInputStream.builder()
                .setPath(file)
                .get()) {
            Properties properties = new Properties();
            properties.load(in);
            properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException("cannot read the properties file " + file + ": " + e, e);
        }
        ClientSettings.requirePlainKeys(values, file);
        ClientSettings.requireOneOnEachLine(values, file);
        return values;
    }
}
