package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GrowthSourcesTest {
    private static final MemorySource HEAP = new MemorySource("app", MemoryKind.ANONYMOUS);
    private static final MemorySource BUFFERS = new MemorySource("proxy", MemoryKind.SOCKET);

    private final GrowthSources sources = new GrowthSources();

    @Test
    void whatGrowsLeadsWhatIsLargeAndStaysNamedWhenAFullNodeStopsIt() {
        for (long second = 0; second < 60; second++) {
            sources.add(1000 * second, Map.of(HEAP, 10 * GIB, BUFFERS, second * MIB));
        }
        assertThat(sources.leader(false)).isEqualTo(BUFFERS);

        sources.add(600_000, Map.of(HEAP, 10 * GIB, BUFFERS, 59 * MIB));
        assertThat(sources.leader(false)).isEqualTo(BUFFERS);
    }

    @Test
    void aSlowLeakLeadsAnotherContainersSawtooth() {
        for (long minute = 0; minute < 180; minute++) {
            sources.add(
                    60_000 * minute, Map.of(HEAP, GIB + minute % 5 * 50 * MIB, BUFFERS, 10 * MIB + minute * 3 * MIB));
        }

        assertThat(sources.leader(true)).isEqualTo(BUFFERS);
    }

    @Test
    void nothingLeadsWhereNothingGrew() {
        sources.add(0, Map.of(HEAP, GIB));
        sources.add(10_000, Map.of(HEAP, GIB + MIB));

        assertThat(sources.leader(false)).isNull();
    }
}
