package dev.spillway.actuator;

import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.platform.GroupFlow;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Logs;
import dev.spillway.platform.Resources;
import dev.spillway.platform.Telemetry;
import dev.spillway.platform.Ticker;
import dev.spillway.platform.TopicTail;
import dev.spillway.platform.TopicWatch;
import dev.spillway.policy.PolicySet;
import dev.spillway.wire.BadRecordException;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import reactor.core.publisher.Mono;

/** Walks decisions as they arrive: one at a time for each node, and several nodes at once, so that a slow call holds up no other node. */
public final class Actuator implements AutoCloseable {
    private static final int MAX_CONCURRENT_NODES = 32;

    private final Resources resources = new Resources();
    private final Workbench bench;
    private final ExecutorService workers = Executors.newFixedThreadPool(MAX_CONCURRENT_NODES);
    private final Map<String, CompletableFuture<Void>> latestByNode = new ConcurrentHashMap<>();
    private final Timer latency;
    private volatile boolean closing;

    public Actuator(Kafka kafka, Cluster cluster, Supplier<PolicySet> policy, boolean enforce, Telemetry telemetry) {
        Fleet fleet = new Fleet();
        KafkaJournal journal = resources.add(new KafkaJournal(kafka, telemetry));
        bench = new Workbench(cluster, journal, fleet, policy, enforce);
        resources.add(this::finishWalks);
        latency = telemetry.timer(
                "actuator.decision.latency",
                "Time from a sample's append to the end of its decision.",
                "dry_run",
                String.valueOf(!enforce));
        telemetry.gauge("actuator.enforcing", "1 with --enforce, 0 in dry-run.", () -> enforce ? 1 : 0);
        resources.add(new TopicTail<>(
                kafka,
                kafka.capacity(),
                System.currentTimeMillis() - Fleet.FRESH_FOR.toMillis(),
                fleet::add,
                telemetry.badRecords(kafka.capacity())::increment));
        TopicWatch topics = resources.add(new TopicWatch(
                kafka, Set.of(kafka.decisions().name(), kafka.outcomes().name()), telemetry));
        GroupFlow<Decision> flow = resources.add(
                new GroupFlow<>(kafka, kafka.decisions(), kafka.actuatorGroup(), topics, this::start, telemetry));
        Settler settler = new Settler(cluster, bench.journal());
        resources.add(new Ticker("settling", Settler.PERIOD, () -> {
            if (flow.isActive()) {
                settler.run();
            }
            if (topics.isSound()) {
                journal.prepare();
            }
        }));
    }

    private Mono<?> start(Logged<Decision> record) {
        Decision decision = record.value();
        if (decision.kind() != Kind.EVICT) {
            return Mono.empty();
        }
        CompletableFuture<Void> previous =
                latestByNode.getOrDefault(decision.node(), CompletableFuture.completedFuture(null));
        CompletableFuture<Void> walk =
                previous.exceptionally(failure -> null).thenRunAsync(() -> walk(decision), workers);
        latestByNode.put(decision.node(), walk);
        return Mono.fromFuture(walk.whenComplete((done, failure) -> latestByNode.remove(decision.node(), walk)), true);
    }

    private void walk(Decision decision) {
        if (closing) {
            throw new CancellationException("the actuator is stopping");
        }
        try (MDC.MDCCloseable unused = MDC.putCloseable(Logs.DECISION_ID, decision.id())) {
            new Walk(bench, decision).run();
            latency.record(
                    Math.max(0, bench.journal().nowMillis() - decision.origin().timeMillis()), TimeUnit.MILLISECONDS);
        } catch (BadRecordException e) {
            // No outcome can hold what this decision holds, so trying again would stop the topic for good.
            LoggerFactory.getLogger(Actuator.class).warn("Skipped a decision whose outcome is {}", e.getMessage());
        }
    }

    /** Lets requests in flight get their answers recorded. What has not begun is delivered again to the next replica. */
    private void finishWalks() throws InterruptedException {
        workers.shutdown();
        if (!workers.awaitTermination(Settler.REQUEST_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
            workers.shutdownNow();
        }
    }

    @Override
    public void close() {
        closing = true;
        resources.close();
    }
}
