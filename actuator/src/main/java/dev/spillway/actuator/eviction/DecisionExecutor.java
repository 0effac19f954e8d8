package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.guard.EvictionGuards;
import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Policy;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries out one EVICT decision: goes down its candidates until the shortage is covered, and writes an outcome for each.
 *
 * <p>The last outcome is marked, and a decision that has one is never carried out again. A refused cause ends it, since
 * the innocent cannot stop it; as a last resort, one other pod may then go in an episode.
 */
public final class DecisionExecutor {
    private static final int MAX_CANDIDATES = 100;
    private static final int MAX_THROTTLED_TRIES = 3;

    private static final Set<Result> RELIEVING = EnumSet.of(
            Result.EVICTED,
            Result.GRACE_SHORTENED,
            Result.ALREADY_GONE,
            Result.ALREADY_TERMINATING,
            Result.ALREADY_COVERED);
    private static final Set<Result> BLOCKED = EnumSet.of(
            Result.BLOCKED_BY_PDB,
            Result.MULTIPLE_PDBS,
            Result.DENIED_BY_WEBHOOK,
            Result.NO_FIT,
            Result.PROTECTED,
            Result.BUDGET_EXCEEDED,
            Result.BREAKER_OPEN);

    private final ActuatorContext context;
    private final Decision decision;
    private final Map<String, Long> credits = new HashMap<>();
    private final Mandate mandate;
    private boolean causeRefused;

    private DecisionExecutor(ActuatorContext context, Decision decision) {
        this.context = context;
        this.decision = decision;
        mandate = new Mandate(context, decision);
    }

    /** Subscribe on a thread that may block. It fails if an outcome cannot be written; executing the decision again is then safe. */
    public static Mono<Void> execute(ActuatorContext context, Decision decision) {
        return Mono.defer(() ->
                decision.kind() != Kind.EVICT || context.journal().ledger().isFinished(decision.id())
                        ? Mono.empty()
                        : new DecisionExecutor(context, decision).run());
    }

    private Mono<Void> run() {
        return Mono.justOrEmpty(check())
                .switchIfEmpty(Mono.defer(mandate::choosePolicy))
                .map(mandate::refuseWhole)
                .switchIfEmpty(Flux.range(0, decision.candidates().size())
                        .concatMap(
                                index -> attempt(decision.candidates().get(index), 1)
                                        .map(attempt -> conclude(attempt, index)),
                                0)
                        .filter(Outcome::last)
                        .next())
                .then();
    }

    /** Records what came of a candidate, and whether any other is to be tried. */
    private Outcome conclude(EvictionAttempt attempt, int index) {
        Candidate candidate = decision.candidates().get(index);
        boolean relieved = RELIEVING.contains(attempt.result());
        if (relieved) {
            credits.put(candidate.pod().uid(), candidate.reliefBytes());
        }
        boolean last = attempt.endsDecision()
                || index == decision.candidates().size() - 1
                || (relieved
                        ? attempt.coversShortage() || standsInForCause(candidate)
                        : endsOnRefusal(candidate, decision.candidates().get(index + 1)));
        causeRefused |= !relieved && candidate.cause();
        Outcome outcome = attempt.outcome(last);
        record(outcome, candidate);
        return outcome;
    }

    /** True for a pod that is tried only because the cause was refused. An episode may cost one such. */
    boolean standsInForCause(Candidate candidate) {
        return causeRefused && !candidate.cause();
    }

    /** Another cause may go instead, unless it is of the same workload, which what refused this one would cover too. */
    private boolean endsOnRefusal(Candidate candidate, Candidate next) {
        if (candidate.cause() && next.cause()) {
            return candidate.pod().namespace().equals(next.pod().namespace())
                    && candidate.pod().workload().equals(next.pod().workload());
        }
        return candidate.cause()
                && (!decision.urgent()
                        || guards(
                                        Long.MAX_VALUE,
                                        mandate.isDryRun(candidate.pod()),
                                        context.journal().nowMillis())
                                .hasCostABystander());
    }

    private Optional<Refusal> check() {
        List<Candidate> candidates = decision.candidates();
        if (candidates.isEmpty()
                || candidates.size() > MAX_CANDIDATES
                || decision.bytesToFree() <= 0
                || decision.maxVictims() <= 0
                || !mandate.hasSoundNames(candidates.stream().map(Candidate::pod))
                || candidates.stream().anyMatch(candidate -> candidate.reliefBytes() <= 0)) {
            return Optional.of(new Refusal(Result.INVALID, "no ranker writes such a decision", true));
        }
        return mandate.expiry();
    }

    /** A throttled request is made again after the time that the API server names, if the decision still stands then. */
    private Mono<EvictionAttempt> attempt(Candidate candidate, int tries) {
        return new EvictionAttempt(this, candidate).run().flatMap(attempt -> {
            if (attempt.result() != Result.THROTTLED
                    || tries == MAX_THROTTLED_TRIES
                    || !mandate.standsAfter(attempt.retryAfter())) {
                return Mono.just(attempt);
            }
            context.journal().append(attempt.outcome(false));
            return context.journal().after(attempt.retryAfter()).then(Mono.defer(() -> attempt(candidate, tries + 1)));
        });
    }

    private void record(Outcome outcome, Candidate candidate) {
        Policy policy = mandate.policy();
        long nowMillis = context.journal().nowMillis();
        PodRef pod = requireNonNullElse(outcome.pod(), candidate.pod());
        boolean firstGivingUp = outcome.result() == Result.GAVE_UP
                && !context.journal()
                        .ledger()
                        .hasGivenUp(
                                decision.node(),
                                pod,
                                nowMillis
                                        - policy.workloadBackoff().forgetAfter().toMillis());
        context.journal().append(outcome);
        if (outcome.result() == Result.EVICTED
                && !outcome.dryRun()
                && policy.taint().enabled()) {
            context.cluster()
                    .taint(
                            decision.node(),
                            nowMillis + policy.taint().duration().toMillis(),
                            policy.taint().maxShare());
        }
        if (outcome.result() == Result.EVICTED || outcome.result() == Result.GRACE_SHORTENED) {
            context.announcer()
                    .tell(
                            decision,
                            outcome,
                            pod,
                            decision.summary() + " " + pod.path() + " " + candidate.why() + ".",
                            nowMillis);
        } else if (firstGivingUp || (outcome.last() && BLOCKED.contains(outcome.result()))) {
            context.announcer()
                    .tell(
                            decision,
                            outcome,
                            pod,
                            decision.summary() + " " + pod.path() + " could not be evicted: " + outcome.detail() + ".",
                            nowMillis);
        }
    }

    EvictionGuards guards(long beforeOffset, boolean dryRun, long nowMillis) {
        Policy policy = mandate.policy();
        return new EvictionGuards(
                policy,
                decision,
                context.journal()
                        .ledger()
                        .snapshot(
                                beforeOffset,
                                decision.node(),
                                nowMillis - policy.breaker().window().toMillis()),
                Map.copyOf(credits),
                dryRun,
                nowMillis);
    }

    ActuatorContext context() {
        return context;
    }

    Decision decision() {
        return decision;
    }

    Mandate mandate() {
        return mandate;
    }
}
