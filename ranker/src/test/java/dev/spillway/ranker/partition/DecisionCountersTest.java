package dev.spillway.ranker.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodRef;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.testkit.Records;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DecisionCountersTest {
    @Test
    void namespacesPastTheLimitShareOneLabel() {
        Telemetry telemetry = new Telemetry("test");
        DecisionCounters counters = new DecisionCounters(telemetry);

        IntStream.range(0, DecisionCounters.MAX_NAMESPACES + 50)
                .forEach(i -> counters.count(Records.evict(
                        "d" + i, "n", 0, Records.candidate(new PodRef("u", "team-" + i, "p", "Pod/p"), true))));

        assertThat(telemetry.scrape().lines().filter(line -> line.startsWith("spillway_ranker_findings_total")))
                .hasSize(DecisionCounters.MAX_NAMESPACES + 1)
                .contains(
                        "spillway_ranker_findings_total{kind=\"EVICT\",pod_namespace=\"(other)\",rule=\"RUNNING_OUT\"} 50.0");
    }
}
