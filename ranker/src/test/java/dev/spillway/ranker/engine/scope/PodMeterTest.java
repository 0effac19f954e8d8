package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.api.Test;

/** With no fence in force, a pod is stuck as soon as it is surely past the place where one would stand. */
class PodMeterTest {
    private final Story story = new Story();
    private final ModelPod db = story.database(10 * GIB);
    private final ModelPod pod = story.node.pod("grower").boundTo(0).holds(0, 50 * GIB);

    @Test
    void oneLowReadingOfHeadroomThatThePodsGrowthDoesNotExplainEvictsNobody() {
        story.run(70);
        pod.holds(0, 50 * GIB + 200 * MIB);
        db.holds(0, 10 * GIB + 3500 * MIB);
        assertThat(story.run(1).evictions()).isEmpty();

        assertThat(Story.names(story.run(1).evictions().get(0))).containsExactly("grower");
    }

    @Test
    void oneReadingIsEnoughWhereThePodsOwnGrowthExplainsIt() {
        story.run(70);
        pod.holds(0, 50 * GIB + 3700 * MIB);

        Decision eviction = story.run(1).evictions().get(0);

        assertThat(eviction.candidates().get(0).why()).endsWith("wants more than there is to lend");
        assertThat(eviction.causes()).map(cause -> cause.pod().name()).containsExactly("grower");
    }
}
