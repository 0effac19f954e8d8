package dev.spillway.cli.doctor;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The remedies that the policy in force wants, and that nodes say they cannot apply. */
final class RemedyGaps {
    /** Long enough for a calm node's pod section. */
    private static final Duration RECENT = Duration.ofSeconds(15);

    private RemedyGaps() {}

    /** The nodes, by what they lack. */
    static SortedMap<String, Set<String>> of(History history) {
        long nowMillis = history.nowMillis();
        PolicySet policies = history.policyAt(nowMillis);
        SortedMap<String, Set<String>> gaps = new TreeMap<>();
        if (policies.all().anyMatch(policy -> Stream.of(RemedyKind.values()).anyMatch(policy.remedies()::enables))) {
            history.samples(
                    new Span(Math.max(0, nowMillis - RECENT.toMillis()), nowMillis, Set.of()),
                    logged -> add(logged.value(), policies, gaps));
        }
        return gaps;
    }

    private static void add(Sample sample, PolicySet policies, Map<String, Set<String>> gaps) {
        NodeFacts node = sample.nodeFacts();
        RemedySupport support = sample.remedies();
        for (RemedyKind kind : RemedyKind.values()) {
            if (node != null
                    && policies.forNode(node.labels()).remedies().enables(kind)
                    && support != null
                    && !support.of(kind).allows()) {
                gaps.computeIfAbsent("no " + kind + " (" + support.of(kind).text() + ")", gap -> new TreeSet<>())
                        .add(sample.node());
            }
        }
    }
}
