package dev.spillway.actuator.eviction;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells owners what happened and what to change, but no more often than they could read it. */
public final class Announcer {
    /** The same thing is said of a pod once in this time. */
    static final Duration PERIOD = Duration.ofMinutes(10);

    /** Of each kind of notice that tells of no action, in that time and in the whole cluster. */
    static final int MAX_NOTICES = 300;

    private record Said(List<Object> subject, long timeMillis) {}

    private final Cluster cluster;
    private final boolean inDryRun;
    private final Map<Notice.Reason, Deque<Said>> said = new EnumMap<>(Notice.Reason.class);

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
            case GAVE_UP -> Notice.Reason.GAVE_UP;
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
        String advice = pod == null || reason == Notice.Reason.RELEASED
                ? ""
                : decision.causeOf(pod.uid())
                        .map(cause -> " " + advice(reason, cause))
                        .orElse("");
        Notice notice = new Notice(reason, decision.id(), decision.node(), pod, dryRun, message + advice);
        if (speaks(dryRun)
                && (notice.tellsOfAnAction()
                        || isDue(reason, List.of(pod == null ? decision.node() : pod.uid()), nowMillis))) {
            cluster.announce(notice);
        }
    }

    boolean speaks(boolean dryRun) {
        return inDryRun || !dryRun;
    }

    private static String advice(Notice.Reason reason, Cause cause) {
        String facts = cause.text() + ". ";
        String command = "`spillway advise -n " + cause.pod().namespace() + "`";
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

    private synchronized boolean isDue(Notice.Reason reason, List<Object> subject, long nowMillis) {
        Deque<Said> recent = said.computeIfAbsent(reason, first -> new ArrayDeque<>());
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
