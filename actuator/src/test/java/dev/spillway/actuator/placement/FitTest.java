package dev.spillway.actuator.placement;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Capacity;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaCapacity;
import dev.spillway.policy.pods.RequestArithmetic;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FitTest {
    private static final NodeFacts FACTS = new NodeFacts(Map.of("zone", "a", "cores", "32"), 4 * GIB, 4000L);
    private static final NodeView NODE = new NodeView("n", FACTS, true, false, List.of(), 64 * GIB, 32_000, 110);

    private static Capacity capacity(NumaCapacity... numaNodes) {
        return new Capacity("n", 10, 24 * GIB, 8000, 3 * GIB, 0, List.of(numaNodes));
    }

    private static PodBuilder pod(String memory, String cpu) {
        return Pods.requesting(Pods.named("a", "p", "old"), memory, cpu, true);
    }

    private static List<Fit.Obstacle> obstacles(PodBuilder pod, NodeView node) {
        return Fit.of(Demand.of(pod.build()), node, capacity()).obstacles();
    }

    @Test
    void hostResourcesGiveTheNumberOfCopies() {
        assertThat(Fit.of(Demand.of(pod("16Gi", "1").build()), NODE, capacity()))
                .isEqualTo(new Fit("n", List.of(), 2, null));
        assertThat(obstacles(pod("41Gi", "25"), NODE)).containsExactly(Fit.Obstacle.HOST_MEMORY, Fit.Obstacle.HOST_CPU);
        assertThat(obstacles(
                        pod("1Gi", "1")
                                .editSpec()
                                .editFirstContainer()
                                .editResources()
                                .addToRequests(RequestArithmetic.RECLAIMED_MEMORY, new Quantity("2Gi"))
                                .endResources()
                                .endContainer()
                                .endSpec(),
                        NODE))
                .containsExactly(Fit.Obstacle.RECLAIMED_MEMORY);
    }

    @Test
    void cordonsTaintsSelectorsAndAffinityAreObeyed() {
        NodeView closed = new NodeView(
                "n",
                FACTS,
                false,
                true,
                List.of(
                        new NodeView.Mark("gpu", "yes", "NoSchedule"),
                        new NodeView.Mark("soft", "", "PreferNoSchedule")),
                64 * GIB,
                32_000,
                10);
        assertThat(obstacles(pod("1Gi", "1"), closed))
                .containsExactly(
                        Fit.Obstacle.NOT_READY, Fit.Obstacle.CORDONED, Fit.Obstacle.TAINT, Fit.Obstacle.POD_SLOTS);
        assertThat(obstacles(
                        pod("1Gi", "1")
                                .editSpec()
                                .addNewToleration()
                                .withKey("gpu")
                                .withValue("yes")
                                .endToleration()
                                .endSpec(),
                        closed))
                .doesNotContain(Fit.Obstacle.TAINT);
        assertThat(obstacles(
                        pod("1Gi", "1")
                                .editSpec()
                                .addToNodeSelector("zone", "b")
                                .endSpec(),
                        NODE))
                .containsExactly(Fit.Obstacle.NODE_SELECTOR);
        Function<String, PodBuilder> moreCoresThan = cores -> pod("1Gi", "1")
                .editSpec()
                .withNewAffinity()
                .withNewNodeAffinity()
                .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                .addNewNodeSelectorTerm()
                .addNewMatchExpression()
                .withKey("cores")
                .withOperator("Gt")
                .withValues(cores)
                .endMatchExpression()
                .endNodeSelectorTerm()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .endAffinity()
                .endSpec();
        assertThat(obstacles(moreCoresThan.apply("16"), NODE)).isEmpty();
        assertThat(obstacles(moreCoresThan.apply("32"), NODE)).containsExactly(Fit.Obstacle.NODE_AFFINITY);
    }

    @Test
    void aBoundPodSpreadsEvenlyAndIsNotHiddenByARoomierNodeWithoutCpus() {
        Demand bound = Demand.of(pod("8Gi", "4").build()).boundToNuma();
        assertThat(Fit.of(
                                bound,
                                NODE,
                                capacity(new NumaCapacity(0, 7 * GIB, 8, null), new NumaCapacity(1, 3 * GIB, 8, null)))
                        .obstacles())
                .containsExactly(Fit.Obstacle.NUMA_SPREAD);
        assertThat(Fit.of(
                                bound,
                                NODE,
                                capacity(new NumaCapacity(0, 4 * GIB, 8, null), new NumaCapacity(1, 4 * GIB, 8, null)))
                        .fits())
                .isTrue();
        Fit fit =
                Fit.of(bound, NODE, capacity(new NumaCapacity(0, 20 * GIB, 8, 1), new NumaCapacity(8, 9 * GIB, 8, 8)));
        assertThat(fit.fits()).isTrue();
        assertThat(fit.hints())
                .containsExactly(
                        new TopologyHints.Hint(List.of(8), true), new TopologyHints.Hint(List.of(0, 8), false));
    }

    @Test
    void hintsOnSixtyFourNumaNodesNeedNoExhaustiveSearch() {
        List<NumaCapacity> nodes = IntStream.range(0, 64)
                .mapToObj(id -> new NumaCapacity(id, 0, 4, id < 32 ? 0 : 1))
                .toList();
        assertThat(TopologyHints.of(nodes, 32, 3))
                .hasSize(3)
                .first()
                .isEqualTo(
                        new TopologyHints.Hint(IntStream.range(32, 64).boxed().toList(), false));
        assertThat(TopologyHints.of(nodes, 33, 3)).isEmpty();
    }

    @Test
    void aStaleCapacityRecordIsNoPlaceToGo() {
        Fleet fleet = new Fleet();
        fleet.add(new Logged<>(0, 0, 0, capacity()));
        Demand pod = Demand.of(pod("1Gi", "1").build());
        assertThat(fleet.elsewhere(pod, "old", List.of(NODE), 1000)).isEqualTo(new FitSummary(1, 1, List.of("n")));
        assertThat(fleet.elsewhere(pod, "old", List.of(NODE), 200_000).nodesFitting())
                .isZero();
    }
}
