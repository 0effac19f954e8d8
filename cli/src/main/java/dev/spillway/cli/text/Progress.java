package dev.spillway.cli.text;

import dev.spillway.model.Logged;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Says every few seconds how far a long read has come. Short work prints nothing. */
public final class Progress {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(3);

    private Progress() {}

    public static <T> Consumer<Logged<T>> of(String what, Consumer<Logged<T>> sink) {
        AtomicLong count = new AtomicLong();
        AtomicLong shownNanos = new AtomicLong(System.nanoTime());
        return record -> {
            sink.accept(record);
            count.incrementAndGet();
            if (System.nanoTime() - shownNanos.get() > PERIOD_NANOS) {
                shownNanos.set(System.nanoTime());
                System.err.println("read " + count + " " + what + "; at " + Times.format(record.timeMillis())
                        + " in partition " + record.partition());
            }
        };
    }
}
