package dev.spillway.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Units;
import dev.spillway.wire.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Creates Spillway's topics, and checks existing ones for the settings that its guarantees rest on. */
public final class TopicSetup implements AutoCloseable {
    /** Managed services fix these for themselves, and refuse a topic that sets them. */
    private static final List<String> OPTIONAL_SETTINGS = List.of("segment.ms", "min.insync.replicas");

    /** The state of one topic. Faults break a guarantee; notes do not. */
    public record Report(String topic, int partitions, boolean created, List<String> faults, List<String> notes) {}

    private record Layout(String name, boolean onePartition, Map<String, String> required, long retentionMillis) {}

    private final Admin admin;
    private final List<Layout> layouts;

    public TopicSetup(Kafka kafka) {
        this(kafka, Duration.ofDays(14), Duration.ofDays(90));
    }

    /** New topics keep their records for these times: the samples, and the decisions and outcomes. */
    public TopicSetup(Kafka kafka, Duration sampleRetention, Duration auditRetention) {
        admin = kafka.admin();
        Map<String, String> appendTime = Map.of("cleanup.policy", "delete", "message.timestamp.type", "LogAppendTime");
        layouts = List.of(
                new Layout(kafka.samples().name(), false, appendTime, sampleRetention.toMillis()),
                new Layout(
                        kafka.capacity().name(),
                        true,
                        Map.of("cleanup.policy", "compact", "message.timestamp.type", "LogAppendTime"),
                        0),
                new Layout(
                        kafka.decisions().name(),
                        true,
                        Map.of("cleanup.policy", "delete", "message.timestamp.type", "CreateTime"),
                        auditRetention.toMillis()),
                new Layout(kafka.outcomes().name(), true, appendTime, auditRetention.toMillis()));
    }

    /** Creates what is missing and checks the rest. A null replication factor means three, or every broker if fewer. */
    public List<Report> ensure(int samplePartitions, @Nullable Integer replicationFactor) {
        int replicas = replicationFactor != null
                ? replicationFactor
                : Math.min(3, await(admin.describeCluster().nodes()).size());
        Set<String> existing = await(admin.listTopics().names());
        return layouts.stream()
                .map(layout ->
                        existing.contains(layout.name()) ? inspect(layout) : create(layout, samplePartitions, replicas))
                .toList();
    }

    public List<Report> check() {
        return check(topic -> true);
    }

    /** A service may have no right to describe the topics that it does not rely on. */
    List<Report> check(Predicate<String> topics) {
        Set<String> existing = await(admin.listTopics().names());
        return layouts.stream()
                .filter(layout -> topics.test(layout.name()))
                .map(layout -> existing.contains(layout.name())
                        ? inspect(layout)
                        : new Report(
                                layout.name(),
                                0,
                                false,
                                List.of(
                                        "does not exist, or these credentials may not describe it; run `spillway topics`"),
                                List.of()))
                .toList();
    }

    private Report create(Layout layout, int samplePartitions, int replicas) {
        Map<String, String> settings = new HashMap<>(layout.required());
        settings.put("min.insync.replicas", replicas >= 3 ? "2" : "1");
        settings.put("max.message.bytes", Integer.toString(Codec.MAX_RECORD_BYTES));
        // Compaction never touches the open segment, so capacity needs short segments to stay small.
        settings.putAll(
                layout.retentionMillis() > 0
                        ? Map.of("retention.ms", Long.toString(layout.retentionMillis()))
                        : Map.of("segment.ms", "600000"));
        int partitions = layout.onePartition() ? 1 : samplePartitions;
        List<String> notes = new ArrayList<>();
        while (true) {
            try {
                await(admin.createTopics(
                                List.of(new NewTopic(layout.name(), partitions, (short) replicas).configs(settings)))
                        .all());
                return new Report(layout.name(), partitions, true, List.of(), notes);
            } catch (KafkaException e) {
                String refused = refusedSetting(e, settings.keySet()).orElseThrow(() -> e);
                settings.remove(refused);
                notes.add("the broker refused " + refused + ", so its own value applies");
            }
        }
    }

    private static Optional<String> refusedSetting(KafkaException failure, Set<String> asked) {
        return OPTIONAL_SETTINGS.stream()
                .filter(asked::contains)
                .filter(key -> String.valueOf(failure.getMessage()).contains(key))
                .findFirst();
    }

    private Report inspect(Layout layout) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, layout.name());
        Config config = requireNonNull(
                await(admin.describeConfigs(List.of(resource)).all()).get(resource));
        List<TopicPartitionInfo> placements = requireNonNull(
                        await(admin.describeTopics(List.of(layout.name())).allTopicNames())
                                .get(layout.name()))
                .partitions();
        int partitions = placements.size();
        List<String> faults = new ArrayList<>();
        if (layout.onePartition() && partitions != 1) {
            faults.add("has " + partitions
                    + " partitions but needs one, for a total order; delete it and run `spillway topics`");
        }
        new TreeMap<>(layout.required()).forEach((key, wanted) -> {
            if (!wanted.equals(config.get(key).value())) {
                faults.add("has " + key + "=" + config.get(key).value() + "; set it to " + wanted
                        + " with kafka-configs.sh");
            }
        });
        long retentionMillis = Long.parseLong(config.get("retention.ms").value());
        List<String> notes = new ArrayList<>();
        if (retentionMillis >= 0 && retentionMillis < layout.retentionMillis()) {
            notes.add("keeps records for " + Units.seconds(retentionMillis / 1e3) + ", not the usual "
                    + Units.seconds(layout.retentionMillis() / 1e3));
        }
        ConfigEntry inSync = config.get("min.insync.replicas");
        if (placements.get(0).replicas().size() >= 3 && inSync != null && "1".equals(inSync.value())) {
            notes.add("has min.insync.replicas=1, so an acknowledged record can be lost with one broker");
        }
        return new Report(layout.name(), partitions, false, faults, notes);
    }

    /** The offsets that a group has committed on one topic, by partition. */
    public Map<Integer, Long> committedOffsets(String group, Topic<?> topic) {
        Map<Integer, Long> offsets = new TreeMap<>();
        await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> {
                    if (committed != null && partition.topic().equals(topic.name())) {
                        offsets.put(partition.partition(), committed.offset());
                    }
                });
        return offsets;
    }

    private static <T> T await(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ofSeconds(1));
    }
}
