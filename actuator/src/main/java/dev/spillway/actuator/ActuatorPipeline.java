package dev.spillway.actuator;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Announcer;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.Confirmation;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.FollowUpReader;
import dev.spillway.actuator.eviction.IntentReconciler;
import dev.spillway.actuator.eviction.KafkaJournal;
import dev.spillway.actuator.eviction.PodAlerts;
import dev.spillway.actuator.eviction.ResizeExecutor;
import dev.spillway.actuator.eviction.UnreadDecisions;
import dev.spillway.actuator.eviction.Waiting;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.platform.kafka.Delivery;
import dev.spillway.platform.kafka.GroupInbox;
import dev.spillway.platform.kafka.Inbox;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.kafka.TopicWatch;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import dev.spillway.wire.BadRecordException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The actuator's flow. It reads each decision from Kafka, checks it against protections and budgets, carries it out, and then commits its offset.
 * Each node has a queue of its own, so a slow call for one node holds up no other.
 */
public final class ActuatorPipeline {
    private static final Logger LOG = LoggerFactory.getLogger(ActuatorPipeline.class);
    private static final int MAX_CONCURRENT_NODES = 32;
    private static final int MAX_WAITING_DECISIONS = 256;
    private static final int MAX_UNACKNOWLEDGED_DECISIONS = 512;

    private final Inbox<Decision> decisions;
    private final ActuatorContext context;
    private final Scheduler threads;
    private final NodeQueues nodes = new NodeQueues();
    private final LaterDecisions later = new LaterDecisions();
    private final Timer latency;

    /** Decoding, and every call to the cluster or the journal, happen on {@code threads}. */
    ActuatorPipeline(Inbox<Decision> decisions, ActuatorContext context, Scheduler threads, Telemetry telemetry) {
        this.decisions = decisions;
        this.context = context;
        this.threads = threads;
        latency = telemetry.timer(
                "actuator.decision.latency",
                "Time from a sample's append to the end of its decision.",
                "dry_run",
                String.valueOf(!context.enforce()));
        telemetry.gauge("actuator.enforcing", "1 with --enforce, 0 in dry-run.", () -> context.enforce() ? 1 : 0);
    }

    /** Runs an actuator that trusts every sample on that broker, until the result is closed. */
    public static Resources start(
            Kafka kafka, Cluster cluster, Supplier<PolicySet> policy, boolean enforce, Telemetry telemetry) {
        return start(
                kafka,
                cluster,
                policy,
                enforce,
                new Announcer(cluster, false, new PodAlerts(telemetry)),
                Confirmation.TRUSTING,
                new Fleet(),
                telemetry);
    }

    /** Likewise. It keeps {@code fleet} up to date. */
    static Resources start(
            Kafka kafka,
            Cluster cluster,
            Supplier<PolicySet> policy,
            boolean enforce,
            Announcer announcer,
            Confirmation confirmation,
            Fleet fleet,
            Telemetry telemetry) {
        Resources resources = new Resources();
        Scheduler threads = Threads.blocking("evicting", MAX_CONCURRENT_NODES + 2);
        KafkaJournal journal = resources.add(new KafkaJournal(kafka, threads, telemetry));
        Counter badCapacity = telemetry.badRecords(kafka.capacity().name());
        resources.add(new TopicTail<>(
                kafka,
                kafka.capacity(),
                System.currentTimeMillis() - Fleet.FRESH_FOR.toMillis(),
                fleet::add,
                bad -> badCapacity.increment()));
        TopicWatch topics = resources.add(new TopicWatch(
                kafka, Set.of(kafka.decisions().name(), kafka.outcomes().name()), telemetry));
        GroupInbox<Decision> decisions =
                resources.add(new GroupInbox<>(kafka, kafka.decisions(), kafka.actuatorGroup(), topics, telemetry));
        ActuatorContext context =
                new ActuatorContext(cluster, journal, fleet, policy, enforce, announcer, confirmation);
        resources.add(new RunningFlow(threads, new ActuatorPipeline(decisions, context, threads, telemetry)::flow));
        FollowUpReader followUps = resources.add(new FollowUpReader(kafka, context));
        IntentReconciler reconciler = new IntentReconciler(cluster, journal, announcer);
        resources.add(new PeriodicTask("reconciling", IntentReconciler.PERIOD, () -> {
            followUps.setActive(decisions.isActive());
            if (decisions.isActive()) {
                reconciler.run();
            }
            if (topics.isSound()) {
                journal.prepare();
            }
        }));
        return resources;
    }

    /** The deliveries that are done with. After {@code stop} it ends once the requests in flight have their answers on record. */
    Flux<Delivery<Decision>> flow(Mono<Void> stop) {
        return decisions
                .receive()
                // Overflow: fetching stops. Decisions wait in Kafka, where they expire, and each still gets its
                // outcome.
                .publishOn(threads, MAX_WAITING_DECISIONS)
                .filter(Delivery::isCurrent)
                // Nodes proceed side by side, but offsets are acknowledged in order.
                .flatMapSequential(
                        delivery -> Mono.justOrEmpty(delivery.decode(bad -> UnreadDecisions.refuse(context, bad)))
                                .map(Logged::value)
                                .flatMap(decision -> {
                                    Waiting waiting =
                                            waitingUntil(later.add(decision).or(stop), delivery);
                                    return decision.kind().asksForAction()
                                            ? nodes.inTurn(
                                                    decision.node(), guardAndCarryOut(decision, delivery, waiting))
                                            : Mono.empty();
                                })
                                .thenReturn(delivery),
                        MAX_UNACKNOWLEDGED_DECISIONS)
                .doOnNext(Delivery::acknowledge)
                .retryWhen(decisions.rejoin())
                .takeUntilOther(stop)
                .concatWith(nodes.drained().then(Mono.empty()));
    }

    /** After a revocation, later decisions no longer come here, so the need is in doubt. */
    private Waiting waitingUntil(Mono<Void> overtaken, Delivery<Decision> delivery) {
        return time -> overtaken
                .thenReturn(false)
                .or(context.journal().after(time).then(Mono.fromSupplier(delivery::isCurrent)))
                .publishOn(threads);
    }

    /** A decision whose turn comes after a revocation, or after the stop, is left to the next owner. */
    private Mono<Void> guardAndCarryOut(Decision decision, Delivery<Decision> delivery, Waiting waiting) {
        return Mono.defer(() -> delivery.isCurrent()
                        ? carryOut(decision, waiting).doOnSuccess(done -> recordLatency(decision))
                        : Mono.empty())
                .subscribeOn(threads)
                // No outcome can hold what this decision holds, so trying again would stop the topic for good.
                .doOnError(
                        BadRecordException.class,
                        error -> LOG.warn(
                                "Skipped the decision {}, whose outcome is {}", decision.id(), error.getMessage()))
                .onErrorComplete(BadRecordException.class);
    }

    private Mono<Void> carryOut(Decision decision, Waiting waiting) {
        return switch (decision.kind()) {
            case EVICT -> DecisionExecutor.execute(context, decision, waiting);
            case RESIZE -> ResizeExecutor.execute(context, decision);
            default -> RemedyExecutor.execute(context, decision);
        };
    }

    private void recordLatency(Decision decision) {
        latency.record(
                Math.max(0, context.journal().nowMillis() - decision.origin().timeMillis()), TimeUnit.MILLISECONDS);
    }
}
