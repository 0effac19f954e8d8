package dev.spillway.actuator;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.guard.Admission;
import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Carries out one EVICT decision: goes down its candidates until the shortage is covered, and writes an outcome for each.
 *
 * <p>The last outcome is marked, and a decision that has one is never walked again. A refused cause ends the walk, since
 * the innocent cannot stop it; as a last resort, one other pod may then go in an episode.
 */
public final class Walk {
    private static final int MAX_CANDIDATES = 100;
    private static final int MAX_THROTTLED_TRIES = 3;
    private static final Duration READ_AGAIN_AFTER = Duration.ofSeconds(1);
    private static final Set<Result> RELIEVING = EnumSet.of(
            Result.EVICTED,
            Result.GRACE_SHORTENED,
            Result.ALREADY_GONE,
            Result.ALREADY_TERMINATING,
            Result.ALREADY_COVERED);
    private static final Set<Result> BLOCKED =
            EnumSet.of(Result.BLOCKED_BY_PDB, Result.MULTIPLE_PDBS, Result.DENIED_BY_WEBHOOK, Result.NO_FIT);

    private final Workbench bench;
    private final Decision decision;
    private final Map<String, Long> credits = new HashMap<>();
    private final long receivedMillis;
    private Map<String, String> nodeLabels = Map.of();
    private Policy policy;

    public Walk(Workbench bench, Decision decision) {
        this.bench = bench;
        this.decision = decision;
        policy = bench.policy().get().base();
        receivedMillis = bench.journal().nowMillis();
    }

    /** Throws if an outcome cannot be written. Walking the decision again is then safe. */
    public void run() {
        if (decision.kind() != Kind.EVICT || bench.journal().ledger().isFinished(decision.id())) {
            return;
        }
        Optional<Refusal> refusal = prepare();
        if (refusal.isPresent()) {
            bench.journal()
                    .append(new Outcome(
                            decision.id(),
                            decision.episodeId(),
                            decision.node(),
                            decision.numaNode(),
                            refusal.get().result(),
                            !bench.enforce(),
                            null,
                            null,
                            true,
                            false,
                            0,
                            null,
                            refusal.get().detail(),
                            null));
            return;
        }
        boolean causeRefused = false;
        for (Iterator<Candidate> candidates = decision.candidates().iterator(); candidates.hasNext(); ) {
            Candidate candidate = candidates.next();
            Attempt attempt = attempt(candidate);
            boolean relieved = RELIEVING.contains(attempt.result());
            if (relieved) {
                credits.put(candidate.pod().uid(), candidate.reliefBytes());
            }
            boolean last = attempt.endsWalk()
                    || !candidates.hasNext()
                    || (relieved
                            ? attempt.coversShortage() || (causeRefused && !candidate.cause())
                            : endsOnRefusal(candidate));
            causeRefused |= !relieved && candidate.cause();
            finish(attempt, candidate, last);
            if (last) {
                return;
            }
        }
    }

    private boolean endsOnRefusal(Candidate candidate) {
        return candidate.cause()
                && (decision.rule() != Rule.LAST_RESORT
                        || admission(
                                        Long.MAX_VALUE,
                                        isDryRun(candidate.pod()),
                                        bench.journal().nowMillis())
                                .hasCostABystander());
    }

    private Optional<Refusal> prepare() {
        List<Candidate> candidates = decision.candidates();
        if (candidates.isEmpty()
                || candidates.size() > MAX_CANDIDATES
                || decision.bytesToFree() <= 0
                || decision.maxVictims() <= 0
                || !isName(decision.node())
                || !decision.id().matches("[-\\w]{1,64}")
                || !candidates.stream()
                        .allMatch(candidate -> isName(candidate.pod().namespace())
                                && isName(candidate.pod().name())
                                && candidate.reliefBytes() > 0)) {
            return Optional.of(new Refusal(Result.INVALID, "no ranker writes such a decision", true));
        }
        if (isExpired()) {
            return Optional.of(expired());
        }
        PolicySet policies = bench.policy().get();
        policy = policies.base();
        if (!policies.readsNodeLabels()) {
            return Optional.empty();
        }
        try {
            nodeLabels = read(() -> bench.cluster().nodeLabels(decision.node()));
        } catch (Cluster.UnreadableException e) {
            return Optional.of(unreadable(e));
        }
        policy = policies.forNode(nodeLabels);
        return Optional.empty();
    }

    /** Names go into URLs. */
    private static boolean isName(String name) {
        return name.matches("[a-z0-9][-.a-z0-9]{0,252}");
    }

    private Attempt attempt(Candidate candidate) {
        for (int tries = 1; ; tries++) {
            Attempt attempt = new Attempt(this, candidate);
            attempt.run();
            boolean timeToRetry =
                    bench.journal().nowMillis() + attempt.retryAfter().toMillis() < deadlineMillis();
            if (attempt.result() != Result.THROTTLED || tries == MAX_THROTTLED_TRIES || !timeToRetry) {
                return attempt;
            }
            bench.journal().append(attempt.outcome(false));
            bench.journal().sleep(attempt.retryAfter());
        }
    }

    private void finish(Attempt attempt, Candidate candidate, boolean last) {
        Outcome outcome = attempt.outcome(last);
        long nowMillis = bench.journal().nowMillis();
        PodRef pod = requireNonNullElse(outcome.pod(), candidate.pod());
        boolean firstGivingUp = outcome.result() == Result.GAVE_UP
                && !bench.journal()
                        .ledger()
                        .hasGivenUp(
                                decision.node(),
                                pod,
                                nowMillis
                                        - policy.workloadBackoff().forgetAfter().toMillis());
        bench.journal().append(outcome);
        if (outcome.dryRun()) {
            return;
        }
        if (outcome.result() == Result.EVICTED && policy.taint().enabled()) {
            bench.cluster()
                    .taint(
                            decision.node(),
                            nowMillis + policy.taint().duration().toMillis(),
                            policy.taint().maxShare());
        }
        if (outcome.result() == Result.EVICTED || outcome.result() == Result.GRACE_SHORTENED) {
            bench.cluster().announce(outcome, pod, decision.summary() + " " + pod.path() + " " + candidate.why() + ".");
        } else if (firstGivingUp || (last && BLOCKED.contains(outcome.result()))) {
            bench.cluster()
                    .announce(
                            outcome,
                            pod,
                            decision.summary() + " " + pod.path() + " could not be evicted: " + outcome.detail());
        }
    }

    /** Reads again while the API server is away, for as long as the decision stands. */
    <T> T read(Supplier<T> read) {
        while (true) {
            try {
                return read.get();
            } catch (Cluster.UnreadableException e) {
                if (e.result() == Result.FORBIDDEN
                        || bench.journal().nowMillis() + READ_AGAIN_AFTER.toMillis() >= deadlineMillis()) {
                    throw e;
                }
                bench.journal().sleep(READ_AGAIN_AFTER);
            }
        }
    }

    /** The actuator's own policy bounds how long a decision may claim to stand. */
    private long deadlineMillis() {
        long ttlMillis = policy.freshness().decisionTtl().toMillis();
        return Math.min(
                Math.min(decision.expiresAtMillis(), decision.origin().timeMillis() + ttlMillis),
                receivedMillis + ttlMillis);
    }

    boolean isExpired() {
        return bench.journal().nowMillis() > deadlineMillis();
    }

    Refusal expired() {
        return new Refusal(
                Result.EXPIRED,
                "its sample is "
                        + Units.seconds(
                                (bench.journal().nowMillis() - decision.origin().timeMillis()) / 1e3) + " old",
                true);
    }

    static Refusal unreadable(Cluster.UnreadableException e) {
        return new Refusal(e.result(), String.valueOf(e.getMessage()), e.result() != Result.FORBIDDEN);
    }

    boolean isDryRun(PodRef pod) {
        return !bench.enforce() || !policy.enforcement().covers(pod.namespace(), nodeLabels);
    }

    Admission admission(long beforeOffset, boolean dryRun, long nowMillis) {
        return new Admission(
                policy,
                decision,
                bench.journal().ledger().claimsBefore(beforeOffset),
                Map.copyOf(credits),
                dryRun,
                nowMillis);
    }

    Workbench bench() {
        return bench;
    }

    Decision decision() {
        return decision;
    }

    Policy policy() {
        return policy;
    }
}
