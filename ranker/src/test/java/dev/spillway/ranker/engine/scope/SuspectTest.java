package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Candidate;
import dev.spillway.model.Growth;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuspectTest {

    private final Scene scene = new Scene(2);

    private Suspect on(ScopeId scope) {
        return scene.suspect(scope, "a");
    }

    @Test
    void aBoundPodIsOwedItsRequestLessWhatItHoldsElsewhereAndOthersAShare() {
        scene.pod("a", 1000).holds(1, 500 * MIB).requests(4000 * MIB).boundTo(0);
        scene.pod("loose", 1000).requests(4000 * MIB);
        scene.pod("cpus", 1000).requests(4000 * MIB).cpusOn(0);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).owedBytes()).isEqualTo(3500 * MIB);
        assertThat(on(Scene.NUMA_1).owedBytes()).isEqualTo(2000 * MIB);
        assertThat(on(ScopeId.MACHINE).owedBytes()).isEqualTo(4000 * MIB);
        assertThat(scene.suspect(Scene.NUMA_0, "loose").owedBytes()).isEqualTo(2000 * MIB);
        assertThat(scene.suspect(Scene.NUMA_0, "cpus").owedBytes()).isEqualTo(2000 * MIB);
        assertThat(scene.scope(Scene.NUMA_0).ranked(new BlameRules(true, true)))
                .extracting(Suspect::owedBytes)
                .containsExactlyInAnyOrder(3500 * MIB, 2000 * MIB, 4000 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"1100, true", "1099, false"})
    void anExcessThatIsNoiseIsNotOverWhatIsOwed(long held, boolean over) {
        scene.pod("a", held).requests(1000 * MIB).boundTo(0);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).overOwed()).isEqualTo(over);
    }

    @Test
    void causesComeFirstThenPodsOverWhatTheyAreOwedAndInEachThoseThatPreferToStayLast() {
        scene.pod("a-within", 1000).requests(2000 * MIB);
        scene.pod("b-stays", 9000).annotated(Annotations.PREFER_NO_EVICTION, "");
        scene.pod("c-small", 2000).requests(1500 * MIB).priority(5);
        scene.pod("d-large", 9000).requests(1000 * MIB).priority(5);
        scene.pod("e-alone", 1000).grows(300 * MIB);
        scene.pod("f-job", 1000).ownedBy("Job", "j").grows(200 * MIB);
        scene.pod("g-job", 1000).ownedBy("Job", "j").grows(250 * MIB);
        assertThat(scene.run(7).machine().ranked(new BlameRules(false, false)))
                .extracting(suspect -> suspect.facts().name())
                .containsExactly("g-job", "f-job", "e-alone", "d-large", "c-small", "b-stays", "a-within");
    }

    @ParameterizedTest
    @CsvSource({"1000, 0, 0, true", "1000, 0, 1000, false", "100, 6300, 0, true", "99, 6300, 0, false"})
    void anEarlierCauseStaysOneOnlyPastItsRequestAndWhereItHoldsMemory(
            long here, long elsewhere, long request, boolean cause) {
        scene.pod("a", here).holds(1, elsewhere * MIB).requests(request * MIB);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).stillTheCause().isCause()).isEqualTo(cause);
    }

    @Test
    void aNumaNodeGetsItsPartOfALeakAndOfAnHoursRise() {
        ModelPod pod = scene.pod("a", 15_000).holds(1, 5000 * MIB).longTerm(Scene.leak(800, 60));
        scene.run(1);
        assertThat(on(Scene.NUMA_0).why()).startsWith("leaks 600 MiB an hour past its request");
        pod.longTerm(new Growth(null, 8000 * MIB, null, null, null, null));
        scene.run(1);
        assertThat(on(Scene.NUMA_0).why()).startsWith("grew 6000 MiB within an hour");
        assertThat(on(Scene.NUMA_1).isCause()).isFalse();
    }

    @Test
    void theCaseAgainstAPodSaysHowItGrew() {
        ModelPod pod = scene.pod("a", 1000).requests(1000 * MIB).boundTo(0);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).why())
                .isEqualTo("holds 1000 MiB here and is owed 1000 MiB; it goes only as a last resort");
        pod.holds(0, 1050 * MIB);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).why()).isEqualTo("holds 1050 MiB here and is owed 1000 MiB");
        assertThat(on(Scene.NUMA_0).stillTheCause().why()).startsWith("grew, earlier in this shortage,");
        pod.holds(0, 5000 * MIB);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).why()).startsWith("grew 4000 MiB within a minute");
        pod.grows(100 * MIB);
        scene.run(6);
        assertThat(on(Scene.NUMA_0).candidate(10, false))
                .extracting(Candidate::reliefBytes, Candidate::why)
                .containsExactly(
                        6600 * MIB, "grows 100 MiB/s past its request; it holds 5600 MiB here and is owed 1000 MiB");
    }

    @Test
    void theLargerExcessGoesBeforeTheLargerPod() {
        scene.pod("a", 4000).requests(3000 * MIB);
        scene.pod("b", 3000).requests(500 * MIB);
        assertThat(scene.run(1).machine().ranked(new BlameRules(false, false)))
                .extracting(suspect -> suspect.facts().name())
                .containsExactly("b", "a");
    }

    @Test
    void newGroundIsSharedAmongTheNumaNodesWhereThePodRose() {
        ModelPod pod = scene.pod("a", 1000).holds(1, 1000 * MIB).longTerm(Scene.peak(3600));
        scene.run(1);
        pod.holds(0, 2500 * MIB).holds(1, 1500 * MIB);
        scene.run(1);
        assertThat(on(Scene.NUMA_0).pod().demand().gainedBytes()).isEqualTo(300 * MIB);
        assertThat(on(Scene.NUMA_1).pod().demand().gainedBytes()).isEqualTo(100 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"5000, 0", "4001, 999", "4000,"})
    void aPodThatPassesItsPeakByLittleOfItsRiseIsExpectedToGoOnlyAsFarAgain(long peak, Long room) {
        ModelPod pod = scene.pod("a", 1000).longTerm(Scene.peak(peak));
        scene.run(1);
        pod.holds(0, 5000 * MIB);
        scene.run(1);
        assertThat(on(ScopeId.MACHINE).pod().demand().roomBytes())
                .isEqualTo(room == null ? Double.POSITIVE_INFINITY : (double) (room * MIB));
    }
}
