package dev.spillway.ranker.engine.detect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Candidate;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Rules;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** A pod whose floor keeps rising will use up the headroom within hours. That earns a warning. Its fence stops it when the time comes. */
public final class SlowLeak implements Detector {
    private static final int MAX_NAMED = 5;

    /** A rise of less than this part of the scope in an hour is noise. */
    private static final int NOISE_PART = 1000;

    /**
     * A young rise may be a warm-up or the morning of a daily cycle, and most end soon. One that has been seen for this
     * long is projected as far again. The reach goes with the square of its age: 80 minutes at four hours, a day at 17.
     */
    private static final double TRUSTED_MINUTES = 12 * 60;

    private static final int DAY_MINUTES = 24 * 60;

    @Override
    public Rule rule() {
        return Rule.SLOW_LEAK;
    }

    @Override
    public Finding check(Scope scope, Threshold crossing) {
        Rules.SlowLeak rule = scope.policy().slowLeak();
        if (!rule.enabled() || scope.current().pods().stream().allMatch(pod -> bytesPerHour(pod, scope) == 0)) {
            return Finding.NOTHING;
        }
        double headroomBytes = (double) (Math.max(0, scope.room().headroomBytes())
                + scope.room().claims().swapBytes());
        ToLongFunction<ScopedPod> leak = pod -> bytesPerHour(pod.sample(), scope);
        List<ScopedPod> leakers = scope.pods().stream()
                .filter(pod -> pod.measured()
                        && scope.room().confines(pod.sample())
                        && leak.applyAsLong(pod) > 0
                        && (pod.borrowedBytes() > 0 || minutesSeen(pod) >= DAY_MINUTES)
                        && !meetsLimitFirst(pod, headroomBytes))
                .sorted(Comparator.comparingLong(leak).reversed())
                .toList();
        long bytesPerHour = leakers.stream().mapToLong(leak).sum();
        double secondsLeft = 3600 * headroomBytes / (double) bytesPerHour;
        if (!(secondsLeft <= (double) rule.warnWithin().toSeconds())
                || secondsLeft > 60 * Math.pow((double) minutesSeen(leakers.get(0)), 2) / TRUSTED_MINUTES) {
            return Finding.NOTHING;
        }
        List<Reading> readings = List.of(
                new Reading("headroom", (long) headroomBytes, null, Unit.BYTES),
                new Reading("growth in an hour", bytesPerHour, null, Unit.BYTES),
                new Reading("time left", (long) secondsLeft, rule.warnWithin().toSeconds(), Unit.SECONDS));
        List<Candidate> named = leakers.stream()
                .limit(MAX_NAMED)
                .map(leaker -> new Candidate(
                        leaker.facts().ref(),
                        true,
                        false,
                        leaker.heldBytes(),
                        leaker.heldBytes(),
                        leaker.facts().requests().memoryBytes(),
                        leak.applyAsLong(leaker) / 3600,
                        leaker.sample().binding(),
                        "grows " + Units.bytes((double) leak.applyAsLong(leaker)) + " an hour"))
                .toList();
        String summary = scope.name() + " will run out in about " + Units.seconds(secondsLeft) + ": "
                + named.get(0).pod().path() + " " + named.get(0).why() + ".";
        return new Finding.Warning(Rule.SLOW_LEAK, summary, readings, named);
    }

    private static long bytesPerHour(PodSample pod, Scope scope) {
        long bytes = requireNonNullElse(pod.growth().steadyBytesPerHour(), 0L);
        return bytes > scope.room().sizeBytes() / NOISE_PART
                        && bytes <= scope.current().sample().machine().totalBytes()
                ? bytes
                : 0;
    }

    private static long minutesSeen(ScopedPod pod) {
        return requireNonNullElse(pod.sample().growth().steadyMinutes(), 0L);
    }

    private static boolean meetsLimitFirst(ScopedPod pod, double headroomBytes) {
        PodUsage usage = requireNonNull(pod.sample().usage());
        return usage.limitBytes() != null && (double) (usage.limitBytes() - usage.heldBytes()) < headroomBytes;
    }
}
