package dev.spillway.lab.judgement;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;

import dev.spillway.collector.sampling.LimitWatch;
import dev.spillway.model.LimitReport;
import dev.spillway.model.Logged;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/**
 * One seeded life of one container with a memory limit, from its start, read as often as a collector would read it. Five shapes reach the
 * limit, in anything from a minute to a day. The others never do, but peak at 60 to 98% of it. Every shape has jitter.
 */
final class LimitSeries {
    private static final PolicySet POLICY = PolicyFiles.load("default");
    private static final int DAY_SECONDS = 86_400;

    /** A warning counts if it comes this long before the kill. */
    private static final int LEAD_SECONDS = 5;

    /** How the container's memory moves. */
    enum Shape {
        LEAK,
        LEAK_UNDER_SAWTOOTH,
        LEAK_IN_STEPS,
        QUICKENING_LEAK,
        CACHE_THAT_DOES_NOT_FIT,
        FLAT_NEAR_LIMIT,
        SAWTOOTH,
        WARM_UP,
        LINEAR_WARM_UP,
        DAILY_CYCLE;

        boolean kills() {
            return compareTo(FLAT_NEAR_LIMIT) < 0;
        }
    }

    /** {@code leadSeconds} run from the first warning to the kill, and are 0 without either. */
    record Score(Shape shape, int warnings, long leadSeconds) {
        boolean warnedInTime() {
            return leadSeconds >= LEAD_SECONDS;
        }
    }

    private LimitSeries() {}

    static Score run(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        Shape shape = Shape.values()[random.nextInt(Shape.values().length)];
        long limitBytes = (128L << random.nextInt(8)) * MIB;
        double riseSeconds = between(61, DAY_SECONDS, random);
        double flatSeconds = shape.kills() && random.nextBoolean() ? between(60, DAY_SECONDS / 4.0, random) : 0;
        DoubleUnaryOperator share = share(shape, riseSeconds, random);
        double jitter = random.nextDouble(0.005);
        double lifeSeconds = shape.kills()
                ? Double.POSITIVE_INFINITY
                : shape == Shape.DAILY_CYCLE ? 2 * DAY_SECONDS : Math.min(DAY_SECONDS, 3_600 + 2 * riseSeconds);

        ModelNode node = new ModelNode("seed-" + seed, 1, 64 * GIB);
        ModelPod pod = node.pod("subject").guaranteed(limitBytes);
        LimitWatch watch = new LimitWatch(pod.uid());
        NodeStates states = new NodeStates();
        List<Long> warnedSeconds = new ArrayList<>();
        long nextReading = random.nextInt(10);
        long second = 0;
        for (; second < lifeSeconds; second = shape.kills() ? second + 1 : nextReading) {
            double now = share.applyAsDouble(Math.max(0, (double) second - flatSeconds));
            if (now >= 1) {
                break;
            }
            if (second == nextReading) {
                long heldBytes = (long) ((double) limitBytes * now * (1 - jitter * random.nextDouble()));
                LimitWatch.Usage usage = new LimitWatch.Usage("main", "id", limitBytes, heldBytes, null);
                List<LimitReport> reports = watch.next(node.uptimeMillis(), List.of(usage), 0, false);
                // A sample without a report cannot lead to this warning, and judging it would take most of the time.
                if (!reports.isEmpty()) {
                    pod.holds(0, heldBytes);
                    Logged<Sample> sample = new Logged<>(
                            0, second, node.uptimeMillis(), node.sample(true).withLimits(reports));
                    if (states.judge(POLICY, sample).decisions().stream()
                            .anyMatch(decision -> decision.rule() == Rule.LIMIT_AHEAD)) {
                        warnedSeconds.add(second);
                    }
                }
                long pauseSeconds = watch.isUrgent() ? 1 : 10;
                nextReading += pauseSeconds;
                node.advance(1000 * pauseSeconds);
            }
        }
        return new Score(
                shape,
                warnedSeconds.size(),
                shape.kills() && !warnedSeconds.isEmpty() ? second - warnedSeconds.get(0) : 0);
    }

    /** Each order of magnitude is as likely as any other. */
    private static double between(double least, double most, Random random) {
        return Math.exp(random.nextDouble(Math.log(least), Math.log(most)));
    }

    /** The share of its limit that it holds, by the second. */
    private static DoubleUnaryOperator share(Shape shape, double riseSeconds, Random random) {
        double base = random.nextDouble(0.05, 0.5);
        double top = random.nextDouble(0.6, 0.95);
        double flat = random.nextDouble(0.9, 0.98);
        double startUpSeconds = random.nextDouble(2, 25);
        double toothSeconds = between(10, 600, random);
        double leakToothSeconds = Math.min(toothSeconds, riseSeconds / 5);
        double tooth = random.nextDouble(0.05, 0.3);
        double[] teeth = random.doubles(97, 0.9, 1).toArray();
        double stepSeconds = riseSeconds / random.nextInt(10, 100);
        double wanted = random.nextDouble(1.1, 2);
        double fillSeconds = riseSeconds / Math.log((wanted - base) / (wanted - 1));
        double phaseSeconds = random.nextDouble(DAY_SECONDS);
        return switch (shape) {
            case LEAK -> time -> base + (1 - base) * time / riseSeconds;
            case LEAK_UNDER_SAWTOOTH ->
                time -> base + (1 - base - tooth) * time / riseSeconds + tooth * (time / leakToothSeconds % 1);
            case LEAK_IN_STEPS ->
                time -> base + (1 - base) * Math.floor(time / stepSeconds) * stepSeconds / riseSeconds;
            case QUICKENING_LEAK -> time -> base + (1 - base) * Math.pow(time / riseSeconds, 2);
            case CACHE_THAT_DOES_NOT_FIT -> time -> wanted - (wanted - base) * Math.exp(-time / fillSeconds);
            case FLAT_NEAR_LIMIT -> time -> flat * Math.min(1, time / startUpSeconds);
            case SAWTOOTH ->
                time -> base
                        + (top - base) * (time / toothSeconds % 1) * teeth[(int) (time / toothSeconds) % teeth.length];
            case WARM_UP -> time -> top - (top - base) * Math.exp(-3 * time / riseSeconds);
            case LINEAR_WARM_UP -> time -> base + (top - base) * Math.min(1, time / riseSeconds);
            case DAILY_CYCLE ->
                time -> base + (top - base) * (1 - Math.cos(2 * Math.PI * (time + phaseSeconds) / DAY_SECONDS)) / 2;
        };
    }

    /** Of the lives with a warning, those that ended in a kill. */
    static double precision(List<Score> scores) {
        return (double) scores.stream()
                        .filter(score -> score.warnings() > 0 && score.shape().kills())
                        .count()
                / (double) scores.stream().filter(score -> score.warnings() > 0).count();
    }

    static double recall(List<Score> scores) {
        return (double) scores.stream().filter(Score::warnedInTime).count()
                / (double)
                        scores.stream().filter(score -> score.shape().kills()).count();
    }
}
