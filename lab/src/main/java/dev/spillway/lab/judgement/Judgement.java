package dev.spillway.lab.judgement;

import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.Units;
import dev.spillway.platform.options.Commands;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The evidence on fences and on warnings. */
@Command(
        name = "lab/judgement",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Score the default policy on seeded random nodes and on week-long series. Takes about five minutes.")
public final class Judgement implements Callable<Integer> {
    private static final double MOST_HELD = 0.001;
    private static final double LEAST_PRECISION_AND_RECALL = 0.9;

    @Option(names = "--quick", description = "A tenth of the seeds.")
    private boolean quick;

    @Option(names = "--first-seed", defaultValue = "0", description = "To score on other seeds.")
    private long firstSeed;

    @Option(names = "--only-limits", description = "Score only the warnings of a container's own limit.")
    private boolean onlyLimits;

    public static void main(String[] args) {
        System.exit(Commands.of(new Judgement()).execute(args));
    }

    @Override
    public Integer call() {
        Scorecard scorecard = new Scorecard();
        if (!onlyLimits) {
            fences(scorecard, quick ? 70 : 700);
            warnings(scorecard, quick ? 100 : 1000);
        }
        limits(scorecard, quick ? 100 : 1000);
        return scorecard.exitCode();
    }

    private void fences(Scorecard scorecard, int count) {
        List<RandomNode.Score> scores = LongStream.range(firstSeed, firstSeed + count)
                .parallel()
                .mapToObj(seed -> {
                    RandomNode.Score score = RandomNode.run(seed);
                    if (!score.isRight()) {
                        System.err.println("seed " + seed + ": " + score);
                    }
                    return score;
                })
                .toList();
        scorecard.heading(
                "Trouble",
                "Nodes",
                "Exhausted",
                "Cause not named",
                "Wrong victims",
                "Time that healthy pods were held");
        for (RandomNode.Trouble trouble : RandomNode.Trouble.values()) {
            List<RandomNode.Score> own =
                    scores.stream().filter(score -> score.trouble() == trouble).toList();
            long exhausted = own.stream().filter(RandomNode.Score::exhausted).count();
            scorecard.row(
                    (exhausted == 0 || !trouble.canBeStopped()) && wrongVictims(own) == 0 && heldShare(own) < MOST_HELD,
                    trouble,
                    own.size(),
                    exhausted,
                    own.stream().filter(score -> !score.named()).count(),
                    wrongVictims(own),
                    String.format(Locale.ROOT, "%.4f%%", 100 * heldShare(own)));
        }
    }

    static double heldShare(List<RandomNode.Score> scores) {
        return scores.stream().mapToDouble(RandomNode.Score::heldPodSeconds).sum()
                / scores.stream().mapToDouble(RandomNode.Score::podSeconds).sum();
    }

    private static int wrongVictims(List<RandomNode.Score> scores) {
        return scores.stream().mapToInt(score -> score.wrongVictims().size()).sum();
    }

    private void warnings(Scorecard scorecard, int count) {
        List<LeakWeek.Score> scores = LongStream.range(firstSeed, firstSeed + count)
                .parallel()
                .mapToObj(LeakWeek::run)
                .toList();
        scorecard.heading("Shape", "Weeks", "Warned of", "Warnings");
        for (LeakWeek.Shape shape : LeakWeek.Shape.values()) {
            List<LeakWeek.Score> own =
                    scores.stream().filter(score -> score.shape() == shape).toList();
            scorecard.row(
                    null,
                    shape,
                    own.size(),
                    own.stream()
                            .filter(score -> shape.leaks() ? score.warnedInTime() : score.warnings() > 0)
                            .count(),
                    own.stream().mapToInt(LeakWeek.Score::warnings).sum());
        }
        scorecard.row(
                precision(scores) >= LEAST_PRECISION_AND_RECALL,
                "Precision",
                scores.size(),
                percent(precision(scores)),
                "");
        scorecard.row(
                recall(scores) >= LEAST_PRECISION_AND_RECALL, "Recall", scores.size(), percent(recall(scores)), "");
    }

    private void limits(Scorecard scorecard, int count) {
        List<LimitSeries.Score> scores = LongStream.range(firstSeed, firstSeed + count)
                .parallel()
                .mapToObj(LimitSeries::run)
                .toList();
        scorecard.heading("Shape under a limit", "Lives", "Warned of", "Median lead");
        for (LimitSeries.Shape shape : LimitSeries.Shape.values()) {
            List<LimitSeries.Score> own =
                    scores.stream().filter(score -> score.shape() == shape).toList();
            long warned = own.stream()
                    .filter(score -> shape.kills() ? score.warnedInTime() : score.warnings() > 0)
                    .count();
            boolean mustNotWarn = shape == LimitSeries.Shape.FLAT_NEAR_LIMIT || shape == LimitSeries.Shape.SAWTOOTH;
            scorecard.row(
                    mustNotWarn ? Boolean.valueOf(warned == 0) : null, shape, own.size(), warned, medianLead(own));
        }
        double precision = LimitSeries.precision(scores);
        double recall = LimitSeries.recall(scores);
        scorecard.row(precision >= LEAST_PRECISION_AND_RECALL, "Precision", scores.size(), percent(precision), "");
        scorecard.row(
                recall >= LEAST_PRECISION_AND_RECALL, "Recall", scores.size(), percent(recall), medianLead(scores));
    }

    private static String medianLead(List<LimitSeries.Score> scores) {
        long[] leads = scores.stream()
                .filter(LimitSeries.Score::warnedInTime)
                .mapToLong(LimitSeries.Score::leadSeconds)
                .sorted()
                .toArray();
        return leads.length == 0 ? "" : Units.seconds((double) leads[leads.length / 2]);
    }

    /** Of the weeks with a warning, those with a leak. Counting warnings would flatter it, since a leak has several. */
    static double precision(List<LeakWeek.Score> scores) {
        return (double) scores.stream()
                        .filter(score -> score.warnings() > 0 && score.shape().leaks())
                        .count()
                / (double) scores.stream().filter(score -> score.warnings() > 0).count();
    }

    static double recall(List<LeakWeek.Score> scores) {
        return (double) scores.stream().filter(LeakWeek.Score::warnedInTime).count()
                / (double)
                        scores.stream().filter(score -> score.shape().leaks()).count();
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }
}
