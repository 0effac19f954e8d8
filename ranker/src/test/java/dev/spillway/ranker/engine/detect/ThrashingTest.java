package dev.spillway.ranker.engine.detect;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThrashingTest {
    private final Story story = new Story();
    private final ModelPod db = story.database(10 * GIB).caches(20 * GIB).refaults(GIB, false);
    private final ModelPod batch = story.node.cache(0, 64 * GIB).pod("batch").holds(0, 30 * GIB);

    @Test
    void refaultsOnAFullNodeEvictThePodOverWhatItIsOwed() {
        Decision decision = story.untilEviction();
        assertThat(decision.rule()).isEqualTo(Rule.THRASHING);
        assertThat(decision.origin().uptimeMillis())
                .as("no usual peak delays it")
                .isEqualTo(607_000);
        assertThat(decision.summary()).endsWith("apps/db the most.");
        assertThat(Story.names(decision)).containsExactly("batch");
    }

    @Test
    void aCpuOnlyBindingCountsButNoBindingDoesNot() {
        story.node.pods().remove(db);
        ModelPod loose =
                story.node.pod("loose").requests(40 * GIB).holds(0, 10 * GIB).refaults(GIB, false);
        assertThat(story.run(30).decisions).isEmpty();
        loose.cpusOn(0);
        assertThat(Story.names(story.untilEviction())).containsExactly("batch");
    }

    @Test
    void refaultsThatThePodsOwnLimitExplainDoNotCount() {
        db.refaults(GIB, true);
        assertThat(story.run(60).decisions).isEmpty();
    }

    @Test
    void aBriefSpellOfRefaultsDoesNotCount() {
        db.refaults(0, false);
        story.run(10);
        db.refaults(5 * GIB, false);
        story.run(2);
        db.refaults(0, false);
        assertThat(story.run(30).decisions).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1_000, 1_010, 2_000})
    void aUsualPeakIsGivenTimeToEndByItself(long stepMillis) {
        db.refaults(0, false);
        for (int round = 0; round < 2; round++) {
            batch.holds(0, 10 * GIB);
            story.run(20);
            batch.holds(0, 30 * GIB);
            story.run(20);
        }
        batch.holds(0, 10 * GIB);
        story.run(20);
        batch.holds(0, 30 * GIB);
        db.refaults(GIB, false);
        story.run(8, stepMillis, UnaryOperator.identity());
        db.refaults(0, false);
        assertThat(story.run(20, stepMillis, UnaryOperator.identity()).decisions)
                .isEmpty();

        db.refaults(GIB, false);
        assertThat(Story.names(story.run(16).evictions().get(0))).containsExactly("batch");
    }

    @Test
    void aScannerWithMoreThanItsRequestHasNoClaim() {
        db.refaults(0, false);
        story.node.pod("backup").boundTo(0).holds(0, MIB).caches(20 * GIB).refaults(GIB, false);
        assertThat(story.run(60).decisions).isEmpty();
    }

    @Test
    void pageCacheIsNeverHeldAgainstARequest() {
        batch.requests(30 * GIB).boundTo(0).caches(10 * GIB);
        assertThat(story.run(60).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
    }

    @Test
    void anOldKernelOnlyWarns() {
        story.node.oldKernel();
        assertThat(story.run(120).decisions)
                .extracting(Decision::kind, Decision::rule)
                .containsExactly(tuple(Kind.WARN, Rule.THRASHING));
    }

    @Test
    void onASlowDiskFewRefaultsWithALongWaitAreEnough() {
        db.refaults(10 * MIB, false);
        assertThat(story.run(30).decisions).isEmpty();

        db.stalls(0.7);

        assertThat(story.untilEviction().summary()).contains("apps/db is within its request, and waits for memory");
    }

    @Test
    void aStallAmongColdCacheWithNoRefaultsIsOnlyReclaim() {
        db.refaults(0, false).stalls(0.7);

        assertThat(story.run(60).decisions).isEmpty();
    }

    @Test
    void twoPodsWithinTheirRequestsThatCanSpillOverDoNotCostEachOtherAnEviction() {
        story.node.pods().remove(db);
        batch.requests(40 * GIB).cpusOn(0).refaults(GIB, false);
        story.node.pod("other").requests(40 * GIB).cpusOn(0).holds(0, 10 * GIB).refaults(GIB, false);

        assertThat(story.run(30).kinds()).containsExactly(Kind.NO_USEFUL_VICTIM);
        assertThat(story.decisions.get(0).summary())
                .contains("would help no suffering pod by going", "without being bound here");
    }
}
