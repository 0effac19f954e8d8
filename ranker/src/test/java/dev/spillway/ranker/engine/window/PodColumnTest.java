package dev.spillway.ranker.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class PodColumnTest {
    @Test
    void everyValueComesBackExactlyWhateverCameBefore() {
        Random random = new Random(1);
        double[] values = {0, 4096, 1L << 40, 0.25};
        PodColumn column = null;
        for (int step = 0; step < 5_000; step++) {
            int row = random.nextInt(values.length);
            values[row] = switch (random.nextInt(12)) {
                case 0 -> Double.NaN;
                case 1 -> random.nextLong();
                case 2, 3 -> values[row] + random.nextInt();
                default -> (Double.isNaN(values[row]) ? 0 : values[row]) + 4096.0 * random.nextInt(-40_000, 40_000);
            };
            column = PodColumn.of(values.clone(), column);

            assertThat(column.values(values.length)).isEqualTo(values);
        }
    }

    @Test
    void aMoveOfSomeBytesKeepsTheEarlierValuesAndOneFigureForAllKeepsNone() {
        PodColumn first = PodColumn.of(new double[] {1L << 40, 0}, null);

        assertThat(PodColumn.of(new double[] {(1L << 40) + 8, 4096}, first).base())
                .isSameAs(first.base());
        assertThat(PodColumn.of(new double[] {Double.NaN, Double.NaN}, first).base())
                .isNull();
    }

    @Test
    void aColumnThatStandsStillIsKeptOnce() {
        PodColumn moved =
                PodColumn.of(new double[] {8192, Double.NaN}, PodColumn.of(new double[] {0, Double.NaN}, null));

        assertThat(PodColumn.of(new double[] {8192, Double.NaN}, moved)).isSameAs(moved);
    }

    @Test
    void aMoveOfWholePagesTakesTwoBytesAPod() {
        PodColumn first = PodColumn.of(new double[] {1L << 40, 0}, null);

        assertThat(PodColumn.of(new double[] {(1L << 40) - 8192, 12288}, first)).isInstanceOf(PodColumn.Pages.class);
    }
}
