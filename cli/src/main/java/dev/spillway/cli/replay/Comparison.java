package dev.spillway.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Limits;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Runs another policy over recorded samples, beside the decisions that were made of them. A decision is compared only if its
 * sample is still there, and a sample only if a ranker judged it. All that is left out, or that a replay cannot show, is told.
 */
final class Comparison {
    private static final int MAX_NAMED_NODES = 5;

    /** The keys with which the actuator may refuse an eviction, by what it reads from the cluster. */
    private static final Map<String, Function<Policy, Object>> GUARDS = Map.of(
            "breaker",
            Policy::breaker,
            "budgets",
            Policy::budgets,
            "nodeFit",
            Policy::nodeFit,
            "protections.minPodAge",
            policy -> policy.protections().minPodAge(),
            "remedies.budgets",
            policy -> policy.remedies().budgets(),
            "taint",
            Policy::taint,
            "workloadBackoff",
            Policy::workloadBackoff);

    private final Replayer replayer;
    private final PolicySet other;
    private final Map<Integer, Long> judgedBefore;
    private final Map<List<Long>, List<Decision>> unseen = new HashMap<>();
    private final Map<String, Map<String, String>> labelsByNode = new HashMap<>();
    private final List<PolicyDiff.Judged> before = new ArrayList<>();
    private final List<PolicyDiff.Judged> after = new ArrayList<>();
    private final SortedMap<String, SortedSet<String>> nodesByLack = new TreeMap<>();
    private final SortedSet<String> changedGuards = new TreeSet<>();
    private final SortedSet<Integer> otherEngines = new TreeSet<>();
    private long samples;
    private long unjudgedSamples;
    private long startMillis;

    private Comparison(Replayer replayer, Coverage coverage, PolicySet other) {
        this.replayer = replayer;
        this.other = other;
        judgedBefore = new HashMap<>(coverage.judgedBefore());
        for (Decision decision : replayer.recorded()) {
            Origin origin = decision.origin();
            unseen.computeIfAbsent(List.of((long) origin.partition(), origin.offset()), place -> new ArrayList<>())
                    .add(decision);
            judgedBefore.computeIfPresent(
                    origin.partition(), (partition, offset) -> Math.max(offset, origin.offset() + 1));
        }
    }

    static Comparison run(History history, Span span, PolicySet other) {
        Coverage coverage = history.coverage();
        Comparison comparison =
                new Comparison(new Replayer(history, span, PolicyFiles.load("default"), true), coverage, other);
        comparison.replayer.run(other, comparison::add);
        return comparison;
    }

    private void add(Logged<Sample> logged, long elapsedMillis, Engine.Step step) {
        Sample sample = logged.value();
        startMillis = logged.timeMillis() - elapsedMillis;
        if (sample.nodeFacts() != null) {
            labelsByNode.put(sample.node(), sample.nodeFacts().labels());
        }
        Decision policyRecord = replayer.policyRecordFor(logged).orElse(null);
        if (policyRecord == null || logged.offset() >= judgedBefore.getOrDefault(logged.partition(), Long.MAX_VALUE)) {
            unjudgedSamples++;
            return;
        }
        samples++;
        if (policyRecord.origin().engineVersion() != Engine.VERSION) {
            otherEngines.add(policyRecord.origin().engineVersion());
        }
        Map<String, String> labels = labelsByNode.getOrDefault(sample.node(), Map.of());
        Policy then = replayer.policyOf(policyRecord).forNode(labels);
        Policy now = other.forNode(labels);
        requireNonNullElse(unseen.remove(List.of((long) logged.partition(), logged.offset())), List.<Decision>of())
                .forEach(decision -> before.add(new PolicyDiff.Judged(decision, then.enforcement(), labels)));
        step.decisions().forEach(decision -> after.add(new PolicyDiff.Judged(decision, now.enforcement(), labels)));
        Limits.requireFew(after.size(), Limits.MAX_HELD_DECISIONS);
        if (step.decisions().stream().anyMatch(decision -> decision.kind() == Kind.EVICT)) {
            GUARDS.forEach((key, setting) -> {
                if (!setting.apply(then).equals(setting.apply(now))) {
                    changedGuards.add(key);
                }
            });
        }
        noteLacks(sample, now);
    }

    private void noteLacks(Sample sample, Policy policy) {
        for (RemedyKind kind : RemedyKind.values()) {
            Support support = requireNonNullElse(sample.remedies(), RemedySupport.SWITCHED_OFF)
                    .of(kind);
            if (sample.pods() != null && policy.remedies().enables(kind) && !support.allows()) {
                nodesByLack
                        .computeIfAbsent("a " + kind.word() + " (" + support.text() + ")", lack -> new TreeSet<>())
                        .add(sample.node());
            }
        }
    }

    List<PolicyDiff.Row> rows() {
        return PolicyDiff.of(before, after);
    }

    /** When a trace began. */
    long startMillis() {
        return startMillis;
    }

    /** True when rows that are all the same would still not show that the policies act alike. */
    boolean isInconclusive() {
        return samples == 0 || !changedGuards.isEmpty();
    }

    /** What the rows do not show. */
    List<String> caveats() {
        List<String> lines = new ArrayList<>();
        if (samples == 0) {
            lines.add("Nothing was compared: the range has no samples that can be judged again.");
        }
        if (!unseen.isEmpty()) {
            lines.add(
                    "Left out: " + unseen.values().stream().mapToInt(List::size).sum()
                            + " recorded decisions whose samples or policies are missing.");
        }
        if (unjudgedSamples > 0) {
            lines.add("Left out: " + unjudgedSamples + " samples that no ranker is known to have judged.");
        }
        nodesByLack.forEach((lack, nodes) -> lines.add("As recorded, " + nodes.size() + " nodes could not have applied "
                + lack + ": " + nodes.stream().limit(MAX_NAMED_NODES).collect(Collectors.joining(", "))
                + (nodes.size() > MAX_NAMED_NODES ? " and others." : ".")));
        if (!changedGuards.isEmpty()) {
            lines.add("The policies also differ in " + String.join(", ", changedGuards)
                    + ". A replay cannot show which evictions the actuator would refuse for that.");
        }
        otherEngines.forEach(version ->
                lines.add("Engine version " + version + " made the recorded decisions, and this release has version "
                        + Engine.VERSION + ", so a difference may come from the engine and not from the policy."));
        return lines;
    }
}
