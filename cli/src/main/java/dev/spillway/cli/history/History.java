package dev.spillway.cli.history;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.PolicyTimeline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Samples, decisions and outcomes. Each call streams its records afresh; samples are in order within a partition. */
public interface History extends AutoCloseable {
    /** An outcome can follow its decision by this much, when an actuator was down. */
    Duration OUTCOME_LAG = Duration.ofDays(7);

    /** What the history covers when the operator names no range. */
    Span span();

    /** The present, or the end of a bundle or trace. */
    long nowMillis();

    Coverage coverage();

    /** How many records the reads so far have skipped for want of a registry or a newer release. */
    default long foreignRecords() {
        return 0;
    }

    /** Hears which policy is about to judge its samples, so that it can warn of what they lack for it. */
    default void willBeJudgedBy(PolicySet policy) {}

    /** The policy that was last put in force, within an hour of that time; else the default one. */
    default PolicySet policyAt(long timeMillis) {
        AtomicReference<@Nullable Decision> latest = new AtomicReference<>();
        decisions(
                new Span(Math.max(0, timeMillis - Engine.EPISODE_MEMORY.toMillis()), timeMillis, Set.of()),
                record ->
                        latest.updateAndGet(before -> record.value().kind() == Kind.POLICY ? record.value() : before));
        Decision record = latest.get();
        return record == null ? PolicyFiles.load("default") : PolicyTimeline.policyOf(record);
    }

    void samples(Span span, Consumer<Logged<Sample>> sink);

    /** The same, for a caller that knows which partitions hold the span's nodes. */
    default void samples(Span span, Set<Integer> partitions, Consumer<Logged<Sample>> sink) {
        samples(span, sink);
    }

    /** The first record of each id. */
    void decisions(Span span, Consumer<Logged<Decision>> sink);

    void outcomes(Span span, Consumer<Logged<Outcome>> sink);

    /** When each node last reported. */
    default Map<String, Long> lastReports(Span span) {
        Map<String, Long> times = new TreeMap<>();
        samples(span, sample -> times.merge(sample.value().node(), sample.timeMillis(), Math::max));
        return times;
    }

    /** The outcomes of the decisions in that span, by decision id, intents left out. */
    default Map<String, List<Logged<Outcome>>> outcomesByDecision(Span span) {
        Map<String, List<Logged<Outcome>>> byDecision = new HashMap<>();
        outcomes(span.widened(Duration.ZERO, OUTCOME_LAG), outcome -> {
            if (!outcome.value().result().isIntent()) {
                byDecision
                        .computeIfAbsent(outcome.value().decisionId(), id -> new ArrayList<>(1))
                        .add(outcome);
                Limits.requireFew(byDecision.size(), Limits.MAX_IDS);
            }
        });
        return byDecision;
    }

    /** The span's decisions, and those before it that its first samples were judged by. */
    default void decisionsBearingOn(Span span, Consumer<Logged<Decision>> sink) {
        decisions(span.widened(Engine.MEMORY, Duration.ZERO), record -> {
            if (Engine.bearsOn(record.value(), span.fromMillis())) {
                sink.accept(record);
            }
        });
    }

    /** Every decision in the span, held at once. */
    default List<Decision> decisionList(Span span) {
        return Limits.held(sink -> decisions(span, sink));
    }

    @Override
    void close() throws IOException;
}
