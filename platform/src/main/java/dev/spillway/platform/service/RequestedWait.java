package dev.spillway.platform.service;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Remembers until when an overloaded API server has asked to be left alone. */
public final class RequestedWait {
    /** The API server's own longest is 32 s. The watcher is blind meanwhile. */
    private static final long LONGEST_SECONDS = 60;

    private final LongSupplier clockNanos;
    private volatile long untilNanos;

    public RequestedWait(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        untilNanos = clockNanos.getAsLong();
    }

    /** Takes an answer's Retry-After header, or null if it has none. */
    public void note(@Nullable String seconds) {
        if (seconds != null && seconds.matches("\\d{1,9}")) {
            untilNanos = clockNanos.getAsLong()
                    + Duration.ofSeconds(Math.min(LONGEST_SECONDS, Long.parseLong(seconds)))
                            .toNanos();
        }
    }

    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, untilNanos - clockNanos.getAsLong()));
    }
}
