package dev.spillway.ranker.engine.episode;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Kind;
import dev.spillway.model.PodState;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CausesTest {
    private final Story story = new Story();

    static Stream<Arguments> endings() {
        return Stream.of(
                ending(PodState.GONE, (node, pod) -> node.pods().remove(pod)),
                ending(
                        PodState.TERMINATING,
                        (node, pod) -> pod.shrinksTo(40 * GIB).terminating(30)),
                ending(PodState.SHRINKING, (node, pod) -> pod.shrinksTo(20 * GIB)),
                ending(PodState.RUNNING, (node, pod) -> pod.shrinksTo(40 * GIB)));
    }

    private static Arguments ending(PodState state, BiConsumer<ModelNode, ModelPod> change) {
        return Arguments.of(state, change);
    }

    @ParameterizedTest
    @MethodSource("endings")
    void theEndOfAnEpisodeSaysWhatBecameOfItsCause(PodState state, BiConsumer<ModelNode, ModelPod> change) {
        story.database(10 * GIB);
        Story.leakAtTheReserve(story.node);
        story.untilEviction();

        change.accept(story.node, story.node.pods().get(1).grows(0));

        assertThat(story.until(Kind.RELIEVED).causes()).singleElement().satisfies(cause -> {
            assertThat(cause.pod().name()).isEqualTo("leaker");
            assertThat(cause.state()).isEqualTo(state);
        });
    }
}
