package dev.spillway.actuator.eviction;

import dev.spillway.model.Decision;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.wire.BadRecordException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs {@link FollowUps} from a reader of its own, so that no eviction ever waits for one. What is waiting stays in
 * Kafka: a replica that takes over reads the last half hour again, and a follow-up that fails is tried again until it
 * is that old. Doing one twice writes no second Event and no second outcome.
 */
public final class FollowUpReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FollowUpReader.class);

    private final Kafka kafka;
    private final ActuatorContext context;
    private @Nullable TopicTail<Decision> tail;

    public FollowUpReader(Kafka kafka, ActuatorContext context) {
        this.kafka = kafka;
        this.context = context;
    }

    /** Only the replica that carries out decisions follows them up. */
    public synchronized void setActive(boolean active) {
        if (active && tail == null) {
            tail = new TopicTail<>(
                    kafka,
                    kafka.decisions(),
                    context.journal().nowMillis() - FollowUps.MAX_AGE.toMillis(),
                    record -> follow(record.value()),
                    bad -> {});
        } else if (!active && tail != null) {
            tail.close();
            tail = null;
        }
    }

    private void follow(Decision decision) {
        try {
            FollowUps.of(context, decision).block();
        } catch (BadRecordException e) {
            LOG.warn("Could not follow up the decision {}, whose outcome is {}", decision.id(), e.getMessage());
        }
    }

    @Override
    public void close() {
        setActive(false);
    }
}
