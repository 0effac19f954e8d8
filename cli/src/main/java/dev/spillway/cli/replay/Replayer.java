package dev.spillway.cli.replay;

import dev.spillway.cli.history.Elapsed;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Limits;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.ranker.partition.PolicyTimeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams a span's samples through the engine, starting from the state that the ranker had then. */
public final class Replayer {
    /** Hears of each sample in the span. */
    public interface Listener {
        void judged(Logged<Sample> sample, long elapsedMillis, Engine.Step step);
    }

    private final History history;
    private final Span span;
    private final PolicySet fallback;
    private final Map<Integer, PolicyTimeline> timelines = new HashMap<>();
    private final Map<String, List<Decision>> earlierByNode = new HashMap<>();
    private final List<Decision> recorded = new ArrayList<>();
    private final List<Decision> policyRecords = new ArrayList<>();

    /** {@code fallback} judges the samples for which no policy is recorded. Without {@code withPast}, no recorded decision is read. */
    public Replayer(History history, Span span, PolicySet fallback, boolean withPast) {
        this.history = history;
        this.span = span;
        this.fallback = fallback;
        for (Decision decision :
                withPast ? Limits.held(sink -> history.decisionsBearingOn(span, sink)) : List.<Decision>of()) {
            if (decision.kind() == Kind.POLICY) {
                policyRecords.add(decision);
                timelines
                        .computeIfAbsent(decision.origin().partition(), partition -> new PolicyTimeline())
                        .add(decision);
            } else if (decision.origin().timeMillis() < span.fromMillis()) {
                earlierByNode
                        .computeIfAbsent(decision.node(), node -> new ArrayList<>())
                        .add(decision);
            } else {
                recorded.add(decision);
            }
        }
    }

    /** The recorded decisions of the span. */
    public List<Decision> recorded() {
        return recorded;
    }

    Optional<Decision> policyRecordFor(Logged<Sample> sample) {
        return Optional.ofNullable(timelines.get(sample.partition())).flatMap(timeline -> timeline.at(sample.offset()));
    }

    PolicySet policyOf(Decision record) {
        return !Engine.isKnownVersion(record.origin().engineVersion()) ? fallback : PolicyTimeline.policyOf(record);
    }

    Duration warmUp() {
        return Stream.concat(Stream.of(fallback), policyRecords.stream().map(this::policyOf))
                .map(Engine::wholeWarmUp)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** Judges under that policy, or with null, under the policies then in force. */
    public void run(@Nullable PolicySet override, Listener listener) {
        history.willBeJudgedBy(override == null ? fallback : override);
        // A node moves when partitions are added, and each partition has its own state for it.
        Map<Integer, NodeStates> partitions = new HashMap<>();
        Set<String> begun = new HashSet<>();
        Elapsed elapsed = new Elapsed();
        history.samples(
                span.widened(override == null ? warmUp() : Engine.wholeWarmUp(override), Duration.ZERO), sample -> {
                    String node = sample.value().node();

                    PolicySet policy = override != null
                            ? override
                            : policyRecordFor(sample).map(this::policyOf).orElse(fallback);
                    NodeStates nodes = partitions.computeIfAbsent(sample.partition(), partition -> new NodeStates());
                    long elapsedMillis = elapsed.millisAt(sample);
                    if (sample.timeMillis() < span.fromMillis()) {
                        nodes.observe(policy, sample);
                        return;
                    }
                    if (begun.add(sample.partition() + "/" + node)) {
                        nodes.remember(earlierByNode.getOrDefault(node, List.of()).stream()
                                .filter(decision -> decision.origin().partition() == sample.partition())
                                .toList());
                    }
                    listener.judged(sample, elapsedMillis, nodes.judge(policy, sample));
                });
    }
}
