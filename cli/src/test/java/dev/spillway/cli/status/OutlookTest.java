package dev.spillway.cli.status;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.api.Test;

class OutlookTest {
    private final ModelNode node = new ModelNode("node", 2, 16 * GIB);
    private final ModelPod pod = node.pod("a").boundTo(0).holds(0, GIB);
    private final Outlook outlook = new Outlook();

    private void run(int seconds, long bytesPerSecond) {
        pod.grows(bytesPerSecond);
        for (int second = 0; second < seconds; second++) {
            node.advance(1000);
            outlook.add(node.sample(false));
        }
    }

    @Test
    void aSteadyFallGivesHeadroomOverItsRate() {
        run(12, 100 * MIB);

        double headroomBytes = node.sample(false).numaNodes().get(0).headroomBytes();
        assertThat(outlook.secondsLeft()).isEqualTo(Math.round(headroomBytes / (100 * MIB)));
    }

    @Test
    void oneAllocationIsNoForecast() {
        run(10, 0);
        run(1, 4 * GIB);
        run(3, 0);

        assertThat(outlook.secondsLeft()).isNull();
    }
}
