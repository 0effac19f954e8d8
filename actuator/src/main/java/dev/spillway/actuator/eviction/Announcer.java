package dev.spillway.actuator.eviction;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Units;
import dev.spillway.platform.service.Telemetry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Tells owners what happened and what to change, but no more often than they could read it. */
public final class Announcer {
    /** The same thing is said of a pod once in this time. */
    static final Duration PERIOD = Duration.ofMinutes(10);

    /** Of each kind of notice that tells of no action, in that time and in the whole cluster. */
    static final int MAX_NOTICES = 300;

    /** An Event holds a kilobyte, and what to change must still fit. */
    private static final int MAX_FINDING_CHARS = 450;

    private record Said(String subject, long timeMillis) {}

    private final Cluster cluster;
    private final boolean inDryRun;
    private final PodAlerts alerts;
    private final Map<Enum<?>, Deque<Said>> said = new HashMap<>();

    /** Without {@code inDryRun}, a dry run writes no Events. */
    public Announcer(Cluster cluster, boolean inDryRun, PodAlerts alerts) {
        this.cluster = cluster;
        this.inDryRun = inDryRun;
        this.alerts = alerts;
    }

    /** One whose alerts nobody reads. */
    public Announcer(Cluster cluster, boolean inDryRun) {
        this(cluster, inDryRun, new PodAlerts(new Telemetry("actuator")));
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
        if (!outcome.dryRun() && (reason == Notice.Reason.EVICTED || reason == Notice.Reason.HELD)) {
            alerts.add(
                    reason == Notice.Reason.HELD ? PodAlerts.What.HOLD : PodAlerts.What.EVICTION,
                    decision.node(),
                    pod,
                    decision.rule().name(),
                    nowMillis);
        }
        String deed = reason != Notice.Reason.EVICTED
                ? ""
                : (outcome.dryRun() ? "Spillway would have evicted " : "Spillway evicted ") + pod.path() + " from "
                        + decision.node() + ". ";
        tell(reason, decision, pod, outcome.dryRun(), deed + message, nowMillis);
    }

    /** For an eviction that is only found later to have happened, when its decision is no longer at hand. */
    void tellLateEviction(Outcome intent, PodRef pod, long nowMillis) {
        if (!intent.dryRun()) {
            alerts.add(PodAlerts.What.EVICTION, intent.node(), pod, "UNKNOWN", nowMillis);
        }
        cluster.announce(new Notice(
                Notice.Reason.EVICTED,
                intent.decisionId(),
                intent.node(),
                pod,
                intent.dryRun(),
                pod.path() + " was evicted for memory pressure."));
    }

    /** A kill is real in a dry run too. */
    void alertOnKill(Decision kill, @Nullable PodRef pod) {
        alerts.add(
                PodAlerts.What.KILL,
                kill.node(),
                pod,
                kill.rule().name(),
                kill.origin().timeMillis());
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
        if (!outcome.dryRun()) {
            alerts.add(
                    PodAlerts.What.REFUSAL,
                    decision.node(),
                    pod,
                    outcome.result().name(),
                    nowMillis);
        }
        String message = pod.path() + " could not be evicted from " + decision.node() + ": " + outcome.detail() + ". "
                + decision.summary();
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
        return new Notice(
                reason,
                decision.id(),
                decision.node(),
                pod,
                dryRun,
                (advice.isEmpty() ? message : StringUtils.abbreviate(message, MAX_FINDING_CHARS)) + advice);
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
        if (reason == Notice.Reason.LIMIT_AHEAD) {
            return facts
                    + "The kernel kills it there. If it needs that much, raise resources.limits.memory; else mend the leak.";
        }
        if (reason == Notice.Reason.SLOW_LEAK) {
            return facts
                    + "No request mends a leak: mend it, or set resources.limits.memory so that it restarts alone.";
        }
        long borrowedBytes = cause.heldBytes() - cause.requestBytes();
        return borrowedBytes > 0
                ? facts + "If it needs the " + Units.bytes((double) borrowedBytes)
                        + " beyond its request, raise resources.requests.memory; if it never levels off, mend the leak or set a limit."
                : facts
                        + "It is within its request and need not change. Its node is lopsided or promised too much, which the cluster's operators can mend.";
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
