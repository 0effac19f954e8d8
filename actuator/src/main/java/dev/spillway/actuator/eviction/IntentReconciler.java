package dev.spillway.actuator.eviction;

import dev.spillway.actuator.guard.Claim;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Settles intents that a crash or a timeout left open, by reading the pod again. Until then they count as evictions.
 * A pod must be found untouched twice, since an API server that was frozen may still be working off the request.
 */
public final class IntentReconciler {
    public static final Duration PERIOD = Duration.ofSeconds(3);

    /** The longest that an eviction request is waited for. A stale UID on a pending pod takes about ten seconds. */
    public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

    private final Cluster cluster;
    private final Journal journal;
    private final Announcer announcer;
    private Set<Long> foundUntouched = Set.of();

    public IntentReconciler(Cluster cluster, Journal journal) {
        this(cluster, journal, new Announcer(cluster, false));
    }

    public IntentReconciler(Cluster cluster, Journal journal, Announcer announcer) {
        this.announcer = announcer;
        this.cluster = cluster;
        this.journal = journal;
    }

    public void run() {
        Set<Long> earlier = foundUntouched;
        Set<Long> untouched = new HashSet<>();
        foundUntouched = untouched;
        for (Claim claim : journal.ledger().claims()) {
            if (claim.settled()
                    || journal.nowMillis() - claim.timeMillis()
                            < EvictionAttempt.MAX_INTENT_AGE_MILLIS + REQUEST_TIMEOUT.toMillis()) {
                continue;
            }
            Optional<Cluster.LivePod> pod = claim.intent().dryRun()
                    ? Optional.empty()
                    : cluster.pod(claim.pod().namespace(), claim.pod().name())
                            .filter(found ->
                                    found.facts().uid().equals(claim.pod().uid()));
            if (!claim.intent().dryRun()
                    && pod.filter(found -> found.facts().deletionGraceSeconds() == null)
                            .isEmpty()) {
                settleAsGone(claim, pod);
            } else if (earlier.contains(claim.offset())) {
                settle(claim, Result.NOT_EVICTED, "the request went unanswered, and the pod is still running");
            } else {
                untouched.add(claim.offset());
            }
        }
    }

    /** The API server marks a pod that it evicts, as do the kubelet and the scheduler, each with its own reason. A plain delete leaves none. */
    private void settleAsGone(Claim claim, Optional<Cluster.LivePod> terminating) {
        Optional<String> reason = terminating.map(Cluster.LivePod::disruption);
        if (reason.filter("EvictionByEvictionAPI"::equals).isPresent()) {
            settle(
                    claim,
                    Result.EVICTED,
                    "the request went unanswered, and the pod is terminating for an eviction through the API");
        } else {
            settle(
                    claim,
                    Result.PRESUMED_EVICTED,
                    "the request went unanswered, and the pod is "
                            + (terminating.isEmpty()
                                    ? "gone; who removed it is not known"
                                    : "terminating, "
                                            + reason.map(other -> "marked " + other)
                                                    .orElse("with no mark of an eviction")
                                            + ", so something else may have removed it"));
        }
    }

    private void settle(Claim claim, Result result, String detail) {
        // The pod took time to read, and the request's own answer may have been recorded meanwhile. That one is the
        // truth.
        if (!journal.ledger().isOpen(claim.offset())) {
            return;
        }
        Outcome intent = claim.intent();
        journal.append(new Outcome(
                intent.decisionId(),
                intent.episodeId(),
                intent.node(),
                intent.numaNode(),
                result,
                intent.dryRun(),
                claim.pod(),
                claim.offset(),
                false,
                false,
                intent.reliefBytes(),
                intent.graceSeconds(),
                detail,
                null,
                null,
                null));
        if (result == Result.EVICTED) {
            announcer.tellLateEviction(intent, claim.pod(), journal.nowMillis());
        }
    }
}
