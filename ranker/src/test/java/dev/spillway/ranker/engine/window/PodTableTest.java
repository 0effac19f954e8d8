package dev.spillway.ranker.engine.window;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.ranker.engine.Scene;
import java.util.List;
import org.junit.jupiter.api.Test;

class PodTableTest {
    private final Scene scene = new Scene(2);

    private PodTable next() {
        List<PodTable> tables = scene.run(1).current().window().podTables();
        return tables.get(tables.size() - 1);
    }

    @Test
    void whatAPodHasInSwapIsPartOfItsFootprintAndOfItsPeak() {
        scene.pod("a", 300).swapped(100 * MIB, 0);

        PodTable table = next();

        assertThat(table.sum(PodTable.heldOn(0))).isEqualTo(300.0 * MIB);
        assertThat(table.sum(PodTable.FOOTPRINT_BYTES)).isEqualTo(400.0 * MIB);
        assertThat(table.sum(PodTable.PEAK_BYTES)).isEqualTo(400.0 * MIB);
    }

    @Test
    void aStallIsKeptInSeconds() {
        scene.pod("a", 300).stalls(0.5);

        assertThat(next().sum(PodTable.STALL_SECONDS)).isEqualTo(0.5);
    }

    @Test
    void aPodThatCannotBeReadIsUnknownAndNotEmpty() {
        scene.pod("a", 300).unreadable();

        assertThat(next().column(PodTable.FOOTPRINT_BYTES).values(1)[0]).isNaN();
    }

    @Test
    void aFigureThatStandsStillIsSharedWithTheTableBefore() {
        scene.pod("a", 300);
        scene.pod("b", 200);

        assertThat(next().column(PodTable.FOOTPRINT_BYTES)).isSameAs(next().column(PodTable.FOOTPRINT_BYTES));
    }
}
