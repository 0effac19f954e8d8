package dev.spillway.ranker.engine.detect;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

    /** The database has 10,000 MiB and the batch job 50,000, and cache fills the rest. The default threshold is 250 MiB/s. */
    private static Scene fullNode(long refaultMebibytes, double stallShare) {
        Scene scene = new Scene(2);
        scene.node.cache(0, 100_000 * MIB);
        scene.pod("db", 10_000)
                .guaranteed(60 * GIB)
                .boundTo(0)
                .caches(20 * GIB)
                .refaults(refaultMebibytes * MIB, false)
                .stalls(stallShare);
        scene.pod("batch", 50_000);
        return scene;
    }

    private static String verdict(Scene scene, Threshold crossing) {
        return Findings.verdict(new Thrashing().check(scene.scope(Scene.NUMA_0), crossing));
    }

    @ParameterizedTest
    @CsvSource({
        "250, 0, Breach, Breach",
        "249, 0, FEW_REFAULTS, Breach",
        "125, 0, FEW_REFAULTS, Breach",
        "124, 0, FEW_REFAULTS, FEW_REFAULTS",
        "1, 0.25, Breach, Breach",
        "1, 0.125, FEW_REFAULTS, Breach",
        "1, 0.0625, FEW_REFAULTS, FEW_REFAULTS"
    })
    void anEpisodeBeginsAtTheThresholdAndLastsDownToHalfOfIt(
            long refaultMebibytes, double stallShare, String entering, String leaving) {
        Scene scene = fullNode(refaultMebibytes, stallShare).run(10);

        assertThat(verdict(scene, Threshold.ENTER)).isEqualTo(entering);
        assertThat(verdict(scene, Threshold.LEAVE)).isEqualTo(leaving);
    }

    @ParameterizedTest
    @CsvSource({"564, Breach", "565, FEW_REFAULTS"})
    void refaultsAfterHalfOfTheReserveWasFreedAreRecovery(long freedMebibytes, String expected) {
        Scene scene = fullNode(1000, 0);
        ModelPod leaving = scene.pod("leaving", 2000);
        scene.run(10);
        leaving.holds(0, (2000 - freedMebibytes) * MIB);

        assertThat(verdict(scene.run(1), Threshold.ENTER)).isEqualTo(expected);
    }

    @Test
    void aQuietRuleSaysWhy() {
        Scene scanned = fullNode(0, 0);
        assertThat(verdict(scanned.run(10), Threshold.ENTER)).isEqualTo("FEW_REFAULTS");

        scanned.pod("backup", 1).boundTo(0).caches(GIB).refaults(250 * MIB, false);
        assertThat(verdict(scanned.run(10), Threshold.ENTER)).isEqualTo("REFAULTS_EXPLAINED");
        assertThat(verdict(scanned.policy("thrashing: {headroomBelow: 10%}"), Threshold.ENTER))
                .isEqualTo("ENOUGH_HEADROOM");
        assertThat(verdict(scanned.policy("thrashing: {enabled: false}"), Threshold.ENTER))
                .isEqualTo("DISABLED");
    }

    @Test
    void theSummaryGivesTheRateOrElseTheWait() {
        assertThat(new Thrashing().check(fullNode(250, 0.5).run(10).scope(Scene.NUMA_0), Threshold.ENTER))
                .asString()
                .contains("read back 250 MiB/s, apps/db the most");
        assertThat(new Thrashing().check(fullNode(1, 0.5).run(10).scope(Scene.NUMA_0), Threshold.ENTER))
                .asString()
                .contains("waits for memory 50% of the time");
    }
}
