package dev.spillway.ranker.engine.window;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.testkit.ModelNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class NumaTableTest {
    @Test
    void eachNumaNodeAndThePodsLimitHaveARowOfTheirOwn() {
        ModelNode node = new ModelNode("n", 2, 64 * GIB)
                .reclaimableSlab(100 * MIB)
                .podsLimit(50 * GIB)
                .swap(GIB);
        node.pod("a").holds(1, 10 * GIB).swapped(300 * MIB, 0).refaults(8 * MIB, false);
        node.advance(1000);

        NumaTable table = new NumaTable(new Logged<>(0, 0, 0, node.sample(false)));

        assertThat(table.get(NumaTable.FREE_BYTES, 1)).isEqualTo((double) (54 * GIB - 100 * MIB));
        assertThat(table.get(NumaTable.REFAULT_BYTES, 1)).isEqualTo((double) (8 * MIB));
        assertThat(table.get(NumaTable.REFAULT_BYTES, 0)).isZero();
        assertThat(table.sum(NumaTable.SLAB_BYTES, List.of(0, 1))).isEqualTo((double) (100 * MIB));
        assertThat(table.get(NumaTable.FREE_BYTES, NumaTable.PODS_LIMIT)).isEqualTo((double) (40 * GIB));
        assertThat(table.swapUsedBytes()).isEqualTo((double) (300 * MIB));
    }
}
