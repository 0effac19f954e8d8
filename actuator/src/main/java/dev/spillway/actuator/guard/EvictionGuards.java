package dev.spillway.actuator.guard;

import dev.spillway.model.Decision;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Guards;
import dev.spillway.policy.Policy;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides whether the budgets, the back-off and the breaker allow one more eviction, given the earlier ones. Dry runs have budgets of their own.
 *
 * @param ledger the claims before this one
 * @param credits by UID, the relief from candidates of this decision that were found gone or already claimed
 */
public record EvictionGuards(
        Policy policy,
        Decision decision,
        Ledger.Snapshot ledger,
        Map<String, Long> credits,
        boolean dryRun,
        long nowMillis) {
    /** An eviction this close before a sample may not show in it yet. */
    private static final long UNSEEN_MILLIS = 10_000;

    /** No pod is gone sooner than this after its eviction. */
    private static final long EXIT_MILLIS = 2_000;

    /** An intent's request is answered, or given up on, within this time. */
    private static final long IN_FLIGHT_MILLIS = 20_000;

    public Optional<Refusal> refusal(PodRef pod, int fleetNodes) {
        return coverage(pod)
                .or(this::unknownCoverage)
                .or(() -> breaker(ledger.pressedNodes(), fleetNodes))
                .or(() -> budgets(pod))
                .or(() -> backoff(pod))
                .or(this::unknownBackoff);
    }

    private Optional<Refusal> coverage(PodRef pod) {
        if (isShortageCovered()) {
            return Optional.of(new Refusal(Result.ALREADY_COVERED, "earlier evictions cover this shortage", true));
        }
        return ledger.claims().stream()
                .filter(claim -> claim.pod().uid().equals(pod.uid()))
                .filter(claim -> !claim.intent().dryRun() || isOwn(claim) || (dryRun && isSameEpisode(claim)))
                .findFirst()
                .map(claim -> new Refusal(
                        Result.ALREADY_COVERED,
                        "decision " + claim.intent().decisionId() + " has claimed this pod",
                        false));
    }

    private Optional<Refusal> unknownCoverage() {
        return ledger.unread().hasForeignAfter(decision.origin().timeMillis() - IN_FLIGHT_MILLIS - UNSEEN_MILLIS)
                ? Optional.of(new Refusal(
                        Result.BUDGET_EXCEEDED,
                        "a recent outcome is in a schema that this actuator cannot read, and may be an eviction for this shortage",
                        true))
                : Optional.empty();
    }

    /** True when no further pod is to go for this decision. */
    public boolean isShortageCovered() {
        Map<String, Long> reliefByUid = new HashMap<>(credits);
        ledger.claims().stream()
                .filter(this::covers)
                .forEach(claim ->
                        reliefByUid.merge(claim.pod().uid(), claim.intent().reliefBytes(), Math::max));
        return reliefByUid.size() >= decision.maxVictims()
                || reliefByUid.values().stream().mapToDouble(Long::doubleValue).sum()
                        >= (double) decision.bytesToFree();
    }

    private boolean covers(Claim claim) {
        if (isOwn(claim)) {
            return true;
        }
        if (decision.rule().isOfOwnLimit()) {
            return false;
        }
        // Two NUMA nodes of one machine can be short at once, and an eviction for one does nothing for the other.
        Integer theirs = claim.intent().numaNode();
        boolean overlaps = theirs == null || decision.numaNode() == null || theirs.equals(decision.numaNode());
        if (!claim.intent().node().equals(decision.node()) || !overlaps) {
            return false;
        }
        if (claim.intent().dryRun()) {
            return dryRun && isSameEpisode(claim);
        }
        return !rankerKnowsOf(claim)
                && (!claim.settled()
                        || claim.timeMillis() + UNSEEN_MILLIS
                                > decision.origin().timeMillis());
    }

    /** A decision lists every pod of its sample, so it shows whether the ranker saw that pod terminating, or gone. */
    private boolean rankerKnowsOf(Claim claim) {
        String uid = claim.pod().uid();
        Optional<PassReason> reason = decision.passedOver().stream()
                .filter(passed -> passed.pod().uid().equals(uid))
                .map(PassedOver::reason)
                .findFirst();
        if (reason.isPresent()) {
            return reason.get() == PassReason.TERMINATING || reason.get() == PassReason.OVERDUE;
        }
        return claim.settled()
                && claim.timeMillis() + EXIT_MILLIS <= decision.origin().timeMillis()
                && decision.candidates().stream()
                        .noneMatch(candidate -> candidate.pod().uid().equals(uid));
    }

    private boolean isOwn(Claim claim) {
        return claim.intent().decisionId().equals(decision.id());
    }

    private boolean isSameEpisode(Claim claim) {
        return claim.intent().episodeId().equals(decision.episodeId());
    }

    private Optional<Refusal> breaker(int pressedNodes, int fleetNodes) {
        Guards.Breaker breaker = policy.breaker();
        boolean open = pressedNodes >= breaker.minNodes()
                && pressedNodes > breaker.share().fraction() * Math.max(fleetNodes, pressedNodes);
        return open
                ? Optional.of(new Refusal(
                        Result.BREAKER_OPEN,
                        pressedNodes + " of " + fleetNodes + " nodes report pressure at once",
                        true))
                : Optional.empty();
    }

    private Optional<Refusal> budgets(PodRef pod) {
        Guards.Budgets budgets = policy.budgets();
        return budget("cluster", budgets.cluster(), claim -> true, true)
                .or(() -> budget(
                        "node", budgets.node(), claim -> claim.intent().node().equals(decision.node()), true))
                .or(() -> budget(
                        "namespace",
                        budgets.namespace(),
                        claim -> claim.pod().namespace().equals(pod.namespace()),
                        false))
                .or(() -> budget("workload", budgets.workload(), claim -> claim.isOfWorkload(pod), false));
    }

    private Optional<Refusal> budget(String name, Guards.Budget budget, Predicate<Claim> counts, boolean endsDecision) {
        List<Long> newestFirst = Stream.concat(
                        recent(budget.per()).filter(counts).map(Claim::timeMillis),
                        ledger.unread().within(budget.per(), nowMillis).map(UnreadOutcomes.Entry::timeMillis))
                .sorted(Comparator.reverseOrder())
                .toList();
        if (newestFirst.size() < budget.evictions()) {
            return Optional.empty();
        }
        return Optional.of(new Refusal(
                Result.BUDGET_EXCEEDED,
                "the " + name + " budget of " + budget.evictions() + " in "
                        + Units.seconds((double) budget.per().toSeconds()) + " is spent"
                        + UnreadOutcomes.mention(ledger.unread().countWithin(budget.per(), nowMillis)),
                endsDecision,
                budget.evictions() <= 0
                        ? null
                        : budget.per().plusMillis(newestFirst.get(budget.evictions() - 1) - nowMillis)));
    }

    /** The gap doubles each time that a workload is evicted from the same node. Its pods that go for one decision count as once. */
    private Optional<Refusal> backoff(PodRef pod) {
        Guards.WorkloadBackoff backoff = policy.workloadBackoff();
        Map<String, Long> millisByDecision = new HashMap<>();
        recent(backoff.forgetAfter())
                .filter(claim ->
                        claim.isOfWorkload(pod) && claim.intent().node().equals(decision.node()))
                .forEach(claim -> millisByDecision.merge(claim.intent().decisionId(), claim.timeMillis(), Math::max));
        ledger.unread()
                .on(decision.node(), backoff.forgetAfter(), nowMillis)
                .forEach(entry -> entry.evictionOf(pod, dryRun)
                        .ifPresent(id -> millisByDecision.merge(id, entry.timeMillis(), Math::max)));
        millisByDecision.remove(decision.id());
        int times = millisByDecision.size();
        if (times == 0) {
            return Optional.empty();
        }
        String history = pod.workload() + " was evicted from this node " + times + " time(s)";
        if (times >= backoff.giveUpAfter()) {
            return Optional.of(new Refusal(Result.GAVE_UP, history + " and keeps coming back", false));
        }
        return backedOff(
                history,
                Collections.max(millisByDecision.values()) + (backoff.initial().toMillis() << (times - 1)));
    }

    /** An outcome of this node that says nothing of itself may be the eviction of any workload, so all wait the first gap. */
    private Optional<Refusal> unknownBackoff() {
        Duration gap = policy.workloadBackoff().initial();
        return ledger.unread()
                .on(decision.node(), gap, nowMillis)
                .filter(entry -> entry.evicted() == null)
                .map(UnreadOutcomes.Entry::timeMillis)
                .max(Long::compare)
                .flatMap(timeMillis -> backedOff(
                        "an outcome that this actuator cannot read may be this workload's eviction",
                        timeMillis + gap.toMillis()));
    }

    private Optional<Refusal> backedOff(String history, long untilMillis) {
        long waitMillis = untilMillis - nowMillis;
        return waitMillis > 0
                ? Optional.of(new Refusal(
                        Result.BACKED_OFF,
                        history + "; the next may follow in " + Units.seconds(waitMillis / 1e3),
                        false,
                        Duration.ofMillis(waitMillis)))
                : Optional.empty();
    }

    private Stream<Claim> recent(Duration span) {
        return ledger.claims().stream()
                .filter(claim -> claim.intent().dryRun() == dryRun && nowMillis - claim.timeMillis() < span.toMillis());
    }
}
