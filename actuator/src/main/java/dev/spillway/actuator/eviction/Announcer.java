package dev.spillway.actuator.eviction;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells owners what happened and what to change, but no more often than they could read it. */
public final class Announcer {
    /** The same thing is said of a pod once in this time. */
    static final Duration PERIOD = Duration.ofMinutes(10);

    /** Of each kind of notice that tells of no action, in that time and in the whole cluster. */
    static final int MAX_NOTICES = 300;

    private record Said(String subject, long timeMillis) {}

    private final Cluster cluster;
    private final boolean inDryRun;
    private final Map<Enum<?>, Deque<Said>> said = new HashMap<>();

    /** Without {@code inDryRun}, a dry run says nothing. */
    public Announcer(Cluster cluster, boolean inDryRun) {
        this.cluster = cluster;
        this.inDryRun = inDryRun;
    }

    /** Tells of an outcome for that pod. */
    public void tell(Decision decision, Outcome outcome, PodRef pod, String message, long nowMillis) {
        Notice.Reason reason = switch (outcome.result()) {
            case EVICTED -> Notice.Reason.EVICTED;
            case GRACE_SHORTENED -> Notice.Reason.GRACE_SHORTENED;
            case HELD -> Notice.Reason.HELD;
            case MOVED -> Notice.Reason.MOVED;
            case RELEASED -> Notice.Reason.RELEASED;
            default -> Notice.Reason.BLOCKED;
        };
        tell(reason, decision, pod, outcome.dryRun(), message, nowMillis);
    }

    void tell(
            Notice.Reason reason,
            Decision decision,
            @Nullable PodRef pod,
            boolean dryRun,
            String message,
            long nowMillis) {
        announce(notice(reason, decision, pod, dryRun, message), reason, nowMillis);
    }

    /** Each kind of refusal is told by itself, so that none hides another. */
    void tellRefusal(Notice.Reason reason, Decision decision, Outcome outcome, PodRef pod, long nowMillis) {
        String message = decision.summary() + " " + pod.path() + " could not be evicted: " + outcome.detail() + ".";
        announce(notice(reason, decision, pod, outcome.dryRun(), message), outcome.result(), nowMillis);
    }

    /** For a decision whose own words and pods cannot be believed. */
    void tellNode(Outcome outcome, long nowMillis) {
        if (Mandate.isName(outcome.node()) && Mandate.isId(outcome.decisionId())) {
            String message =
                    "A decision for this node was refused as " + outcome.result() + ": " + outcome.detail() + ".";
            announce(
                    new Notice(
                            Notice.Reason.BLOCKED,
                            outcome.decisionId(),
                            outcome.node(),
                            null,
                            outcome.dryRun(),
                            message),
                    outcome.result(),
                    nowMillis);
        }
    }

    private static Notice notice(
            Notice.Reason reason, Decision decision, @Nullable PodRef pod, boolean dryRun, String message) {
        String advice = pod == null || reason == Notice.Reason.RELEASED
                ? ""
                : decision.causeOf(pod.uid())
                        .map(cause -> " " + advice(reason, cause))
                        .orElse("");
        return new Notice(reason, decision.id(), decision.node(), pod, dryRun, message + advice);
    }

    private void announce(Notice notice, Enum<?> kind, long nowMillis) {
        PodRef pod = notice.pod();
        if (speaks(notice.dryRun())
                && (notice.tellsOfAnAction() || isDue(kind, pod == null ? notice.node() : pod.uid(), nowMillis))) {
            cluster.announce(notice);
        }
    }

    boolean speaks(boolean dryRun) {
        return inDryRun || !dryRun;
    }

    private static String advice(Notice.Reason reason, Cause cause) {
        String facts = cause.text() + ". ";
        String command = "`spillway advise -n " + cause.pod().namespace() + "`";
        if (reason == Notice.Reason.LIMIT_AHEAD) {
            return facts
                    + "The kernel kills it there. If it needs that much, raise resources.limits.memory; else mend the leak.";
        }
        if (reason == Notice.Reason.SLOW_LEAK) {
            return facts
                    + "No request mends a leak: mend it, or set resources.limits.memory so that it restarts alone.";
        }
        return cause.heldBytes() > cause.requestBytes()
                ? facts
                        + "If it needs that much, raise resources.requests.memory; if it never levels off, mend the leak or set a limit. "
                        + command + " tells which."
                : facts + "It is within its request, so its node is lopsided or promised too much; " + command
                        + " lists such nodes.";
    }

    private synchronized boolean isDue(Enum<?> kind, String subject, long nowMillis) {
        Deque<Said> recent = said.computeIfAbsent(kind, first -> new ArrayDeque<>());
        while (!recent.isEmpty() && nowMillis - recent.getFirst().timeMillis() >= PERIOD.toMillis()) {
            recent.removeFirst();
        }
        boolean due = recent.size() < MAX_NOTICES
                && recent.stream().noneMatch(earlier -> earlier.subject().equals(subject));
        if (due) {
            recent.addLast(new Said(subject, nowMillis));
        }
        return due;
    }
}
