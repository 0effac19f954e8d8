package dev.spillway.ranker.engine.window;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {

    private final ModelNode node = new ModelNode("n", 2, 64 * GIB);

    private Window window = Window.EMPTY;

    private long timeMillis;

    private Logged<Sample> after(long uptimeMillis, long clockMillis) {
        node.advance(uptimeMillis);
        timeMillis += clockMillis;
        return new Logged<>(0, 0, timeMillis, node.sample(true));
    }

    private void add(long uptimeMillis, long clockMillis) {
        window = window.with(after(uptimeMillis, clockMillis));
    }

    @Test
    void itKeepsAMinuteWithPodTablesThinnedToSecondsAndThenToTens() {
        for (int i = 0; i < 140; i++) {
            add(500, 500);
        }
        assertThat(window.numaTables()).hasSize(121);
        assertThat(window.podTables())
                .extracting(table -> (table.uptimeMillis() - 600_000) / 1000)
                .containsExactly(
                        10L, 20L, 30L, 40L, 50L, 57L, 58L, 59L, 60L, 61L, 62L, 63L, 64L, 65L, 66L, 67L, 68L, 68L, 69L,
                        69L, 70L);
    }

    @ParameterizedTest
    @CsvSource({"15000, 0, 2", "15001, 0, 1", "0, 0, 1", "-1, 0, 1", "1000, 60000, 2", "1000, 60001, 1"})
    void aGapOrAStepBackStartsItAgain(long uptimeMillis, long clockMillis, int tables) {
        add(0, 0);
        add(uptimeMillis, clockMillis);
        assertThat(window.numaTables()).hasSize(tables);
        assertThat(window.podTables()).hasSize(tables);
    }

    @Test
    void aRebootStartsItAgain() {
        add(0, 0);
        node.reboot();
        assertThat(window.hasSeen(after(0, 0))).isFalse();
        add(581_000, 1000);
        assertThat(window.numaTables()).hasSize(1);
    }

    @Test
    void aChangeOfTopologyStartsItAgain() {
        add(0, 0);
        ModelNode smaller = new ModelNode("n", 1, 64 * GIB);
        smaller.advance(1000);
        assertThat(window.with(new Logged<>(0, 0, 0, smaller.sample(true))).numaTables())
                .hasSize(1);
        Sample renumbered = Records.edited(
                after(1000, 0).value(),
                Sample.class,
                json -> json.withObject("/numaNodes/1").put("id", 2));
        assertThat(window.with(new Logged<>(0, 0, 0, renumbered)).numaTables()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, true", "-1, 60000, true", "-1, 60001, false", "1, 0, false"})
    void aRepeatedOrEarlierSampleHasBeenSeenForAMinute(long uptimeMillis, long clockMillis, boolean seen) {
        add(0, 5000);
        assertThat(window.hasSeen(after(uptimeMillis, clockMillis))).isEqualTo(seen);
    }

    @Test
    void latenessIsMeasuredAgainstTheQuickestSample() {
        add(0, 2000);
        add(1000, 0);
        add(1000, 4000);
        assertThat(window.latenessMillis()).isEqualTo(3000);
    }

    @Test
    void twoPodsWithOneUidAreBothUnknown() {
        node.pod("a", "same").holds(0, GIB);
        node.pod("b", "same").holds(0, GIB);
        node.pod("c").holds(0, MIB);
        add(0, 0);
        assertThat(window.podTables().get(0).sum(PodTable.FOOTPRINT_BYTES)).isEqualTo((double) MIB);
    }

    @Test
    void aGapEmptiesItExceptOfWhatAStarvingNodesPodsHeld() {
        for (int heldGibibytes : List.of(50, 95)) {
            ModelNode machine = new ModelNode("node", 1, 100 * GIB).hostHolds(0, heldGibibytes * GIB);
            Window seen = Window.EMPTY;
            for (long stepMillis : List.of(1_000, 1_000, 25_000, 1_000)) {
                machine.advance(stepMillis);
                seen = seen.with(new Logged<>(0, 0, machine.uptimeMillis(), machine.sample(true)));
            }

            assertThat(machine.uptimeMillis() - seen.podTables().get(0).uptimeMillis())
                    .isEqualTo(heldGibibytes == 95 ? 27_000 : 1_000);
            assertThat(seen.millisWithoutGap()).isEqualTo(1_000);
        }
    }
}
