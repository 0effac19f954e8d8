package dev.spillway.actuator.guard;

import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records of the outcomes topic that could not be decoded. Each may be an eviction or a remedy, of any pod, so every budget counts it. */
public record UnreadOutcomes(List<Entry> entries) {
    /** Beside each outcome, as text, so that an actuator that lacks its schema can still keep a workload's back-off. */
    private static final String EVICTED_HEADER = "spillway.evicted";

    /**
     * What is known of one such record.
     *
     * @param foreign true if it may be a newer actuator's
     * @param node its key
     * @param evicted the decision and the workload, where it tells of an eviction; empty where it tells of none; null where it may tell of any
     */
    public record Entry(
            long timeMillis,
            boolean foreign,
            String node,
            @Nullable String evicted) {
        public static Entry of(long timeMillis, boolean foreign, String key, Map<String, String> headers) {
            return new Entry(timeMillis, foreign, key, headers.get(EVICTED_HEADER));
        }

        /** The decision for which it says that a pod of that one's workload went, if it does. */
        Optional<String> evictionOf(PodRef pod, boolean dryRun) {
            return Optional.ofNullable(evicted)
                    .filter(text -> text.endsWith(workload(pod, dryRun)))
                    .map(text -> text.substring(0, text.indexOf(' ')));
        }
    }

    /** What to write beside that outcome. An intent has nothing, since what came of it is not yet known. */
    public static Map<String, String> headersOf(Outcome outcome) {
        PodRef pod = outcome.pod();
        boolean evicted = outcome.result() == Result.EVICTED || outcome.result() == Result.PRESUMED_EVICTED;
        return outcome.result() == Result.INTENT
                ? Map.of()
                : Map.of(
                        EVICTED_HEADER,
                        evicted && pod != null ? outcome.decisionId() + workload(pod, outcome.dryRun()) : "");
    }

    private static String workload(PodRef pod, boolean dryRun) {
        return " " + pod.namespace() + " " + pod.workload() + (dryRun ? " dry-run" : " enforced");
    }

    Stream<Entry> on(String node, Duration span, long nowMillis) {
        return within(span, nowMillis).filter(entry -> entry.node().equals(node));
    }

    Stream<Entry> within(Duration span, long nowMillis) {
        return entries.stream().filter(entry -> nowMillis - entry.timeMillis() < span.toMillis());
    }

    long countWithin(Duration span, long nowMillis) {
        return within(span, nowMillis).count();
    }

    boolean hasForeignAfter(long timeMillis) {
        return entries.stream().anyMatch(entry -> entry.foreign() && entry.timeMillis() > timeMillis);
    }

    /** What a budget's refusal adds, having counted that many. */
    static String mention(long count) {
        return count == 0 ? "" : ", counting " + count + " outcome(s) that this actuator cannot read";
    }
}
