package dev.spillway.ranker;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.platform.GroupFlow;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Resources;
import dev.spillway.platform.Telemetry;
import dev.spillway.platform.TopicWatch;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Restraint;
import dev.spillway.wire.BadRecordException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Judges the samples of the partitions that its group gives it. An offset is committed only after its decisions are durable. */
public final class Ranker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ranker.class);

    private final Resources resources = new Resources();
    private final Supplier<PolicySet> policy;

    private final KafkaLog log;
    private final Map<Integer, Partition> partitions = new ConcurrentHashMap<>();
    private final Map<Restraint.Reason, Counter> unused = new EnumMap<>(Restraint.Reason.class);
    private final Counter judged;
    private final Timer sampleAge;

    /** {@code onJudged} hears of each sample once its decisions are durable. */
    public Ranker(Kafka kafka, Supplier<PolicySet> policy, Telemetry telemetry, Consumer<Logged<Sample>> onJudged) {
        this.policy = policy;

        judged = telemetry.counter("ranker.samples", "Samples read.");
        sampleAge = telemetry.timer("ranker.sample.age", "Time from a sample's append to its judgement.");
        for (Restraint.Reason reason : List.of(
                Restraint.Reason.IMPOSSIBLE_READING, Restraint.Reason.DUPLICATE, Restraint.Reason.LATE_SAMPLE)) {
            unused.put(
                    reason,
                    telemetry.counter(
                            "ranker.unused.samples", "Samples that could trigger nothing.", "reason", reason.name()));
        }
        telemetry.gauge(
                "ranker.nodes",
                "Nodes that this replica holds state for.",
                () -> partitions.values().stream()
                        .mapToInt(Partition::nodeCount)
                        .sum());
        log = resources.add(new KafkaLog(kafka, telemetry));
        TopicWatch topics = resources.add(new TopicWatch(
                kafka, Set.of(kafka.samples().name(), kafka.decisions().name()), telemetry));
        resources.add(new GroupFlow<>(
                kafka,
                kafka.samples(),
                kafka.rankerGroup(),
                topics,
                new GroupFlow.Handler<Sample>() {
                    @Override
                    public Mono<?> handle(Logged<Sample> sample) {
                        judge(sample);
                        return log.acknowledged().doOnSuccess(done -> onJudged.accept(sample));
                    }

                    @Override
                    public void forget(int partition) {
                        partitions.remove(partition);
                    }
                },
                telemetry));
    }

    private void judge(Logged<Sample> sample) {
        Partition partition = partitions.get(sample.partition());
        if (partition == null || !partition.isBefore(sample)) {
            partition = new Partition(log, sample, policy.get());
            partitions.put(sample.partition(), partition);
        }
        try {
            for (Restraint restraint : partition.judge(sample, policy.get()).restraints()) {
                Counter counter = unused.get(restraint.reason());
                if (counter != null) {
                    counter.increment();
                }
            }
        } catch (BadRecordException e) {
            // A sample that only just fits can lead to a decision that does not. Retrying would stop the partition for
            // good.
            LOG.warn(
                    "Skipped the sample in partition {} at offset {}: its decision is {}",
                    sample.partition(),
                    sample.offset(),
                    e.getMessage());
            requireNonNull(unused.get(Restraint.Reason.IMPOSSIBLE_READING)).increment();
        }
        judged.increment();
        sampleAge.record(Math.max(0, System.currentTimeMillis() - sample.timeMillis()), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        resources.close();
    }
}
