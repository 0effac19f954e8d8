package dev.spillway.ranker.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Plausibility;
import dev.spillway.model.Sample;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class PlausibilityTest {

    private static final long TOTAL = 1000;

    private static Sample with(String pointer, Object value) {
        ModelNode node = new ModelNode("n", 2, TOTAL).podsLimit(TOTAL);
        node.pod("a").holds(0, 10);
        int slash = pointer.lastIndexOf('/');
        return Records.edited(
                node.sample(true),
                Sample.class,
                json -> json.withObject(pointer.substring(0, slash))
                        .set(pointer.substring(slash + 1), JsonMapper.shared().valueToTree(value)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "freeBytes",
                "hugePagesBytes",
                "cacheBytes",
                "reclaimableSlabBytes",
                "lowWatermarkBytes",
                "highWatermarkBytes",
                "lowmemReserveBytes"
            })
    void aNumaFigureLiesBetweenZeroAndTheNodesTotal(String field) {
        assertThat(List.of(-1L, 0L, TOTAL, TOTAL + 1))
                .map(value -> Plausibility.isPossible(with("/numaNodes/1/" + field, value)))
                .containsExactly(false, true, true, false);
    }

    @ParameterizedTest
    @CsvSource({
        "/uptimeMillis, -1",
        "/pageSizeBytes, 0",
        "/machine/freeBytes, 2001",
        "/numaNodes/1/id, 0",
        "/numaNodes/0/id, -1",
        "/numaNodes/0/protectedCacheBytes, -1"
    })
    void aFigureThatNoKernelGivesIsRefused(String pointer, long value) {
        assertThat(Plausibility.isPossible(with(pointer, value))).isFalse();
    }

    @Test
    void aNodeNameHasOneTo253Characters() {
        assertThat(List.of(0, 1, 253, 254))
                .map(length -> Plausibility.isPossible(with("/node", "n".repeat(length))))
                .containsExactly(false, true, true, false);
    }

    @Test
    void aMachineHasOneTo64NumaNodes() {
        assertThat(List.of(0, 1, 64, 65))
                .map(count -> Plausibility.isPossible(new ModelNode("n", count, TOTAL).sample(false)))
                .containsExactly(false, true, true, false);
    }

    @ParameterizedTest
    @CsvSource({
        "limitBytes, 0, false",
        "limitBytes, 1, true",
        "limitBytes, 1999, true",
        "limitBytes, 2000, false",
        "usageBytes, 2001, false",
        "cacheBytes, -1, false",
        "reclaimableSlabBytes, -1, false"
    })
    void aPodsLimitCountsOnlyWhenItIsPossibleAndUnderTheMachinesSize(String field, long value, boolean counts) {
        assertThat(Plausibility.podsLimit(with("/podsLimit/" + field, value)) != null)
                .isEqualTo(counts);
    }

    @ParameterizedTest
    @CsvSource({
        "usage/heldBytes, 2000, true",
        "usage/heldBytes, 2001, false",
        "usage/usageBytes, 2001, false",
        "usage/anonBytes, -1, false",
        "usage/swapBytes, -1, false",
        "usage/unplacedBytes, 11, false",
        "usage/swapRoomBytes, -1, false",
        "numa/0/heldBytes, 2001, false",
        "numa/1/cacheBytes, -1, false"
    })
    void aPodWithAnImpossibleFigureIsUnmeasured(String field, long value, boolean measured) {
        assertThat(Plausibility.isMeasured(
                        with("/pods/0/" + field, value).pods().get(0), 2 * TOTAL))
                .isEqualTo(measured);
    }
}
