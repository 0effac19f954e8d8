package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.sampling.FloorHistory;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Rule;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** 110 pods on two NUMA nodes of 192 GiB, their heaps in a sawtooth, through the collector's floors and the engine. */
class SlowLeakTest {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private final ModelNode node =
            new ModelNode("n", 2, 192 * GIB).cache(0, 192 * GIB).cache(1, 192 * GIB);
    private final Map<ModelPod, LongUnaryOperator> heaps = new LinkedHashMap<>();
    private final Map<ModelPod, FloorHistory> floors = new HashMap<>();
    private final List<Decision> decisions = new ArrayList<>();
    private NodeState state = NodeState.EMPTY;
    private long second;

    private void run(long seconds, int stepSeconds) {
        for (long end = second + seconds; second < end; second += stepSeconds) {
            node.advance(stepSeconds * 1000L);
            heaps.forEach((pod, heap) -> {
                pod.holds(pod.facts().name().endsWith("-far") ? 1 : 0, heap.applyAsLong(second));
                FloorHistory history = floors.computeIfAbsent(pod, unused -> new FloorHistory());
                history.add(node.uptimeMillis(), pod.heldBytes());
                pod.longTerm(history.growth());
            });
            Engine.Step step =
                    Engine.step(POLICY, state, new Logged<>(0, second, node.uptimeMillis(), node.sample(true)));
            state = step.state();
            decisions.addAll(step.decisions());
        }
    }

    @ParameterizedTest
    @CsvSource({"12, leaker", "0, starter"})
    void theLeakerIsWarnedOfHoursAheadAndThenBlamedUnlessThePodThatStartsLastBorrowsToo(
            long starterRequestGibibytes, String victim) {
        Random random = new Random(5);
        for (int i = 0; i < 108; i++) {
            long periodSeconds = 20 + random.nextInt(100);
            long phaseSeconds = random.nextInt(120);
            heaps.put(
                    node.pod("jvm-" + i + (i % 2 == 0 ? "" : "-far"))
                            .requests(i % 3 == 0 ? 2 * GIB : 4 * GIB)
                            .boundTo(i % 2),
                    now -> 2800 * MIB + 500 * MIB * ((now + phaseSeconds) % periodSeconds) / periodSeconds);
        }
        heaps.put(
                node.pod("leaker").requests(14 * GIB).priority(1000).boundTo(0),
                now -> 13 * GIB + GIB * now / 3600 + 300 * MIB * (now % 45) / 45);
        run(11 * 3600, 10);
        assertThat(decisions).hasSizeBetween(1, 2).allSatisfy(decision -> {
            assertThat(decision).extracting(Decision::kind, Decision::rule).containsExactly(Kind.WARN, Rule.SLOW_LEAK);
            assertThat(decision.candidates())
                    .extracting(candidate -> candidate.pod().name())
                    .containsExactly("leaker");
        });
        decisions.clear();
        long startSecond = second;
        heaps.put(
                node.pod("starter").requests(starterRequestGibibytes * GIB).boundTo(0),
                now -> 500 * MIB * (now - startSecond));
        run(15, 1);
        Decision eviction = decisions.stream()
                .filter(decision -> decision.kind() == Kind.EVICT)
                .findFirst()
                .orElseThrow();
        assertThat(eviction.candidates().get(0).pod().name()).isEqualTo(victim);
        assertThat(eviction.episode().victimUids()).hasSize(1);
    }
}
