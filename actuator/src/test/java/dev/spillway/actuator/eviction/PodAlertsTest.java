package dev.spillway.actuator.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodRef;
import dev.spillway.platform.service.Telemetry;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PodAlertsTest {
    @Test
    void aFloodOfHoldsIsBoundedAndHidesNoEviction() {
        Telemetry telemetry = new Telemetry("test");
        PodAlerts alerts = new PodAlerts(telemetry);
        alerts.add(PodAlerts.What.EVICTION, "node", new PodRef("u", "shop", "a", "Deployment/a"), "STUCK", 7_000);
        IntStream.range(0, 1000)
                .forEach(number -> alerts.add(
                        PodAlerts.What.HOLD,
                        "node",
                        new PodRef("u", "shop", "a", "Job/j" + number),
                        "AT_FENCE",
                        8_000));

        assertThat(telemetry.scrape().lines().filter(line -> line.startsWith("spillway_actuator_pod_event")))
                .hasSize(PodAlerts.MAX_SERIES + 1)
                .anyMatch(line -> line.contains("Job/j999"))
                .contains(
                        "spillway_actuator_pod_event_timestamp_seconds{cause=\"STUCK\",event=\"EVICTION\",pod_namespace=\"shop\",pod_node=\"node\",workload=\"Deployment/a\"} 7.0");
    }
}
