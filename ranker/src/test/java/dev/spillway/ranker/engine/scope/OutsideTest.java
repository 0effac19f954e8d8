package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.HostCgroup;
import dev.spillway.model.Kind;
import dev.spillway.ranker.engine.Story;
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
}
