package dev.spillway.lab.bench;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import dev.spillway.platform.kafka.Kafka;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** The throughput baseline: reads a samples topic and only decodes it, with its pod sections made whole. Prints its records a second and its CPU seconds. */
public final class BareConsumer {
    private BareConsumer() {}

    /** Takes the brokers, the topic prefix and the number of records. */
    public static void main(String[] args) {
        Kafka kafka = new Kafka(Map.of("bootstrap.servers", args[0]), args[1], null);
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(kafka.consumerSettings())) {
            consumer.assign(consumer.partitionsFor(kafka.samples().name()).stream()
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList());
            Map<String, SectionChain> chains = new HashMap<>();
            long records = 0;
            long checksum = 0;
            RateMeter meter = new RateMeter(Long.parseLong(args[2]));
            Optional<Double> rate = Optional.empty();
            while (rate.isEmpty()) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                    Sample sample = kafka.samples().codec().decode(record.value());
                    SectionChain.Step step = chains.getOrDefault(sample.node(), SectionChain.NONE)
                            .with(new Logged<>(0, 0, record.timestamp(), sample));
                    chains.put(sample.node(), step.chain());
                    checksum += step.sample().value().uptimeMillis();
                    records++;
                }
                rate = meter.count(records);
            }
            System.out.println(
                    rate.get() + " " + Usage.cpuSeconds(ProcessHandle.current().pid()) + " " + checksum);
        }
    }
}
