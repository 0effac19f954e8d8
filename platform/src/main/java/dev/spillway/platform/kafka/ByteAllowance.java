package dev.spillway.platform.kafka;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Bounds the bytes of the records that are in a flow, from their delivery until they are acknowledged or their assignment ends. */
final class ByteAllowance {
    private final long maxBytes;
    private final Map<Assignment, Long> heldBytes = new HashMap<>();
    private long totalBytes;
    private Sinks.@Nullable Empty<Void> room;

    ByteAllowance(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Gives the delivery once the flow is under its bound, so the bound is passed by one record at most. Ask for one at a time. */
    <T> Mono<Delivery<T>> admit(Delivery<T> delivery, long sizeBytes) {
        Mono<Void> wait;
        synchronized (this) {
            room = totalBytes < maxBytes ? null : Sinks.empty();
            wait = room == null ? null : room.asMono();
        }
        return wait == null
                ? Mono.just(take(delivery, sizeBytes))
                : wait.then(Mono.fromSupplier(() -> take(delivery, sizeBytes)));
    }

    private <T> Delivery<T> take(Delivery<T> delivery, long sizeBytes) {
        Assignment assignment = delivery.assignment();
        boolean first;
        synchronized (this) {
            first = !heldBytes.containsKey(assignment);
            heldBytes.merge(assignment, sizeBytes, Long::sum);
            totalBytes += sizeBytes;
        }
        if (first) {
            assignment.ended().doOnTerminate(() -> giveBack(assignment, null)).subscribe();
        }
        return new Delivery<>(assignment, delivery.decoder(), () -> {
            delivery.commit().run();
            giveBack(assignment, sizeBytes);
        });
    }

    /** With no size, it gives back all of that assignment's and forgets it. */
    private void giveBack(Assignment assignment, @Nullable Long sizeBytes) {
        Sinks.Empty<Void> waiting;
        synchronized (this) {
            Long before = heldBytes.remove(assignment);
            if (before == null) {
                return;
            }
            if (sizeBytes != null) {
                heldBytes.put(assignment, before - sizeBytes);
            }
            totalBytes -= sizeBytes == null ? before : sizeBytes;
            waiting = totalBytes < maxBytes ? room : null;
        }
        if (waiting != null) {
            waiting.tryEmitEmpty();
        }
    }
}
