package dev.spillway.cli.replay;

import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Times;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Sample;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Shows that the samples, under the policies then in force, give every recorded decision and no other. */
public final class Verifier {
    private static final int MAX_PROBLEMS = 1000;

    /** What stands in the way of a match. */
    public enum Fault {
        DIFFERENT,
        NOT_RECORDED,
        NOT_REPRODUCED,
        MISSING_HISTORY,
        OTHER_ENGINE
    }

    public record Problem(Fault fault, @Nullable String decisionId, String detail) {}

    /** {@code unjudgedSamples} are those that the ranker had not reached. {@code olderEngines} are the earlier versions that judged some. */
    public record Report(
            boolean match,
            long samples,
            long unjudgedSamples,
            long decisionsMatched,
            List<Problem> problems,
            List<Integer> olderEngines) {
        /** True when nothing was found to differ, but some of the range could not be compared. */
        boolean isOnlyOfOtherEngines() {
            return !match && problems.stream().allMatch(problem -> problem.fault() == Fault.OTHER_ENGINE);
        }
    }

    private final Replayer replayer;
    private final Map<String, Decision> unmatched = new LinkedHashMap<>();
    private final Set<List<Long>> unseenSamples = new HashSet<>();
    private final Map<Integer, Long> judgedBefore;
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final SortedSet<Integer> olderEngines = new TreeSet<>();
    private long samples;
    private long unjudgedSamples;
    private long matched;

    private Verifier(History history, Span span) {
        Coverage coverage = history.coverage();
        judgedBefore = new HashMap<>(coverage.judgedBefore());
        replayer = new Replayer(history, span, PolicyFiles.load("default"), true);
        for (Decision decision : replayer.recorded()) {
            unmatched.put(decision.id(), decision);
            unseenSamples.add(place(decision.origin()));
            judgedBefore.merge(decision.origin().partition(), decision.origin().offset() + 1, Math::max);
        }
        if (coverage.keptSinceMillis()
                > Math.max(0, span.fromMillis() - replayer.warmUp().toMillis())) {
            report(
                    Fault.MISSING_HISTORY,
                    null,
                    "samples before " + Times.format(coverage.keptSinceMillis())
                            + " are gone; with the warm-up, the earliest --since that can be verified is "
                            + Times.format(coverage.keptSinceMillis()
                                    + replayer.warmUp().toMillis()
                                    + 1000));
        }
    }

    public static Report verify(History history, Span span) {
        Verifier verifier = new Verifier(history, span);
        verifier.replayer.run(null, (sample, elapsedMillis, step) -> verifier.compare(sample, step.decisions()));
        if (history.foreignRecords() > 0) {
            verifier.report(
                    Fault.MISSING_HISTORY,
                    null,
                    history.foreignRecords()
                            + " records could not be read without --schema-registry, or a newer release");
        }
        return verifier.finish();
    }

    private void compare(Logged<Sample> sample, List<Decision> recomputed) {
        unseenSamples.remove(List.of((long) sample.partition(), sample.offset()));
        if (sample.offset() >= judgedBefore.getOrDefault(sample.partition(), 0L)) {
            unjudgedSamples++;
            return;
        }
        Optional<Decision> policy = replayer.policyRecordFor(sample);
        if (policy.isEmpty()) {
            report(
                    Fault.MISSING_HISTORY,
                    null,
                    "some samples of partition " + sample.partition() + " have no POLICY record");
        } else if (policy.get().origin().engineVersion() != Engine.VERSION) {
            reportOtherEngine(policy.get().origin().engineVersion());
        } else {
            samples++;
            recomputed.forEach(this::compare);
        }
    }

    private void compare(Decision recomputed) {
        Decision recorded = unmatched.remove(recomputed.id());
        if (recorded == null) {
            report(
                    Fault.NOT_RECORDED,
                    recomputed.id(),
                    describe(recomputed) + " follows from the samples, but was not recorded");
        } else if (recorded.equals(recomputed)) {
            matched++;
        } else {
            List<String> fields = new ArrayList<>();
            differences("", Json.of(recorded), Json.of(recomputed), fields);
            report(
                    Fault.DIFFERENT,
                    recorded.id(),
                    describe(recorded) + " differs in "
                            + String.join("; ", fields.subList(0, Math.min(5, fields.size()))));
        }
    }

    private static void differences(String path, JsonNode recorded, JsonNode recomputed, List<String> found) {
        if (recorded.isObject() && recomputed.isObject()) {
            recorded.propertyNames()
                    .forEach(name -> differences(path + "." + name, recorded.path(name), recomputed.path(name), found));
        } else if (recorded.isArray() && recorded.size() == recomputed.size()) {
            IntStream.range(0, recorded.size())
                    .forEach(i -> differences(path + "[" + i + "]", recorded.path(i), recomputed.path(i), found));
        } else if (!recorded.equals(recomputed)) {
            found.add(path.substring(1) + ": recorded " + brief(recorded) + ", recomputed " + brief(recomputed));
        }
    }

    private static String brief(JsonNode value) {
        return value.isArray() ? value.size() + " items" : value.toString();
    }

    private Report finish() {
        for (Decision decision : unmatched.values()) {
            if (decision.origin().engineVersion() != Engine.VERSION) {
                reportOtherEngine(decision.origin().engineVersion());
            } else if (unseenSamples.contains(place(decision.origin()))) {
                report(Fault.MISSING_HISTORY, decision.id(), describe(decision) + " has no sample");
            } else {
                report(
                        Fault.NOT_REPRODUCED,
                        decision.id(),
                        describe(decision) + " was recorded, but does not follow from the samples");
            }
        }
        if (samples == 0 && problems.isEmpty()) {
            report(Fault.MISSING_HISTORY, null, "the range has no samples that the ranker has judged");
        }

        return new Report(
                problems.isEmpty(),
                samples,
                unjudgedSamples,
                matched,
                List.copyOf(problems),
                List.copyOf(olderEngines));
    }

    /** Another engine has other rules, so comparing its decisions with ours would show nothing about the record. */
    private void reportOtherEngine(int version) {
        if (version < Engine.VERSION) {
            olderEngines.add(version);
        }
        report(
                Fault.OTHER_ENGINE,
                null,
                "engine version " + version + " judged samples in this range, and this release has version "
                        + Engine.VERSION + "; verify those with the release that ran then");
    }

    private void report(Fault fault, @Nullable String decisionId, String detail) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(new Problem(fault, decisionId, detail));
        }
    }

    private static List<Long> place(Origin origin) {
        return List.of((long) origin.partition(), origin.offset());
    }

    private static String describe(Decision decision) {
        Origin origin = decision.origin();
        return decision.kind() + " on " + decision.node() + " at " + Times.format(origin.timeMillis())
                + " (sample at partition " + origin.partition() + ", offset " + origin.offset() + ")";
    }
}
