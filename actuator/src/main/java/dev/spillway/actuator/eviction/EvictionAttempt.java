package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.guard.EvictionGuards;
import dev.spillway.actuator.guard.Refusal;
import dev.spillway.actuator.placement.Demand;
import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.GraceCaps;
import dev.spillway.policy.Guards;
import dev.spillway.policy.Policy;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * One try at one candidate.
 *
 * <pre>
 * read the pod, check it, check the guards -> write INTENT and read up to it
 *   -> check the guards against all earlier intents -> read the pause switch -> taint the node -> read the pod again
 *   -> one eviction request
 * </pre>
 *
 * The first round spares the topic intents that cannot succeed. The second is the one that counts: the topic orders
 * the intents of all replicas, and only the broker's clock says whether the decision still stands.
 */
final class EvictionAttempt {
    /** An intent that is older than this is abandoned, so that {@link IntentReconciler} can know when no request is in flight. */
    static final long MAX_INTENT_AGE_MILLIS = 3_000;

    private static final long MAX_CLOCK_SKEW_MILLIS = 10_000;
    private static final Set<Result> FINAL_ANSWERS =
            EnumSet.of(Result.DENIED_BY_WEBHOOK, Result.UNKNOWN, Result.THROTTLED);

    /** These pass by themselves, but nothing says when. */
    private static final Set<Result> UNTIMED_REFUSALS = EnumSet.of(Result.BLOCKED_BY_PDB, Result.NO_FIT);

    private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(5);

    private final DecisionExecutor executor;
    private final Mandate mandate;
    private final Candidate candidate;
    private final Decision decision;
    private final Cluster cluster;
    private final Journal journal;
    private final boolean dryRun;
    private PodRef pod;
    private boolean repeatsEviction;
    private Cluster.@Nullable LivePod live;
    private @Nullable Long intentOffset;
    private @Nullable Long graceSeconds;
    private @Nullable FitSummary fit;
    private Refusal verdict = new Refusal(Result.INTENT, "", false);
    private Duration retryAfter = Duration.ZERO;
    private Runnable liftTaint = () -> {};

    EvictionAttempt(DecisionExecutor executor, Candidate candidate) {
        this.executor = executor;
        this.candidate = candidate;
        mandate = executor.mandate();
        decision = executor.decision();
        cluster = executor.context().cluster();
        journal = executor.context().journal();
        pod = candidate.pod();
        dryRun = mandate.isDryRun(pod);
    }

    Mono<EvictionAttempt> run() {
        return mandate.read(this::fetch)
                .map(found -> inspect(found)
                        .or(() -> admit(Long.MAX_VALUE, journal.nowMillis()))
                        .or(this::requireFit)
                        .or(this::commit)
                        .orElseGet(this::evict))
                .onErrorResume(Cluster.UnreadableException.class, error -> Mono.just(Mandate.unreadable(error)))
                .doOnNext(reached -> {
                    verdict = reached;
                    if (reached.result() != Result.EVICTED && reached.result() != Result.UNKNOWN) {
                        liftTaint.run();
                    }
                })
                .thenReturn(this);
    }

    private Optional<Cluster.LivePod> fetch() {
        return cluster.pod(pod.namespace(), pod.name());
    }

    private Optional<Refusal> commit() {
        Logged<Outcome> intent = journal.append(outcome(false));
        intentOffset = intent.offset();
        if (decision.origin().timeMillis() > intent.timeMillis() + MAX_CLOCK_SKEW_MILLIS) {
            return Optional.of(new Refusal(Result.INVALID, "its sample is dated in the future", true));
        }
        return admit(intent.offset(), intent.timeMillis())
                .or(this::readAgain)
                .or(() -> requireStillPaidFor(intent.value()))
                .or(() -> journal.nowMillis() - intent.timeMillis() > MAX_INTENT_AGE_MILLIS
                        ? Optional.of(new Refusal(
                                Result.NOT_EVICTED, "the checks took too long after the intent was written", true))
                        : Optional.empty());
    }

    /** An intent that only hastens has passed no guard, and the claim that it relied on may have been withdrawn since. */
    private Optional<Refusal> requireStillPaidFor(Outcome intent) {
        return intent.shortenGrace() && !repeatsEviction
                ? Optional.of(
                        new Refusal(Result.NOT_EVICTED, "the eviction that it was to hasten did not happen", true))
                : Optional.empty();
    }

    /** The pod is read last, so that its protections hold for as long as they can. */
    private Optional<Refusal> readAgain() {
        return cluster.pause()
                .map(reason -> new Refusal(Result.PAUSED, reason, true))
                .or(() -> {
                    steerReplacement();
                    return inspect(fetch());
                });
    }

    /** A controller replaces a pod within milliseconds, so the taint must come first. Where no other node fits, it would only leave the replacement Pending. */
    private void steerReplacement() {
        Guards.Tainting tainting = mandate.policy().taint();
        Cluster.LivePod leaving = requireNonNull(live);
        if (tainting.enabled()
                && !dryRun
                && !candidate.shortenGrace()
                && !decision.rule().isOfOwnLimit()
                && leaving.facts().ownerKind() != null
                && executor.context()
                        .fleet()
                        .fitsElsewhere(demand(), decision.node(), cluster.nodes(), journal.nowMillis())) {
            // A StatefulSet makes the replacement only when the pod has gone.
            Duration longest = tainting.duration().plusSeconds(requireNonNull(graceSeconds));
            liftTaint = cluster.taint(leaving, journal.nowMillis() + longest.toMillis(), tainting.maxShare());
        }
    }

    /** Believes nothing that the decision says of the pod. */
    private Optional<Refusal> inspect(Optional<Cluster.LivePod> found) {
        return mandate.expiry()
                .or(() -> {
                    found.filter(each -> each.facts().uid().equals(pod.uid())).ifPresent(each -> {
                        live = each;
                        pod = each.facts().ref();
                    });
                    return mandate.objectionTo(pod, found);
                })
                .or(() -> requireConsent(requireNonNull(live).facts()))
                .or(() -> requireSameLimit(requireNonNull(live)))
                .or(() -> chooseGrace(requireNonNull(live).facts()));
    }

    /** An eviction at a container's own limit helps no other pod, so only its owner can ask for it. */
    private Optional<Refusal> requireConsent(PodFacts facts) {
        Policy policy = mandate.policy();
        return decision.rule().isOfOwnLimit()
                ? policy.ownLimit()
                        .objectionToEviction(facts, policy.protections())
                        .map(why -> new Refusal(Result.PROTECTED, why, true))
                : Optional.empty();
    }

    /** A higher limit ends the need, unless the kubelet says that it will not grant it. */
    private Optional<Refusal> requireSameLimit(Cluster.LivePod found) {
        return Optional.ofNullable(decision.resize())
                .flatMap(step -> Optional.ofNullable(found.limited().get(step.container()))
                        .filter(container -> container.limitBytes() > step.fromBytes() && container.pending() == null))
                .map(container -> new Refusal(
                        Result.ALREADY_COVERED,
                        "its limit has been raised to " + Units.bytes((double) container.limitBytes()) + " since",
                        true));
    }

    /** A fence or a limit keeps the node safe, so a pod at either gets its whole grace period, for as long as a hold may last. */
    private long graceSecondsFor(PodFacts facts) {
        GraceCaps caps = mandate.policy().grace();
        long seconds = caps.secondsFor(facts, decision.urgent());
        if (decision.rule().isOfOwnLimit()
                || decision.holdOf(facts.uid())
                        .filter(hold -> hold.reported() || dryRun)
                        .isPresent()) {
            return Math.max(
                    seconds,
                    Math.min(
                            facts.graceSeconds(),
                            mandate.policy().remedies().hold().maxDuration().toSeconds()));
        }
        if (decision.graceCapSeconds() != null && caps.mayShorten(facts)) {
            long spentMillis = decision.rule().countsDown()
                    ? Math.max(0, journal.nowMillis() - decision.origin().timeMillis())
                    : 0;
            seconds = Math.min(
                    seconds, Math.max(caps.secondsFor(facts, true), decision.graceCapSeconds() - spentMillis / 1000));
        }
        return seconds;
    }

    private Optional<Refusal> chooseGrace(PodFacts facts) {
        GraceCaps caps = mandate.policy().grace();
        long seconds = graceSecondsFor(facts);
        Long running = facts.deletionGraceSeconds();
        if (running != null && !(candidate.shortenGrace() && caps.mayShorten(facts) && seconds < running)) {
            return refuse(Result.ALREADY_TERMINATING, "with a grace period of " + running + " s");
        }
        if (running == null && candidate.shortenGrace()) {
            return refuse(Result.INVALID, "asked to shorten the grace period of a pod that is not terminating");
        }
        graceSeconds = seconds;
        repeatsEviction = running != null
                && journal.ledger().claims().stream()
                        .anyMatch(claim -> claim.pod().uid().equals(facts.uid())
                                && !claim.intent().dryRun()
                                && (intentOffset == null || claim.offset() < intentOffset));
        return Optional.empty();
    }

    /** Hastening a pod that this ledger has already paid for costs no further budget. */
    private Optional<Refusal> admit(long beforeOffset, long nowMillis) {
        if (repeatsEviction) {
            return Optional.empty();
        }
        EvictionGuards guards = executor.guards(beforeOffset, dryRun, nowMillis);
        return guards.refusal(pod, cluster.nodes().size());
    }

    private Optional<Refusal> requireFit() {
        if (mandate.policy().nodeFit() != Guards.NodeFit.REQUIRE || candidate.shortenGrace()) {
            return Optional.empty();
        }
        fit = place();
        return fit.nodesFitting() > 0
                ? Optional.empty()
                : refuse(Result.NO_FIT, "none of " + fit.nodesJudged() + " other nodes has room for it");
    }

    private FitSummary place() {
        return executor.context().fleet().elsewhere(demand(), decision.node(), cluster.nodes(), journal.nowMillis());
    }

    private Demand demand() {
        Demand demand = requireNonNull(live).demand();
        return candidate.binding() == Binding.MEMORY ? demand.boundToNuma() : demand;
    }

    private Refusal evict() {
        Cluster.Answer answer = cluster.evict(pod, requireNonNull(graceSeconds), dryRun, decision.id());
        retryAfter = answer.retryAfter();
        // Only recorded, so it need not delay the request.
        if (mandate.policy().nodeFit() == Guards.NodeFit.RECORD) {
            fit = place();
        }
        boolean shortened = answer.result() == Result.EVICTED && candidate.shortenGrace();
        return new Refusal(
                shortened ? Result.GRACE_SHORTENED : answer.result(),
                answer.detail(),
                FINAL_ANSWERS.contains(answer.result()));
    }

    private static Optional<Refusal> refuse(Result result, String detail) {
        return Optional.of(new Refusal(result, detail, false));
    }

    Outcome outcome(boolean last) {
        return new Outcome(
                decision.id(),
                decision.episodeId(),
                decision.node(),
                decision.numaNode(),
                verdict.result(),
                dryRun,
                pod,
                intentOffset,
                last,
                repeatsEviction,
                candidate.reliefBytes(),
                graceSeconds,
                verdict.detail(),
                fit,
                null,
                null);
    }

    Result result() {
        return verdict.result();
    }

    boolean endsDecision() {
        return verdict.endsDecision();
    }

    boolean coversShortage() {
        return executor.guards(Long.MAX_VALUE, dryRun, journal.nowMillis()).isShortageCovered();
    }

    /** When another try could succeed, if one could. */
    Optional<Duration> mayPassIn() {
        return dryRun
                ? Optional.empty()
                : UNTIMED_REFUSALS.contains(verdict.result())
                        ? Optional.of(ASK_AGAIN_AFTER)
                        : Optional.ofNullable(verdict.endsIn());
    }

    Duration retryAfter() {
        return retryAfter;
    }
}
