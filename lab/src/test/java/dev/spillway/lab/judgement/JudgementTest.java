package dev.spillway.lab.judgement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A few of the seeds that lab/judgement scores. */
class JudgementTest {
    @Test
    void onRandomNodesEveryLeakThatMayBeFencedIsStoppedAndNoHealthyPodIsEvicted() {
        List<RandomNode.Score> scores =
                LongStream.range(12, 36).parallel().mapToObj(RandomNode::run).toList();

        assertThat(scores).extracting(RandomNode.Score::trouble).contains(RandomNode.Trouble.values());
        assertThat(scores).allMatch(RandomNode.Score::isRight);
        assertThat(Judgement.heldShare(scores)).isLessThan(0.001);
    }

    @ParameterizedTest
    @ValueSource(longs = {118, 122, 152})
    void aLargeHeapThatOvershootsItsUsualPeakDoesNotPayForALeakThatCannotBeEvicted(long seed) {
        assertThat(RandomNode.run(seed).wrongVictims()).isEmpty();
    }

    @Test
    void overAWeekLeaksAreWarnedOfAFewTimesAndOtherShapesHardlyEver() {
        List<LeakWeek.Score> scores =
                LongStream.range(0, 40).parallel().mapToObj(LeakWeek::run).toList();

        assertThat(scores).extracting(LeakWeek.Score::shape).contains(LeakWeek.Shape.values());
        assertThat(Judgement.precision(scores)).isGreaterThanOrEqualTo(0.9);
        assertThat(Judgement.recall(scores)).isGreaterThanOrEqualTo(0.9);
        assertThat(scores).allMatch(score -> score.warnings() <= 6);
    }

    @Test
    void mostKillsAtALimitAreWarnedOfAndAFlatHeapNever() {
        List<LimitSeries.Score> scores =
                LongStream.range(0, 100).parallel().mapToObj(LimitSeries::run).toList();

        assertThat(scores).extracting(LimitSeries.Score::shape).contains(LimitSeries.Shape.values());
        assertThat(LimitSeries.precision(scores)).isGreaterThanOrEqualTo(0.9);
        assertThat(LimitSeries.recall(scores)).isGreaterThanOrEqualTo(0.9);
        assertThat(scores)
                .noneMatch(score -> score.shape() == LimitSeries.Shape.FLAT_NEAR_LIMIT && score.warnings() > 0);
    }
}
