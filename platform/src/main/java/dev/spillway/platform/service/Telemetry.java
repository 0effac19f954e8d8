package dev.spillway.platform.service;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** One service's metrics and health checks. A check returns its problem, or nothing when all is well. */
public final class Telemetry {
    /** The release, from the jar's manifest. */
    public static final String VERSION =
            requireNonNullElse(Telemetry.class.getPackage().getImplementationVersion(), "unpackaged");

    private static final String PREFIX = "spillway.";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<Supplier<Optional<String>>> readiness = new CopyOnWriteArrayList<>();
    private final List<Supplier<Optional<String>>> liveness = new CopyOnWriteArrayList<>();

    public Telemetry(String component) {
        gauge("build.info", "The running release.", () -> 1, "component", component, "version", VERSION);
    }

    public Counter counter(String name, String help, String... tags) {
        return Counter.builder(PREFIX + name).description(help).tags(tags).register(registry);
    }

    public void gauge(String name, String help, Supplier<Number> value, String... tags) {
        Gauge.builder(PREFIX + name, value).description(help).tags(tags).register(registry);
    }

    /** A gauge whose series ends when the result is run. */
    public Runnable passingGauge(String name, String help, Supplier<Number> value, String... tags) {
        Gauge gauge =
                Gauge.builder(PREFIX + name, value).description(help).tags(tags).register(registry);
        return () -> registry.remove(gauge);
    }

    /** A histogram in seconds, with buckets from 10 ms to 30 s. */
    public Timer timer(String name, String help, String... tags) {
        Duration[] buckets = LongStream.of(10, 25, 50, 100, 250, 1_000, 5_000, 30_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new);
        return Timer.builder(PREFIX + name)
                .description(help)
                .tags(tags)
                .serviceLevelObjectives(buckets)
                .register(registry);
    }

    public Counter badRecords(String topic) {
        return counter("bad.records", "Records skipped because they cannot be decoded.", "topic", topic);
    }

    public void readiness(Supplier<Optional<String>> check) {
        readiness.add(check);
    }

    /** For faults that only a restart mends. An outage of Kafka or the API server is not one. */
    public void liveness(Supplier<Optional<String>> check) {
        liveness.add(check);
    }

    public List<String> notReady() {
        return problems(readiness);
    }

    List<String> notAlive() {
        return problems(liveness);
    }

    public String scrape() {
        return registry.scrape();
    }

    private static List<String> problems(List<Supplier<Optional<String>>> checks) {
        return checks.stream().flatMap(check -> check.get().stream()).toList();
    }
}
