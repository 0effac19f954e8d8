package dev.spillway.ranker.engine.episode;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.fences.Fence;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.LimitReport;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Resize;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.OwnLimit;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.ranker.engine.scope.WindowedSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides on the containers that their node reports as close to their own limits. None of this opens an episode, since the node is not short.
 *
 * <ul>
 *   <li>One that is near its limit and has a ceiling is resized by a step, if the node has room for the step.
 *   <li>One that stays at its fence is evicted, if its owner has asked for that and no resize is to be expected.
 *   <li>Any other that is on course for its limit is warned of.
 * </ul>
 */
public final class OwnLimits {
    /** A garbage collector may touch the fence, and come down by itself. */
    private static final long AT_FENCE_MILLIS = 3_000;

    /** A resize that has not been granted by then is unlikely to come before the kill. */
    private static final long RESIZE_PATIENCE_MILLIS = 20_000;

    /** What has had no effect is asked for again after half of the time that it has been needed, within these bounds. */
    private static final long SOONEST_AGAIN_MILLIS = 10_000;

    private static final long LATEST_AGAIN_MILLIS = 600_000;
    private static final long SOONEST_WARNING_AGAIN_MILLIS = 45_000;

    private final NodePods node;
    private final WindowedSample current;
    private final OwnLimit rule;
    private final List<Decision> decisions = new ArrayList<>();
    private DecisionHistory history;
    private long promisedBytes;

    private OwnLimits(NodePods node, DecisionHistory history) {
        this.node = node;
        this.history = history;
        current = node.current();
        rule = current.policy().ownLimit();
    }

    public static List<Decision> find(NodePods node, DecisionHistory history) {
        OwnLimits judge = new OwnLimits(node, history);
        node.current().sample().limits().stream()
                .filter(report -> !report.killed() && Plausibility.isPossible(report))
                .sorted(Comparator.comparing(LimitReport::uid).thenComparing(LimitReport::container))
                .forEach(report -> node.current().pods().stream()
                        .filter(pod -> pod.facts().uid().equals(report.uid())
                                && pod.facts().deletionGraceSeconds() == null)
                        .findFirst()
                        .ifPresent(pod -> judge.judge(pod, report)));
        return judge.decisions;
    }

    private void judge(PodSample pod, LimitReport report) {
        PodFacts facts = pod.facts();
        Resize step = new Resize(
                report.container(),
                report.limitBytes(),
                rule.nextLimitBytes(facts, report.container(), report.limitBytes()));
        Optional<String> noResize = rule.objectionToResize(
                        facts,
                        report.container(),
                        report.limitBytes(),
                        current.policy().protections())
                .or(() -> lackOfRoom(facts.uid(), step));
        Optional<String> noEviction =
                rule.objectionToEviction(facts, current.policy().protections());
        String notRaised = facts.annotations().containsKey(Annotations.MEMORY_CEILING)
                ? " Its limit is not raised: " + noResize.orElse("no resize has been granted in time") + "."
                : "";
        Long nearMillis = report.nearMillis();
        long fencedMillis = requireNonNullElse(report.fencedMillis(), 0L);
        if (noEviction.isEmpty() && fencedMillis >= (noResize.isEmpty() ? RESIZE_PATIENCE_MILLIS : AT_FENCE_MILLIS)) {
            if (isDue(Rule.AT_LIMIT, facts.uid(), fencedMillis)) {
                // Earlier requests may have met a pause or a dry run. If this one is taken, the actuator drops the
                // eviction.
                if (noResize.isEmpty()) {
                    askForResize(pod, report, step);
                }
                emit(
                        Kind.EVICT,
                        pod,
                        report,
                        "is at its limit, where its owner has asked for an eviction." + notRaised,
                        step);
            }
        } else if (noResize.isEmpty() && nearMillis != null) {
            promisedBytes += step.toBytes() - step.fromBytes();
            if (isDue(Rule.NEAR_LIMIT, facts.uid() + "/" + report.container(), nearMillis)) {
                askForResize(pod, report, step);
            }
        } else if (rule.warn() && report.onCourse() && isNews(report)) {
            String notEvicted = noEviction
                    .filter(why -> facts.annotations().containsKey(Annotations.AT_LIMIT))
                    .map(why -> " It will not be evicted first: " + why + ".")
                    .orElse("");
            emit(
                    Kind.WARN,
                    pod,
                    report,
                    "will reach its limit in about " + Units.seconds((double) secondsLeft(report)) + "."
                            + (noResize.isPresent() ? notRaised : "") + notEvicted,
                    null);
        }
    }

    private void askForResize(PodSample pod, LimitReport report, Resize step) {
        emit(
                Kind.RESIZE,
                pod,
                report,
                "is near its limit, which is to be raised to " + Units.bytes((double) step.toBytes()) + ".",
                step);
    }

    /** A resize rewrites the pod's memory.max, which would take down a held pod's wall. */
    private Optional<String> lackOfRoom(String uid, Resize step) {
        boolean held = current.sample().holds().stream()
                .anyMatch(hold -> hold.end() == null && hold.pod().uid().equals(uid));
        boolean fits = node.fences()
                .of(uid)
                .filter(fence -> fence.roomBytes() - promisedBytes >= step.toBytes() - step.fromBytes())
                .isPresent();
        return fits && !held ? Optional.empty() : Optional.of("its node has no room to lend");
    }

    private boolean isDue(Rule asked, String subject, long neededMillis) {
        DecisionHistory.Warned last = history.warnings().get(new DecisionHistory.Subject(asked, subject));
        if (last == null) {
            return true;
        }
        long agoMillis = current.millisSince(last.origin().uptimeMillis());
        boolean newNeed = agoMillis > neededMillis;
        return newNeed || agoMillis >= Math.max(SOONEST_AGAIN_MILLIS, Math.min(LATEST_AGAIN_MILLIS, neededMillis / 2));
    }

    /** A warning is repeated as it gets urgent, and once its forecast is well past, which is usually in the container's next life. */
    private boolean isNews(LimitReport report) {
        DecisionHistory.Warned last =
                history.warnings().get(new DecisionHistory.Subject(Rule.LIMIT_AHEAD, report.uid()));
        if (last == null) {
            return true;
        }
        long beforeSeconds = requireNonNullElse(last.secondsLeft(), 0L);
        return NodeJudge.isMoreUrgent(beforeSeconds, secondsLeft(report))
                || current.millisSince(last.origin().uptimeMillis())
                        >= SOONEST_WARNING_AGAIN_MILLIS + 2_000 * beforeSeconds;
    }

    private static long secondsLeft(LimitReport report) {
        return (long)
                ((double) Math.max(0, report.limitBytes() - report.heldBytes()) / Math.max(1, report.bytesPerSecond()));
    }

    private void emit(Kind kind, PodSample pod, LimitReport report, String finding, @Nullable Resize step) {
        PodRef ref = pod.facts().ref();
        Sample sample = current.sample();
        String holding = "holds " + Units.bytes((double) report.heldBytes()) + " of a limit of "
                + Units.bytes((double) report.limitBytes())
                + (report.grownBytes() > 0 ? ", and " + report.growthText() : "");
        List<Reading> readings = new ArrayList<>(readings(report));
        if (kind == Kind.WARN) {
            readings.add(new Reading("time left", secondsLeft(report), null, Unit.SECONDS));
        }
        long freesBytes = Math.max(1, pod.footprintBytes());
        List<Candidate> named = List.of(new Candidate(
                ref,
                true,
                false,
                freesBytes,
                freesBytes,
                Fence.owedBytes(pod),
                (long) report.bytesPerSecond(),
                pod.binding(),
                holding));
        Decision decision = new Decision(
                Decisions.id(
                        sample.node(),
                        String.valueOf(sample.bootId()),
                        sample.uptimeMillis(),
                        ref.uid() + "/" + report.container(),
                        kind),
                kind,
                sample.node(),
                null,
                kind == Kind.WARN ? Rule.LIMIT_AHEAD : kind == Kind.RESIZE ? Rule.NEAR_LIMIT : Rule.AT_LIMIT,
                "The container " + report.container() + " of " + ref.path() + " " + finding,
                current.origin(),
                current.logged().timeMillis()
                        + current.policy().freshness().decisionTtl().toMillis(),
                false,
                List.copyOf(readings),
                kind == Kind.EVICT ? freesBytes : 0,
                kind == Kind.EVICT ? 1 : 0,
                null,
                named,
                List.of(),
                List.of(),
                null,
                null,
                false,
                List.of(),
                kind == Kind.WARN ? Causes.of(current, null, named) : List.of(),
                current.pool(),
                step);
        history = history.with(decision);
        decisions.add(decision);
    }

    static List<Reading> readings(LimitReport report) {
        return List.of(
                new Reading("held by " + report.container(), report.heldBytes(), report.limitBytes(), Unit.BYTES),
                new Reading(
                        "growth of " + report.container(),
                        (long) report.bytesPerSecond(),
                        null,
                        Unit.BYTES_PER_SECOND));
    }
}
