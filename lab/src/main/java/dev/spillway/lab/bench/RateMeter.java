package dev.spillway.lab.bench;

import java.util.Optional;

/** Times a whole backlog, from its first record. */
final class RateMeter {
    private final long total;
    private long firstRecords;
    private long firstNanos;

    RateMeter(long total) {
        this.total = total;
    }

    /** Takes the count of records done, as it rises. Gives the records a second once all are done. */
    Optional<Double> count(long records) {
        if (firstRecords == 0) {
            firstRecords = records;
            firstNanos = System.nanoTime();
            return Optional.empty();
        }
        return Optional.of((double) (records - firstRecords) * 1e9 / (double) (System.nanoTime() - firstNanos))
                .filter(rate -> records >= total);
    }
}
