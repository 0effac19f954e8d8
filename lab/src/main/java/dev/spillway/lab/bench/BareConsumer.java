package dev.spillway.lab.bench;

import dev.spillway.platform.Kafka;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** The throughput baseline: reads a samples topic and only decodes it. Prints its rate, from the first record to the last. */
public final class BareConsumer {
    private BareConsumer() {}

    /** Takes the brokers, the topic prefix and the number of records. */
    public static void main(String[] args) {
        Kafka kafka = new Kafka(Map.of("bootstrap.servers", args[0]), args[1], null);
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(kafka.consumerSettings())) {
            consumer.assign(consumer.partitionsFor(kafka.samples().name()).stream()
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList());
            long records = 0;
            long checksum = 0;
            long startNanos = 0;
            while (records < Long.parseLong(args[2])) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    startNanos = records++ == 0 ? System.nanoTime() : startNanos;
                    checksum += kafka.samples().codec().decode(record.value()).uptimeMillis();
                }
            }
            System.out.println(Math.round(records * 1e9 / (double) (System.nanoTime() - startNanos)) + " " + checksum);
        }
    }
}
