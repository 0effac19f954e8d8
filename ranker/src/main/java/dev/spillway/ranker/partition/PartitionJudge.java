package dev.spillway.ranker.partition;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The nodes of one partition of the samples topic, and the policy that judges them.
 *
 * <p>Samples that an earlier owner may have judged are judged again under the policy that it logged, so they give the
 * same decisions with the same ids. This ranker's own policy takes over after them, behind a POLICY record of its own.
 */
public final class PartitionJudge {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionJudge.class);

    /** The two topics, as far as a partition needs them. */
    public interface Log {
        /** The records of the decisions topic from that time on, in order. */
        void decisionsSince(long timeMillis, Consumer<Decision> sink);

        /** Its warnings alone, which are few and bear on later decisions for a day. A log may keep them, and spare reading the rest. */
        default void warningsSince(long timeMillis, Consumer<Decision> sink) {
            decisionsSince(timeMillis, decision -> {
                if (decision.kind() == Kind.WARN) {
                    sink.accept(decision);
                }
            });
        }

        /** One partition's samples from that time up to, but not including, that offset. */
        void samplesBefore(int partition, long timeMillis, long offset, Consumer<Logged<Sample>> sink);

        /** Appends a POLICY record, which is durable on return. */
        void declare(Decision record);
    }

    private final Log log;
    private final NodeStates nodes = new NodeStates();
    private final PolicyTimeline timeline = new PolicyTimeline();
    private final Set<String> alreadyLogged = new HashSet<>();
    private long judgedThroughOffset = -1;
    private @Nullable Decision ownRecord;
    private long lastOffset = -1;

    /** Rebuilds the state that the partition had just before that sample. */
    public PartitionJudge(Log log, Logged<Sample> first, PolicySet own) {
        this.log = log;
        List<Decision> earlier = new ArrayList<>();
        Consumer<Decision> recall = decision -> {
            Origin origin = decision.origin();
            // A record from before the samples topic was last created has offsets that mean nothing now.
            boolean sameLog = origin.offset() < first.offset() || origin.timeMillis() >= first.timeMillis();
            if (origin.partition() != first.partition() || !sameLog || !alreadyLogged.add(decision.id())) {
                return;
            }
            judgedThroughOffset = Math.max(judgedThroughOffset, origin.offset());
            if (decision.kind() == Kind.POLICY) {
                timeline.add(decision);
            } else if (origin.offset() < first.offset()) {
                earlier.add(decision);
            }
        };
        log.warningsSince(first.timeMillis() - Engine.MEMORY.toMillis(), recall);
        log.decisionsSince(first.timeMillis() - Engine.EPISODE_MEMORY.toMillis(), recall);
        PolicySet then = recorded(first.offset() - 1).orElse(own);
        long windowFromMillis = first.timeMillis() - Engine.wholeWarmUp(then).toMillis();
        log.samplesBefore(
                first.partition(), first.timeMillis() - Engine.warmUp(then).toMillis(), first.offset(), sample -> {
                    if (sample.timeMillis() < windowFromMillis) {
                        nodes.follow(sample);
                    } else {
                        nodes.observe(recorded(sample.offset()).orElse(own), sample);
                    }
                });
        nodes.remember(earlier);
    }

    private Optional<PolicySet> recorded(long offset) {
        Optional<Decision> record =
                timeline.at(offset).filter(found -> found.origin().engineVersion() == Engine.VERSION);
        try {
            return record.map(PolicyTimeline::policyOf);
        } catch (BadInputException e) {
            LOG.warn(
                    "Judging with this ranker's own policy, since the recorded one cannot be read: {}", e.getMessage());
            timeline.forgetBefore(offset + 1);
            return Optional.empty();
        }
    }

    /** Judges the next sample. The step has the decisions that are not logged yet, which must be before its offset is committed. After a failure, build a new judge. */
    public Engine.Step judge(Logged<Sample> sample, PolicySet own) {
        Optional<PolicySet> inherited =
                sample.offset() <= judgedThroughOffset ? recorded(sample.offset()) : Optional.empty();
        if (inherited.isEmpty()) {
            declare(own, sample);
        }
        Engine.Step step = nodes.judge(inherited.orElse(own), sample);
        lastOffset = sample.offset();
        return alreadyLogged.isEmpty()
                ? step
                : new Engine.Step(
                        step.state(),
                        step.decisions().stream()
                                .filter(decision -> !alreadyLogged.contains(decision.id()))
                                .toList(),
                        step.restraints());
    }

    /** False when that sample is being delivered again, so that this state has already moved past it. */
    public boolean isBefore(Logged<Sample> sample) {
        return lastOffset < sample.offset();
    }

    private void declare(PolicySet own, Logged<Sample> sample) {
        Decision last = ownRecord;
        if (last == null
                || !last.origin().policyHash().equals(own.hash())
                || sample.timeMillis() - last.origin().timeMillis() >= PolicyTimeline.REFRESH.toMillis()) {
            Decision record = Engine.policyRecord(own, sample);
            log.declare(record);
            ownRecord = record;
            timeline.forgetBefore(Long.MAX_VALUE);
            alreadyLogged.clear();
        }
    }

    public int nodeCount() {
        return nodes.size();
    }
}
