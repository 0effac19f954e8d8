package dev.spillway.ranker.engine.scope;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.RankingKey;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class RankingTest {

    private static String order(RankingKey key, Integer numaNode) {
        Scene scene = new Scene(2);
        scene.pod("a", 300).guaranteed(1000 * MIB).priority(-1);
        scene.pod("b", 200).requests(100 * MIB).priority(5).caches(1000 * MIB);
        scene.pod("c", 100).holds(1, 500 * MIB).reclaimed(0).priority(5);
        scene.pod("d", 400).requests(400 * MIB).priority(5);
        List<PodSample> pods = scene.run(1).current().pods();
        return Stream.of(
                        new Ranking.Entry(pods.get(3), numaNode, 9, 1),
                        new Ranking.Entry(pods.get(2), numaNode, 8, 2),
                        new Ranking.Entry(pods.get(1), numaNode, 5, 4),
                        new Ranking.Entry(pods.get(0), numaNode, 0, 3))
                .sorted(Ranking.of(List.of(key)))
                .map(entry -> entry.pod().facts().name())
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource({
        "GROWTH, dcba",
        "OVER_OWED, bacd",
        "QOS_CLASS, cbda",
        "QOS_LEVEL, cabd",
        "PRIORITY, abcd",
        "USAGE, bcda",
        "RSS, cdab",
        "NUMA_TOTAL, bdac",
        "DESCHEDULER, acbd",
        "KUBELET, bcad"
    })
    void eachKeyOrdersPodsAndTheirNamesBreakTies(RankingKey key, String expected) {
        assertThat(order(key, 0)).isEqualTo(expected);
    }

    @Test
    void theTotalOnTheMachineIsTheUsage() {
        assertThat(order(RankingKey.NUMA_TOTAL, null)).isEqualTo("bcda");
    }

    private static List<String> uids(Scene scene, RankingKey key, Consumer<ObjectNode> change) {
        return Records.edited(scene.node.sample(true), Sample.class, change).pods().stream()
                .map(pod -> new Ranking.Entry(pod, null, 0, 0))
                .sorted(Ranking.of(List.of(key)))
                .map(entry -> entry.pod().facts().uid())
                .toList();
    }

    @Test
    void namespaceThenNameThenUidBreakTies() {
        Scene scene = new Scene(1);
        scene.node.pod("b", "1");
        scene.node.pod("a", "3");
        scene.node.pod("a", "2");
        scene.node.pod("z", "4");
        assertThat(uids(
                        scene,
                        RankingKey.PRIORITY,
                        json -> json.withObject("/pods/3/facts").put("namespace", "a")))
                .containsExactly("4", "2", "3", "1");
    }

    @Test
    void theDeschedulerTakesAnAbsentPriorityFirstAndAPodThatPrefersToStayLast() {
        Scene scene = new Scene(1);
        scene.pod("a", 1).priority(-1).annotated(Annotations.PREFER_NO_EVICTION, "");
        scene.pod("b", 1).priority(-1);
        scene.pod("c", 1);
        assertThat(uids(
                        scene,
                        RankingKey.DESCHEDULER,
                        json -> json.withObject("/pods/2/facts").putNull("priority")))
                .containsExactly("c", "b", "a");
    }

    @Test
    void theKubeletTakesTheUnmeasuredFirstAndThenTheLargestWorkingSet() {
        Scene scene = new Scene(1);
        scene.pod("a", 100).caches(200 * MIB);
        scene.pod("b", 300);
        scene.pod("c", 1).priority(9).unreadable();
        assertThat(uids(scene, RankingKey.KUBELET, json -> {})).containsExactly("c", "b", "a");
    }
}
