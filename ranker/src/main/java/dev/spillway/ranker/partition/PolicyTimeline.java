package dev.spillway.ranker.partition;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Decision;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Which policy judged which offsets of one partition, as its POLICY records tell. Recovery and replay both follow it. */
public final class PolicyTimeline {
    /** A ranker repeats its POLICY record this often, so that a reader never has to look far back for one. */
    public static final Duration REFRESH = Duration.ofMinutes(30);

    private static final int MAX_PARSED = 32;

    /** Every partition repeats the same few texts, and parsing one is slow. */
    private static final Map<List<String>, PolicySet> PARSED = new ConcurrentHashMap<>();

    private final NavigableMap<Long, Decision> byFirstOffset = new TreeMap<>();

    /** Takes records in the order in which they were logged. A later one for the same offset replaces the earlier. */
    public void add(Decision record) {
        byFirstOffset.put(record.origin().offset(), record);
    }

    /** The POLICY record in force at that offset. */
    public Optional<Decision> at(long offset) {
        return Optional.ofNullable(byFirstOffset.floorEntry(offset)).map(Map.Entry::getValue);
    }

    public static PolicySet policyOf(Decision record) {
        if (PARSED.size() > MAX_PARSED) {
            PARSED.clear();
        }
        String text = requireNonNullElse(record.policyText(), "");
        return PARSED.computeIfAbsent(List.of(record.origin().policyHash(), text), key -> {
            PolicySet read = PolicyFiles.recorded(
                    text, "POLICY record " + record.id(), record.origin().engineVersion());
            return new PolicySet(
                    read.base(), read.pools(), text, record.origin().policyHash());
        });
    }

    void forgetBefore(long offset) {
        byFirstOffset.headMap(offset, false).clear();
    }
}
