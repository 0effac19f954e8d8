package dev.spillway.model;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ranker concluded from one sample. It explains itself without the samples.
 *
 * @param id Derived from node, boot, uptime, scope and kind. The first record of an id wins.
 * @param kind What is decided.
 * @param node The Kubernetes node; empty for POLICY.
 * @param numaNode The NUMA node; null for the machine.
 * @param rule The rule that fired.
 * @param summary The finding in one sentence.
 * @param origin The sample, engine and policy behind it.
 * @param expiresAtMillis Broker time after which nobody may be evicted for it.
 * @param urgent True when grace periods should be cut to the urgent cap.
 * @param readings The readings against their thresholds.
 * @param bytesToFree The relief that ends the shortage.
 * @param maxVictims The most pods that may go for it, whatever they free.
 * @param graceCapSeconds A further cap on grace periods, where the rule has one.
 * @param candidates Pods in eviction order; for WARN, the pods warned of.
 * @param passedOver Pods that are not candidates, with the reason.
 * @param oomKilled For OOM_KILL, the pods known to have lost a process.
 * @param episode The episode after this decision.
 * @param policyText For POLICY, the effective policy.
 * @param podsLimit True when the scope is the pods' shared limit. Its numaNode is then null.
 * @param remedies The node's remedies after this decision; empty unless it concerns one.
 * @param causes The pods behind it, protected ones too, and those that it expects to go.
 * @param pool The policy's pool that the node is in; null for none.
 * @param resize For RESIZE, the step. For an EVICT at a limit, the step that would make it needless.
 */
public record Decision(
        String id,
        Kind kind,
        String node,
        @Nullable Integer numaNode,
        Rule rule,
        String summary,
        Origin origin,
        long expiresAtMillis,
        boolean urgent,
        List<Reading> readings,
        long bytesToFree,
        int maxVictims,
        @Nullable Long graceCapSeconds,
        List<Candidate> candidates,
        List<PassedOver> passedOver,
        List<PodRef> oomKilled,
        @Nullable Episode episode,
        @Nullable String policyText,
        boolean podsLimit,
        List<Remedy> remedies,
        List<Cause> causes,
        @Nullable String pool,
        @Nullable Resize resize) {

    public String scope() {
        return new ScopeId(numaNode, podsLimit).label();
    }

    /** The id of its episode, or its own id where it belongs to none. */
    public String episodeId() {
        return episode == null ? id : episode.id();
    }

    /** The remedies that it begins, renews or ends. Only a move travels to the node as an order. */
    public List<Remedy> orders() {
        return remedies.stream()
                .filter(remedy -> remedy.orderedBy() == kind
                        && remedy.decidedUptimeMillis() == origin.uptimeMillis()
                        && remedy.scope().equals(ScopeId.of(this))
                        && candidates.stream()
                                .anyMatch(named ->
                                        named.pod().uid().equals(remedy.pod().uid())))
                .toList();
    }

    public Optional<Cause> causeOf(String uid) {
        return causes.stream().filter(cause -> cause.pod().uid().equals(uid)).findFirst();
    }

    /** The hold that the ranker takes that pod to be under. */
    public Optional<Remedy> holdOf(String uid) {
        return remedies.stream()
                .filter(remedy ->
                        remedy.orderedBy() == Kind.HOLD && remedy.pod().uid().equals(uid))
                .findFirst();
    }
}
