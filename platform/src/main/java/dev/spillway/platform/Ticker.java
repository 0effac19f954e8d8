package dev.spillway.platform;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a task on its own thread, now and then once a period. Missed ticks are skipped, and a failure is logged once until it changes. */
public final class Ticker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ticker.class);

    private final Thread thread;
    private volatile boolean closed;
    private volatile @Nullable String problem;
    private volatile long lastTickNanos = System.nanoTime();

    public Ticker(String name, Duration period, Runnable task) {
        thread = new Thread(() -> loop(period, task), name);
        thread.setDaemon(true);
        thread.start();
    }

    private void loop(Duration period, Runnable task) {
        while (!closed) {
            lastTickNanos = System.nanoTime();
            try {
                task.run();
                problem = null;
            } catch (RuntimeException e) {
                String text = Failures.describe(e);
                if (!closed && !text.equals(problem)) {
                    LOG.warn("{} failed: {}", Thread.currentThread().getName(), text);
                }
                problem = text;
            }
            try {
                TimeUnit.NANOSECONDS.sleep(period.toNanos() - (System.nanoTime() - lastTickNanos));
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    /** Why the latest run failed, if it did. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    public Duration sinceLastTick() {
        return Duration.ofNanos(System.nanoTime() - lastTickNanos);
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(3_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
