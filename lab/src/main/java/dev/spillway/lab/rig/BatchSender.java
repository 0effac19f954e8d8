package dev.spillway.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.NodeKey;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Sends many nodes' samples through one producer, with no two nodes in one batch, as separate collectors would. */
public final class BatchSender implements AutoCloseable {
    private static final Map<String, NodeKey> KEYS = new ConcurrentHashMap<>();

    private final String topic;
    private final KafkaProducer<byte[], byte[]> producer;
    private final int partitions;
    private final Set<Integer> open = new HashSet<>();

    public BatchSender(Kafka kafka) {
        Map<String, Object> settings = kafka.settings();
        settings.putAll(Map.of(
                "compression.type",
                "zstd",
                "compression.zstd.level",
                1,
                "linger.ms",
                500,
                "delivery.timeout.ms",
                5_000,
                "request.timeout.ms",
                4_500,
                "max.block.ms",
                5_000));
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        topic = kafka.samples().name();
        partitions = producer.partitionsFor(topic).size();
    }

    /** The key that this sender gives that node's samples. */
    public static NodeKey keyOf(String node) {
        return KEYS.computeIfAbsent(node, first -> NodeKey.generate());
    }

    /** It goes with the next flush, or when its partition has another node's batch. A null time means now. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of it.
    public void send(String node, List<byte[]> records, @Nullable Long timeMillis, Callback onAnswer) {
        byte[] key = node.getBytes(UTF_8);
        int partition = Utils.toPositive(Utils.murmur2(key)) % partitions;
        if (!open.add(partition)) {
            flush();
            open.add(partition);
        }
        List<Header> headers = keyOf(node).headers().entrySet().stream()
                .<Header>map(header ->
                        new RecordHeader(header.getKey(), header.getValue().getBytes(UTF_8)))
                .toList();
        records.forEach(record ->
                producer.send(new ProducerRecord<>(topic, partition, timeMillis, key, record, headers), onAnswer));
    }

    public void flush() {
        producer.flush();
        open.clear();
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(5));
    }
}
