package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.testkit.ModelNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The README's demo, and the post-mortem commands on what it exports. */
class DemoTest {
    @TempDir
    Path folder;

    @Test
    void theDemoShowsALeakHeldAndThenEvictedAndItsBundleVerifies() {
        String bundle = folder.resolve("demo.zip").toString();
        Path report = folder.resolve("demo.html");

        assertThat(Fixtures.spillway("demo", "--export=" + bundle, "--report=" + report)
                        .out())
                .containsSubsequence("HOLD: ", "HELD lab/leaker", "EVICT: ", "=> EVICTED lab/leaker with 15 s of grace")
                .doesNotContain("OOM_KILL");
        assertThat(report)
                .content()
                .contains("\"kind\":\"HOLD\"}", "evicted it")
                .doesNotContain("an OOM kill followed");
        assertThat(Fixtures.spillway("replay", bundle, "--verify").out()).startsWith("MATCH: 2 decisions");
        assertThat(Fixtures.spillway("audit", "--bundle=" + bundle, "--kind=HOLD", "--output=json")
                        .out()
                        .lines())
                .hasSize(1)
                .allSatisfy(line -> assertThat(JsonMapper.shared()
                                .readTree(line)
                                .at("/outcomes/0/order/fenceBytes")
                                .asLong())
                        .isPositive());
    }

    @Test
    void doctorNamesTheNodesThatCannotApplyWhatThePolicyWants() throws IOException {
        Kafka kafka = Fixtures.kafka();
        try (Publisher publisher = new Publisher(kafka, Duration.ofSeconds(10))) {
            Logged<Sample> off =
                    publisher.append(kafka.samples(), "off", new ModelNode("off", 2, GIB).sample(true), null);
            publisher.append(
                    kafka.samples(),
                    "old",
                    new ModelNode("old", 2, GIB)
                            .remedies(new RemedySupport(Support.READY, Support.OLD_KERNEL))
                            .sample(true),
                    null);
            publisher.append(
                    kafka.decisions(), "", Engine.policyRecord(PolicyFiles.load("gentle"), off), off.timeMillis());
        }

        assertThat(Fixtures.spillway(Fixtures.flags(kafka, "doctor", "--only=kafka"))
                        .out())
                .contains("no HOLD (the collector runs without --remedies) on 1 node(s): off")
                .containsPattern("no MOVE \\(the kernel is too old.*: old");
    }
}
