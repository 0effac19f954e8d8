package dev.spillway.cli.ui;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Support;
import dev.spillway.testkit.ModelNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetViewTest {
    private final FleetState fleet = new FleetState(row -> true);
    private final Source live = new Source(Source.State.LIVE, "", 100_000, null);

    private ModelNode report(String name, long heldBytes, Support fencing, long timeMillis) {
        ModelNode node = new ModelNode(name, 2, 16 * GIB).remedies(new RemedySupport(fencing, fencing));
        node.pod("pod-of-" + name)
                .in("team-" + name)
                .requests(2 * GIB)
                .boundTo(0)
                .holds(0, heldBytes)
                .caches(GIB / 8);
        fleet.addSample(new Logged<>(0, 0, timeMillis, node.sample(true)));
        return node;
    }

    @Test
    void theWorstComeFirstAndATightNodeNamesItsBorrower() {
        report("a", GIB, Support.READY, 100_000);
        report("b", 15 * GIB + GIB / 2, Support.READY, 100_000);
        report("c", GIB, Support.READY, 10_000);
        report("d", 8 * GIB, Support.READY, 100_000);

        assertThat(FleetView.of(fleet, live, Query.of("fleet", "")).rows())
                .map(row -> row.node() + " " + row.state() + " " + row.cause())
                .containsExactly("c SILENT null", "b TIGHT team-b/pod-of-b", "d CALM null", "a CALM null");
        assertThat(FleetView.of(fleet, live, new Query("fleet", "", "team-d", "", "", ""))
                        .rows())
                .map(FleetView.Row::node)
                .containsExactly("d");
    }

    @Test
    void aBarAddsUpToItsScope() {
        report("a", 5 * GIB, Support.READY, 100_000);

        ScopeBar bar = fleet.node("a").orElseThrow().scopes().get(0);
        assertThat(bar.owedBytes()).isEqualTo(2 * GIB);
        assertThat(bar.borrowedBytes()).isEqualTo(3 * GIB);
        assertThat(bar.systemBytes() + 5 * GIB + bar.headroomBytes()).isEqualTo(bar.sizeBytes());
    }

    @Test
    void withTheBrokerLostNoNodeIsCalledSilent() {
        report("a", GIB, Support.READY, 10_000);

        assertThat(Banner.of(fleet, live).someSilent()).containsExactly("a");
        assertThat(Banner.of(fleet, new Source(Source.State.LOST, "", 100_000, null))
                        .someSilent())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "ASSUMED, , DRY_RUN",
        "READY, , FENCES",
        "READY, false, FENCES_ONLY",
        "READY, true, ENFORCING",
        "SWITCHED_OFF, true, ENFORCING",
        "PAUSED, true, PAUSED"
    })
    void theBannerClaimsOnlyWhatIsKnown(Support fencing, Boolean evicts, Banner.Mode mode) {
        report("a", GIB, fencing, 100_000);

        assertThat(Banner.of(fleet, new Source(Source.State.LIVE, "", 100_000, evicts))
                        .mode())
                .isEqualTo(mode);
    }

    @Test
    void aNodeThatFallsFastNamesThePodThatGrowsAndNotTheLargest() {
        ModelNode node = new ModelNode("a", 2, 16 * GIB).remedies(RemedySupport.READY);
        node.pod("large").in("apps").boundTo(0).holds(0, 6 * GIB);
        node.pod("leaker").in("apps").boundTo(0).holds(0, GIB).grows(100 * MIB);
        for (int second = 0; second < 12; second++) {
            node.advance(1000);
            fleet.addSample(new Logged<>(0, second, 100_000, node.sample(true)));
        }

        assertThat(FleetView.of(fleet, live, Query.of("fleet", "")).rows())
                .map(row -> row.state() + " " + row.cause())
                .containsExactly("TIGHT apps/leaker");
    }
}
