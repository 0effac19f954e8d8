package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.HostCgroup;
import dev.spillway.model.Kind;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The host has long held 30 of NUMA node 0's 64 GiB, and a database that is bound there thrashes. */
class OutsideTest {
    private final Story story = new Story();

    @ParameterizedTest
    @CsvSource({
        "20480, 500, 900, grew by 500 MiB in the last two minutes",
        "20480, 50, 900, grew by 900 MiB in the last six hours",
        "20480, 50, 50, uses 20",
        "10240, 50, 50, in memory that no cgroup shows"
    })
    void theCgroupWithTheFreshestEvidenceIsNamedAndNoPodGoes(long held, long lately, long inHours, String words) {
        story.database(10 * GIB).caches(20 * GIB).refaults(GIB, false);
        story.node.pod("batch").holds(0, 5 * GIB);
        story.node
                .cache(0, 64 * GIB)
                .hostHolds(0, 30 * GIB)
                .hostCgroups(new HostCgroup("system.slice/agent.service", held * MIB, lately * MIB, inHours * MIB));

        assertThat(story.until(Kind.NO_USEFUL_VICTIM).summary()).contains(words);
        assertThat(story.run(30).evictions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0, false", "141, 0, 0, false", "142, 0, 0, true", "0, 500, 0, false", "0, 0, 500, false"})
    void whatTheHostGainedIsWhatNoPodGainedInMemoryOrInSwap(long host, long held, long swapped, boolean outside) {
        Scene scene = new Scene(1);
        ModelPod pod = scene.pod("a", 1000).swapped(0, GIB);
        scene.run(5);
        pod.holds(0, (1000 + held) * MIB).swapped(swapped * MIB, GIB);
        // zram keeps what is swapped in memory that no cgroup shows.
        scene.node.hostHolds(0, (host + swapped) * MIB);

        assertThat(Outside.of(scene.run(1).machine(), List.of(), null).isPresent())
                .isEqualTo(outside);
    }

    @Test
    void onOneNumaNodeTooWhatAPodSwapsOutIsNotTheHosts() {
        Scene scene = new Scene(2);
        ModelPod pod = scene.pod("a", 1000).swapped(300 * MIB, GIB);
        scene.run(5);
        pod.swapped(800 * MIB, GIB);
        scene.node.hostHolds(0, 500 * MIB);
        assertThat(Outside.of(scene.run(1).scope(Scene.NUMA_0), List.of(), null))
                .isEmpty();

        scene.node.hostHolds(0, 700 * MIB);
        assertThat(Outside.of(scene.run(1).scope(Scene.NUMA_0), List.of(), null))
                .isPresent();
    }

    @Test
    void aPoolOfHugepagesIsNamedWithWhatItGained() {
        Scene scene = new Scene(2);
        scene.node.hugePages(100 * MIB);
        scene.run(5).node.hugePages(600 * MIB);

        assertThat(Outside.of(scene.run(1).scope(Scene.NUMA_0), List.of(), null))
                .map(Outside::finding)
                .contains("The pool of hugepages grew by 500 MiB in the last minute.");
    }
}
