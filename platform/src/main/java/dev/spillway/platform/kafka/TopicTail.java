package dev.spillway.platform.kafka;

import dev.spillway.model.Logged;
import dev.spillway.platform.service.PeriodicTask;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a topic on a thread of its own, from a point in time, passing on each record once. It outlasts outages. */
public final class TopicTail<T> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicTail.class);

    private final Kafka kafka;
    private final Topic<T> topic;
    private final long sinceMillis;
    private final Consumer<Logged<T>> sink;
    private final Consumer<Unreadable> onBad;
    private final Map<Integer, Long> nextOffsets = new HashMap<>();
    private final PeriodicTask thread;
    private volatile boolean caughtUp;

    public TopicTail(
            Kafka kafka, Topic<T> topic, long sinceMillis, Consumer<Logged<T>> sink, Consumer<Unreadable> onBad) {
        this.kafka = kafka;
        this.topic = topic;
        this.sinceMillis = sinceMillis;
        this.sink = sink;
        this.onBad = onBad;
        thread = new PeriodicTask("tail-" + topic.name(), Duration.ofSeconds(1), this::follow);
    }

    private void follow() {
        try (TopicReader<T> reader = TopicReader.following(kafka, topic, onBad)) {
            Map<Integer, Long> ends = new HashMap<>();
            for (int partition : reader.partitions()) {
                ends.put(partition, reader.endOffset(partition));
                if (!nextOffsets.containsKey(partition)) {
                    advance(partition, reader.offsetAt(partition, sinceMillis));
                }
            }
            reader.seek(nextOffsets);
            while (!Thread.currentThread().isInterrupted()) {
                if (!caughtUp
                        && ends.entrySet().stream().allMatch(end -> reader.position(end.getKey()) >= end.getValue())) {
                    markCaughtUp();
                }
                reader.poll(record -> {
                    sink.accept(record);
                    advance(record.partition(), record.offset() + 1);
                });
            }
        } catch (InterruptException e) {
            LOG.debug("Stopped following {}", topic.name(), e);
        }
    }

    private synchronized void advance(int partition, long nextOffset) {
        nextOffsets.put(partition, nextOffset);
        notifyAll();
    }

    private synchronized void markCaughtUp() {
        caughtUp = true;
        notifyAll();
    }

    /** True once it has read all that the topic held when it started. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Waits until it has caught up and passed on that offset of partition 0. */
    public synchronized void awaitOffset(long offset) {
        long deadlineNanos = System.nanoTime() + Kafka.CALL_TIMEOUT.toNanos();
        try {
            while (!caughtUp || nextOffsets.getOrDefault(0, 0L) <= offset) {
                long leftNanos = deadlineNanos - System.nanoTime();
                if (leftNanos <= 0) {
                    throw new KafkaException("could not read " + topic.name() + " up to offset " + offset + " in time");
                }
                TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        thread.close();
    }
}
