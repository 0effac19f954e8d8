package dev.spillway.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.policy.Guards;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class PolicyDiffTest {

    @Test
    void afterTheFirstDifferingEvictionANodesHistoryIsMarkedInvalid() {
        BiFunction<String, Long, PolicyDiff.Judged> evict = (pod, minute) -> judged(Kind.EVICT, pod, minute);
        assertThat(PolicyDiff.of(
                        List.of(evict.apply("a", 0L), evict.apply("b", 30L), evict.apply("d", 60L)),
                        List.of(evict.apply("a", 0L), evict.apply("c", 31L), evict.apply("e", 90L))))
                .extracting(row -> row.change() + " " + row.historyValid())
                .containsExactly("SAME true", "OTHER_VICTIM true", "DROPPED false", "ADDED false");
    }

    @Test
    void aHoldCountsOnceUntilItsPodIsReleasedAndIsNeverPairedWithAnEviction() {
        assertThat(PolicyDiff.of(
                        List.of(judged(Kind.EVICT, "a", 1)),
                        List.of(
                                judged(Kind.HOLD, "a", 0),
                                judged(Kind.HOLD, "a", 2),
                                judged(Kind.RELEASE, "a", 3),
                                judged(Kind.HOLD, "a", 4),
                                judged(Kind.MOVE, "b", 5))))
                .extracting(row -> row.kind() + " " + row.change())
                .containsExactly("HOLD ADDED", "EVICT DROPPED", "HOLD ADDED", "MOVE ADDED");
    }

    private static PolicyDiff.Judged judged(Kind kind, String pod, long minute) {
        Decision eviction = Records.evict(
                pod + minute, "n", minute * 60_000, Records.candidate(new PodRef(pod, "a", pod, "w"), true));
        return new PolicyDiff.Judged(
                Records.edited(eviction, Decision.class, json -> json.put("kind", kind.name())),
                new Guards.Enforcement(true, null, null),
                Map.of());
    }
}
