package dev.spillway.platform.kafka;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The partitions that one consumer owns, and since which rebalance. */
final class Assignments {
    private record Owned(Assignment assignment, long sinceEpoch) {}

    private final Map<Integer, Owned> owned = new ConcurrentHashMap<>();
    private final AtomicLong epoch = new AtomicLong();

    /** Rises with each partition assigned. Rebalances and fetches share a thread, so a record's epoch says which came first. */
    long epoch() {
        return epoch.get();
    }

    void assign(int partition) {
        revoke(partition);
        owned.put(partition, new Owned(new Assignment(partition), epoch.incrementAndGet()));
    }

    void revoke(int partition) {
        Owned before = owned.remove(partition);
        if (before != null) {
            before.assignment().end();
        }
    }

    void revokeAll() {
        owned.keySet().forEach(this::revoke);
    }

    /** The assignment under which a record was fetched in that epoch; nothing if that one has ended. */
    Optional<Assignment> of(int partition, long fetchedEpoch) {
        Owned now = owned.get(partition);
        return now != null && now.sinceEpoch() <= fetchedEpoch ? Optional.of(now.assignment()) : Optional.empty();
    }

    int size() {
        return owned.size();
    }
}
