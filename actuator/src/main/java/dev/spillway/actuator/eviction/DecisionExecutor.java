package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.guard.EvictionGuards;
import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.Result;
import dev.spillway.policy.Policy;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries out one EVICT decision: goes down its candidates until the shortage is covered, and writes an outcome for each.
 *
 * <p>The last outcome is marked, and a decision that has one is never carried out again. A refused cause ends it, since
 * the innocent cannot stop it.
 *
 * <p>If a refusal will pass while the decision still stands, the decision waits for that and goes down its candidates
 * again. The ranker repeats a decision that is still needed before it expires, so a longer wait is left to that one.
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

    /** So that a clock that is a little behind cannot make the waiting spin. */
    private static final Duration SHORTEST_WAIT = Duration.ofMillis(250);

    /** A try that begins later than this before the decision's end could end as EXPIRED, and hide the real refusal. */
    private static final Duration TIME_TO_TRY = Duration.ofSeconds(1);

    private final ActuatorContext context;
    private final Decision decision;
    private final Map<String, Long> credits = new HashMap<>();
    private final Mandate mandate;
    private final @Nullable Waiting waiting;

    private long nextTryMillis;

    private DecisionExecutor(ActuatorContext context, Decision decision, @Nullable Waiting waiting) {
        this.waiting = waiting;
        this.context = context;
        this.decision = decision;
        mandate = new Mandate(context, decision);
    }

    /** Subscribe on a thread that may block. It fails if an outcome cannot be written; executing the decision again is then safe. */
    public static Mono<Void> execute(ActuatorContext context, Decision decision) {
        return execute(context, decision, null);
    }

    /** With {@code waiting}, it tries again after a refusal that passes. */
    public static Mono<Void> execute(ActuatorContext context, Decision decision, @Nullable Waiting waiting) {
        return Mono.defer(() ->
                decision.kind() != Kind.EVICT || context.journal().ledger().isFinished(decision.id())
                        ? Mono.empty()
                        : new DecisionExecutor(context, decision, waiting).run());
    }

    private Mono<Void> run() {
        return Mono.justOrEmpty(check())
                .switchIfEmpty(Mono.defer(mandate::accept))
                .map(mandate::refuseWhole)
                .switchIfEmpty(Mono.defer(this::round))
                .then();
    }

    /** Goes down the candidates once, and gives the outcome that ends the decision. */
    private Mono<Outcome> round() {

        nextTryMillis = Long.MAX_VALUE;
        return Flux.range(0, decision.candidates().size())
                .concatMap(
                        index -> attempt(decision.candidates().get(index), 1)
                                .flatMap(attempt -> conclude(attempt, index)),
                        0)
                .next();
    }

    /** Records what came of a candidate. It gives nothing if the next one is to be tried. */
    private Mono<Outcome> conclude(EvictionAttempt attempt, int index) {
        boolean last = isLast(attempt, index);
        Optional<Mono<Boolean>> wait = last ? waitAfter(attempt) : Optional.empty();
        Outcome outcome = attempt.outcome(last && wait.isEmpty());
        record(outcome, decision.candidates().get(index));
        return wait.map(ended -> ended.flatMap(needed -> needed
                        ? mandate.accept().map(mandate::refuseWhole).switchIfEmpty(Mono.defer(this::round))
                        : Mono.just(
                                context.journal().append(attempt.outcome(true)).value())))
                .orElseGet(() -> Mono.just(outcome).filter(Outcome::last));
    }

    /** Nothing if the last pod tried went, or was refused in a way that ends the decision for good. */
    private Optional<Mono<Boolean>> waitAfter(EvictionAttempt last) {
        // The ranker repeats an eviction at a limit, and nothing tells a waiting one that the pod has come down.
        if (waiting == null
                || decision.rule().isOfOwnLimit()
                || nextTryMillis == Long.MAX_VALUE
                || RELIEVING.contains(last.result())
                || (last.endsDecision() && last.mayPassIn().isEmpty())) {
            return Optional.empty();
        }
        Duration time = Duration.ofMillis(Math.max(
                SHORTEST_WAIT.toMillis(), nextTryMillis - context.journal().nowMillis()));
        // A node says at once when a hold ends. Of any other shortage's end the ranker says nothing for a back-off, so
        // that bounds the wait.
        boolean isFresh = decision.holdOf(decision.candidates().get(0).pod().uid())
                        .filter(Remedy::reported)
                        .isPresent()
                || nextTryMillis - decision.origin().timeMillis()
                        <= mandate.policy().victims().backoff().toMillis();
        return isFresh && mandate.standsAfter(time.plus(TIME_TO_TRY))
                ? Optional.of(waiting.isStillNeededAfter(time))
                : Optional.empty();
    }

    /** Takes note of what came of a candidate, and says whether no other is to be tried. */
    private boolean isLast(EvictionAttempt attempt, int index) {
        Candidate candidate = decision.candidates().get(index);
        boolean relieved = RELIEVING.contains(attempt.result());
        if (relieved) {
            credits.put(candidate.pod().uid(), candidate.reliefBytes());
        }
        boolean last = attempt.endsDecision()
                || index == decision.candidates().size() - 1
                || (relieved
                        ? attempt.coversShortage()
                        : endsOnRefusal(candidate, decision.candidates().get(index + 1)));

        attempt.mayPassIn()
                .ifPresent(time -> nextTryMillis =
                        Math.min(nextTryMillis, context.journal().nowMillis() + time.toMillis()));
        return last;
    }

    /** Another cause may go instead, unless it is of the same workload, which what refused this one would cover too. */
    private static boolean endsOnRefusal(Candidate candidate, Candidate next) {
        if (candidate.cause() && next.cause()) {
            return candidate.pod().namespace().equals(next.pod().namespace())
                    && candidate.pod().workload().equals(next.pod().workload());
        }
        return candidate.cause();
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
        if (outcome.result() == Result.EVICTED || outcome.result() == Result.GRACE_SHORTENED) {
            context.announcer()
                    .tell(
                            decision,
                            outcome,
                            pod,
                            decision.summary() + " " + pod.path() + " " + candidate.why() + ".",
                            nowMillis);
        } else if (outcome.result() == Result.WRONG_NODE) {
            context.announcer().tellNode(outcome, nowMillis);
        } else if (outcome.result().isRefusal()) {
            context.announcer()
                    .tellRefusal(
                            firstGivingUp ? Notice.Reason.GAVE_UP : Notice.Reason.BLOCKED,
                            decision,
                            outcome,
                            pod,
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
