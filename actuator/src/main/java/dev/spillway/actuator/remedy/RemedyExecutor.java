package dev.spillway.actuator.remedy;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Announcer;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.Journal;
import dev.spillway.actuator.eviction.Mandate;
import dev.spillway.actuator.guard.Refusal;
import dev.spillway.actuator.guard.RemedyLedger;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries out one MOVE, or its RELEASE, with an outcome for each pod. A hold needs no order, and is only recorded.
 *
 * <pre>
 * read the pod, check it, check pause and budgets -> write ORDER_INTENT and read up to it -> check again -> publish the order
 * </pre>
 *
 * Pause and budgets stop only a new move, and nothing stops a release.
 */
public final class RemedyExecutor {
    private final ActuatorContext context;
    private final Cluster cluster;
    private final Announcer announcer;
    private final Journal journal;
    private final Decision decision;
    private final Mandate mandate;
    private final List<Remedy> remedies;

    private RemedyExecutor(ActuatorContext context, Decision decision) {
        this.context = context;
        this.decision = decision;
        cluster = context.cluster();
        announcer = context.announcer();
        journal = context.journal();
        mandate = new Mandate(context, decision);
        remedies = decision.orders();
    }

    /** Subscribe on a thread that may block. It fails if an outcome cannot be written; executing the decision again is then safe. */
    public static Mono<Void> execute(ActuatorContext context, Decision decision) {
        return Mono.defer(
                () -> !decision.kind().isRemedy() || context.journal().ledger().isFinished(decision.id())
                        ? Mono.empty()
                        : new RemedyExecutor(context, decision).run());
    }

    private Mono<Void> run() {
        boolean ofHolds = remedies.stream().allMatch(remedy -> remedy.kind() == RemedyKind.HOLD);
        if (remedies.isEmpty()
                || remedies.size() > (ofHolds ? Sample.MAX_PODS : Remedy.MAX_PER_NODE)
                || remedies.stream().map(Remedy::kind).distinct().count() > 1
                || !mandate.hasSoundNames(remedies.stream().map(Remedy::pod))
                || remedies.stream()
                        .anyMatch(remedy -> remedy.kind() == RemedyKind.MOVE
                                && (remedy.mems().isEmpty() || remedy.mems().size() > Sample.MAX_NUMA_NODES))) {
            mandate.refuseWhole(new Refusal(Result.INVALID, "no ranker writes such a decision", true));
            return Mono.empty();
        }
        if (ofHolds) {
            // The API server's absence must not cost the audit a hold, but another node's word for one is worth
            // nothing.
            return mandate.accept()
                    .filter(refusal -> refusal.result() == Result.UNCONFIRMED)
                    .map(mandate::refuseWhole)
                    .switchIfEmpty(Mono.fromRunnable(() -> HoldRecorder.record(
                            context,
                            decision,
                            remedies,
                            mandate.policy().remedies().hold().maxDuration())))
                    .then();
        }
        return mandate.accept()
                .map(Optional::of)
                .defaultIfEmpty(Optional.empty())
                .flatMapMany(unreadable -> Flux.range(0, remedies.size())
                        .concatMap(
                                index -> new Step(remedies.get(index), index == remedies.size() - 1).run(unreadable),
                                0))
                .then();
    }

    /** One pod's part of the decision. */
    private final class Step {
        private final Remedy remedy;
        private final boolean last;
        private final Order order;
        private final RemedyLedger.Standing standing;
        private final boolean dryRun;
        private PodRef pod;
        private @Nullable Long intentOffset;

        Step(Remedy remedy, boolean last) {
            this.remedy = remedy;
            this.last = last;
            pod = remedy.pod();
            Duration ttl = mandate.policy().remedies().timeToLive();
            order = new Order(
                    pod.uid(),
                    remedy.kind(),
                    0,
                    remedy.mems(),
                    remedy.sinceUptimeMillis(),
                    decision.id(),
                    journal.nowMillis() + ttl.toMillis(),
                    ttl.toSeconds());
            RemedyLedger ledger = journal.ledger().remedies();
            // What was enforced is released for real, also after a return to dry-run.
            dryRun = mandate.isDryRun(pod)
                    && !(remedy.released()
                            && ledger.standing(order, false, journal.nowMillis()) == RemedyLedger.Standing.IN_FORCE);
            standing = ledger.standing(order, dryRun, journal.nowMillis());
        }

        Mono<Void> run(Optional<Refusal> unreadablePool) {
            Mono<Refusal> verdict = remedy.released()
                    ? publish(null, Result.RELEASED)
                    : Mono.justOrEmpty(unreadablePool)
                            .switchIfEmpty(mandate.read(this::check).flatMap(Mono::justOrEmpty))
                            .switchIfEmpty(Mono.defer(() -> Mono.justOrEmpty(commit())))
                            .switchIfEmpty(publish(order, Result.MOVED));
            return verdict.onErrorResume(
                            Cluster.UnreadableException.class, error -> Mono.just(Mandate.unreadable(error)))
                    .doOnNext(this::record)
                    .then();
        }

        /** Believes nothing that the decision says of the pod. */
        private Optional<Refusal> check() {
            return mandate.expiry().or(this::releasedByHand).or(this::inspect).or(() -> admit(Long.MAX_VALUE));
        }

        private Optional<Refusal> commit() {
            intentOffset = journal.append(outcome(new Refusal(Result.ORDER_INTENT, "", false), false))
                    .offset();
            return admit(intentOffset).or(this::inspect).or(mandate::expiry);
        }

        /** A renewal must not undo an operator's release. */
        private Optional<Refusal> releasedByHand() {
            boolean removed = standing == RemedyLedger.Standing.IN_FORCE
                    && !dryRun
                    && cluster.orders().read(decision.node()).stream()
                            .noneMatch(other -> other.key().equals(order.key()));
            return removed || standing == RemedyLedger.Standing.RELEASED
                    ? Optional.of(new Refusal(
                            Result.RELEASED, "its order was removed by hand, and is not given again", false))
                    : Optional.empty();
        }

        private Optional<Refusal> inspect() {
            Optional<Cluster.LivePod> found = cluster.pod(pod.namespace(), pod.name());
            return mandate.objectionTo(pod, found).or(() -> {
                PodFacts facts = found.orElseThrow().facts();
                pod = facts.ref();
                return mandate.policy()
                        .objectionTo(remedy.kind(), facts)
                        .map(why -> new Refusal(Result.PROTECTED, why, false));
            });
        }

        private Optional<Refusal> admit(long beforeOffset) {
            return standing == RemedyLedger.Standing.IN_FORCE
                    ? Optional.empty()
                    : journal.ledger()
                            .remedies()
                            .overBudget(
                                    mandate.policy().remedies().budgets(),
                                    decision.node(),
                                    order,
                                    dryRun,
                                    journal.ledger().unread(beforeOffset),
                                    beforeOffset,
                                    journal.nowMillis())
                            .or(() -> intentOffset == null
                                    ? Optional.empty()
                                    : cluster.pause().map(reason -> new Refusal(Result.PAUSED, reason, false)));
        }

        private Mono<Refusal> publish(@Nullable Order published, Result result) {
            return mandate.read(() -> {
                        if (!dryRun) {
                            cluster.orders().put(decision.node(), order.key(), published, journal.nowMillis());
                        }
                        return new Refusal(result, words(), false);
                    })
                    .onErrorResume(
                            Cluster.UnreadableException.class,
                            error -> Mono.just(
                                    Mandate.unreadable(error).result() == Result.FORBIDDEN
                                            ? new Refusal(
                                                    Result.FORBIDDEN,
                                                    "the chart grants the right to write orders with collector.remedies=true: "
                                                            + error.getMessage(),
                                                    false)
                                            : new Refusal(
                                                    Result.UNKNOWN,
                                                    "the write went unanswered; an order dies within "
                                                            + order.ttlSeconds() + " s: " + error.getMessage(),
                                                    false)));
        }

        private String words() {
            return decision.candidates().stream()
                    .filter(candidate -> candidate.pod().uid().equals(pod.uid()))
                    .map(Candidate::why)
                    .findFirst()
                    .orElse("");
        }

        /** A pod gets an Event when a remedy begins and when it ends, and none for the renewals between. */
        private void record(Refusal verdict) {
            Outcome outcome = journal.append(outcome(verdict, last)).value();
            boolean begins = outcome.result() == Result.MOVED && standing == RemedyLedger.Standing.NEW;
            if (begins || (outcome.result() == Result.RELEASED && standing == RemedyLedger.Standing.IN_FORCE)) {
                announcer.tell(
                        decision,
                        outcome,
                        pod,
                        begins || remedy.released() ? decision.summary() : pod.path() + ": " + verdict.detail() + ".",
                        journal.nowMillis());
            }
        }

        private Outcome outcome(Refusal verdict, boolean endsDecision) {
            return new Outcome(
                    decision.id(),
                    decision.episodeId(),
                    decision.node(),
                    decision.numaNode(),
                    verdict.result(),
                    dryRun,
                    pod,
                    intentOffset,
                    endsDecision,
                    false,
                    0,
                    null,
                    verdict.detail(),
                    null,
                    order,
                    null);
        }
    }
}
