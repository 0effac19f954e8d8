package dev.spillway.platform.kafka;

import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import dev.spillway.wire.SchemaRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** One Kafka cluster: its client settings and Spillway's topics on it. The settings hold secrets and are never printed. */
public final class Kafka {
    static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

    static final int MAX_POLL_RECORDS = 128;

    private final Map<String, String> properties;
    private final String prefix;
    private final @Nullable SchemaRegistry registry;
    private final Topic<Sample> samples;
    private final Topic<Capacity> capacity;
    private final Topic<Decision> decisions;
    private final Topic<Outcome> outcomes;

    public Kafka(Map<String, String> properties, String prefix, @Nullable SchemaRegistry registry) {
        this.properties = Map.copyOf(properties);
        this.prefix = prefix;
        this.registry = registry;
        Topic<Sample> plain = topic(RecordType.SAMPLE);
        samples = new Topic<>(plain.name(), plain.codec(), NodeKey::stamp);
        capacity = topic(RecordType.CAPACITY);
        decisions = topic(RecordType.DECISION);
        outcomes = topic(RecordType.OUTCOME);
    }

    private <T> Topic<T> topic(RecordType<T> type) {
        String name = prefix + type.topicSuffix();
        return new Topic<>(name, new Codec<>(type, name, registry));
    }

    public Topic<Sample> samples() {
        return samples;
    }

    public Topic<Capacity> capacity() {
        return capacity;
    }

    public Topic<Decision> decisions() {
        return decisions;
    }

    public Topic<Outcome> outcomes() {
        return outcomes;
    }

    public String rankerGroup() {
        return prefix + "ranker";
    }

    public String actuatorGroup() {
        return prefix + "actuator";
    }

    public String bootstrapServers() {
        return properties.getOrDefault(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, "");
    }

    public Optional<SchemaRegistry> registry() {
        return Optional.ofNullable(registry);
    }

    public Admin admin() {
        Map<String, Object> settings = settings();
        settings.putIfAbsent(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) CALL_TIMEOUT.toMillis());
        settings.putIfAbsent(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) CALL_TIMEOUT.toMillis());
        return Admin.create(settings);
    }

    /** The operator's properties. Callers then put what Spillway's guarantees rest on, which no file may override. */
    public Map<String, Object> settings() {
        Map<String, Object> settings = new HashMap<>(properties);
        settings.putIfAbsent(AdminClientConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.putIfAbsent(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, RenewingSslEngines.class);
        // Nothing reads the clients' JMX beans.
        settings.putIfAbsent(AdminClientConfig.METRIC_REPORTER_CLASSES_CONFIG, List.of());
        return settings;
    }

    public Map<String, Object> consumerSettings() {
        Map<String, Object> settings = settings();
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        settings.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.putIfAbsent(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) CALL_TIMEOUT.toMillis());
        settings.putIfAbsent(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) CALL_TIMEOUT.toMillis());
        return settings;
    }
}
