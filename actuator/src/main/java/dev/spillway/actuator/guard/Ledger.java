package dev.spillway.actuator.guard;

import dev.spillway.model.Logged;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Guards;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The evictions that count against the budgets, as the outcomes topic records them. An intent counts as an eviction from the moment it is written until a later record says
 * that it was not one, and for good once any record says that it was. Every replica that has read up to the same offset
 * holds the same ledger.
 */
public final class Ledger {
    private static final int MAX_REMEMBERED = 200_000;
    private static final int MAX_UNREAD = 10_000;
    private static final Set<Result> NO_SIGN_OF_PRESSURE =
            Set.of(Result.EXPIRED, Result.INVALID, Result.UNREADABLE, Result.UNCONFIRMED);

    private final NavigableMap<Long, Claim> claims = new TreeMap<>();
    private final Map<String, Long> finishedDecisions = new LinkedHashMap<>();
    private final Map<String, Long> fates = new LinkedHashMap<>();
    private final Map<String, Long> pressedNodes = new LinkedHashMap<>();
    private final Map<String, Long> abandonedWorkloads = new LinkedHashMap<>();

    private final NavigableMap<Long, UnreadOutcomes.Entry> unread = new TreeMap<>();

    private final RemedyLedger remedies = new RemedyLedger();
    private final ResizeLedger resizes = new ResizeLedger();

    public synchronized void add(Logged<Outcome> record) {
        Outcome outcome = record.value();
        Order order = outcome.order();
        if (order != null) {
            remedies.add(record, order);
        } else if (outcome.resize() != null) {
            resizes.add(record);
        } else {
            addEviction(record);
        }
        if (outcome.last()) {
            touch(finishedDecisions, outcome.decisionId(), record.timeMillis());
        }
    }

    private void addEviction(Logged<Outcome> record) {
        Outcome outcome = record.value();
        PodRef pod = outcome.pod();
        Long intentOffset = outcome.intentOffset();
        if (outcome.result() == Result.INTENT && pod != null && !outcome.shortenGrace()) {
            claims.put(record.offset(), new Claim(record.offset(), record.timeMillis(), outcome, pod, false));
        } else if (intentOffset != null && outcome.result() != Result.UNKNOWN) {
            settle(intentOffset, record);
        }
        if (!NO_SIGN_OF_PRESSURE.contains(outcome.result()) && !outcome.result().isFate()) {
            touch(pressedNodes, outcome.node(), record.timeMillis());
        }
        if (outcome.result().isFate() && pod != null) {
            touch(fates, outcome.decisionId() + " " + pod.uid(), record.timeMillis());
        }
        if (outcome.result() == Result.GAVE_UP && pod != null) {
            touch(abandonedWorkloads, workloadKey(outcome.node(), pod, outcome.dryRun()), record.timeMillis());
        }
        while (!claims.isEmpty() && isForgotten(claims.firstEntry().getValue().timeMillis(), record.timeMillis())) {
            claims.pollFirstEntry();
        }
    }

    /** Takes the place of {@link #add} for a record that cannot be decoded. The same one may come again. */
    public synchronized void addUnread(long offset, UnreadOutcomes.Entry entry) {
        unread.put(offset, entry);
        while (unread.size() > MAX_UNREAD
                || isForgotten(unread.firstEntry().getValue().timeMillis(), entry.timeMillis())) {
            unread.pollFirstEntry();
        }
    }

    public synchronized UnreadOutcomes unread(long beforeOffset) {
        return new UnreadOutcomes(List.copyOf(unread.headMap(beforeOffset).values()));
    }

    private void settle(long intentOffset, Logged<Outcome> record) {
        Outcome outcome = record.value();
        PodRef pod = outcome.pod();
        boolean evicted = outcome.result() == Result.EVICTED
                || outcome.result() == Result.PRESUMED_EVICTED
                || outcome.result() == Result.GRACE_SHORTENED;
        claims.computeIfPresent(
                intentOffset,
                (offset, claim) -> evicted || claim.settled()
                        ? new Claim(offset, claim.timeMillis(), claim.intent(), claim.pod(), true)
                        : null);
        // A stalled request can land after its intent was written off. It was an eviction all the same.
        if (evicted && pod != null && !outcome.shortenGrace()) {
            claims.putIfAbsent(intentOffset, new Claim(intentOffset, record.timeMillis(), outcome, pod, true));
        }
    }

    private static void touch(Map<String, Long> times, String key, long nowMillis) {
        times.remove(key);
        times.put(key, nowMillis);
        for (Iterator<Long> oldest = times.values().iterator();
                isForgotten(oldest.next(), nowMillis) || times.size() > MAX_REMEMBERED; ) {
            oldest.remove();
        }
    }

    private static boolean isForgotten(long timeMillis, long nowMillis) {
        return nowMillis - timeMillis > Guards.LONGEST_MEMORY.toMillis();
    }

    private static String workloadKey(String node, PodRef pod, boolean dryRun) {
        return String.join(" ", node, pod.namespace(), pod.workload(), String.valueOf(dryRun));
    }

    /**
     * All that one judgement reads, from one moment. The writer may add any record between two calls, so the guards take this and never the ledger.
     *
     * @param claims oldest first
     * @param pressedNodes the nodes that have lately asked for an eviction, counting the one that asks now
     */
    public record Snapshot(List<Claim> claims, UnreadOutcomes unread, int pressedNodes) {}

    /** With the claims whose intents precede that offset. */
    public synchronized Snapshot snapshot(long beforeOffset, String node, long pressedSinceMillis) {
        long others = pressedNodes.entrySet().stream()
                .filter(entry -> entry.getValue() >= pressedSinceMillis
                        && !entry.getKey().equals(node))
                .count();
        return new Snapshot(List.copyOf(claims.headMap(beforeOffset).values()), unread(beforeOffset), 1 + (int) others);
    }

    /** Oldest first. */
    public synchronized List<Claim> claims() {
        return List.copyOf(claims.values());
    }

    /** True while no record has said what came of that intent. */
    public synchronized boolean isOpen(long intentOffset) {
        Claim claim = claims.get(intentOffset);
        return claim != null && !claim.settled();
    }

    public RemedyLedger remedies() {
        return remedies;
    }

    public ResizeLedger resizes() {
        return resizes;
    }

    public synchronized boolean isFinished(String decisionId) {
        return finishedDecisions.containsKey(decisionId);
    }

    /** True when that decision's outcomes already say how that pod ended. */
    public synchronized boolean hasFate(String decisionId, String uid) {
        return fates.containsKey(decisionId + " " + uid);
    }

    public synchronized boolean hasGivenUp(String node, PodRef pod, long sinceMillis) {
        return abandonedWorkloads.getOrDefault(workloadKey(node, pod, false), Long.MIN_VALUE) >= sinceMillis;
    }
}
