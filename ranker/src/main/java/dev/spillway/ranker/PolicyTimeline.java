package dev.spillway.ranker;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Decision;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Which policy judged which offsets of one partition, as its POLICY records tell. Recovery and replay both follow it. */
public final class PolicyTimeline {
    /** A ranker repeats its POLICY record this often, so that a reader never has to look far back for one. */
    static final Duration REFRESH = Duration.ofMinutes(30);

    private final NavigableMap<Long, Decision> byFirstOffset = new TreeMap<>();
    private final Map<String, PolicySet> parsed = new HashMap<>();

    /** Takes records in the order in which they were logged. A later one for the same offset replaces the earlier. */
    public void add(Decision record) {
        byFirstOffset.put(record.origin().offset(), record);
    }

    /** The POLICY record in force at that offset. */
    public Optional<Decision> at(long offset) {
        return Optional.ofNullable(byFirstOffset.floorEntry(offset)).map(Map.Entry::getValue);
    }

    public PolicySet policyOf(Decision record) {
        return parsed.computeIfAbsent(requireNonNullElse(record.policyText(), ""), text -> {
            PolicySet read = PolicyFiles.parse(text, "POLICY record " + record.id());
            return new PolicySet(
                    read.base(), read.pools(), text, record.origin().policyHash());
        });
    }

    void forgetBefore(long offset) {
        byFirstOffset.headMap(offset, false).clear();
        parsed.clear();
    }
}
