package dev.spillway.lab;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.demo.Playback;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Shared;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What an operator is shown of real recordings, a real cluster and a stopped broker's data. */
class OperatorViewsTest {
    private static String trace(String name) {
        return Shared.path("traces/" + name + ".tar.gz").toString();
    }

    private static JsonNode adviceFor(String workload, String input) {
        return Fixtures.spillway("advise", input, "-o=json").json().stream()
                .filter(line -> line.path("name").asString().equals(workload))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aWarmedCacheGetsARequestAndARedisThatNeverLevelsOffGetsNone() {
        assertThat(adviceFor("cache", trace("programs/memcached-fill"))
                        .path("suggestedRequestBytes")
                        .asLong())
                .isBetween(490 * MIB, 560 * MIB);
        assertThat(adviceFor("redis", trace("programs/redis-fill"))
                        .path("suggestedRequestBytes")
                        .isNull())
                .isTrue();
    }

    @Test
    void theBundledLeakerGetsNoRequest() {
        assertThat(adviceFor("leaker", Recording.ARCHIVE.toString())
                        .path("change")
                        .asString())
                .isEqualTo("MEND_LEAK");
    }

    @ParameterizedTest
    @CsvSource({"programs/batch-jobs, ''", "programs/memcached-fill, ''", "numa-leak, FORESEEN"})
    void whatFitsIsNoIncidentAndALeakThatWasKilledIsForeseen(String name, String assessments) {
        assertThat(Fixtures.spillway("audit", "--bundle", trace(name), "--summary", "-o=json").json().stream()
                        .map(line -> line.path("assessment").asString())
                        .distinct()
                        .collect(Collectors.joining(" ")))
                .isEqualTo(assessments);
    }

    @ParameterizedTest
    @CsvSource({"redis-fill, ANONYMOUS", "locked-files, LOCKED", "pipe-leak, KERNEL"})
    void aDecisionNamesTheContainerAndTheKindOfMemory(String name, String kind) {
        assertThat(Fixtures.spillway("replay", trace("programs/" + name), "-o=json")
                        .json()
                        .get(0)
                        .at("/causes/0/grew"))
                .hasToString("{\"container\":\"load\",\"kind\":\"" + kind + "\"}");
    }

    @Test
    void statusAndDoctorNameANodeThatNeverReportedAndDropADeletedOne() throws Exception {
        Kafka kafka = Fixtures.kafka();
        try (ControlPlane plane = new ControlPlane(Tools.scratch("nodes"));
                Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            plane.node("well", Map.of());
            plane.node("mute", Map.of());
            plane.node("windows", Map.of("kubernetes.io/os", "windows"));
            List.of("well", "deleted")
                    .forEach(node -> publisher.append(
                            kafka.capacity(), node, new Capacity(node, 0, 0, 0, 0, 0, List.of()), null));
            publisher.append(kafka.samples(), "well", new BusyNode("well", 2, false).next(), null);

            Ran status = Fixtures.spillwayAs(plane.adminKubeconfig(), Fixtures.flags(kafka, "status", "-o=json"));
            assertThat(status.json().get(0).path("nodes"))
                    .map(node -> node.path("node").asString() + " " + node.path("neverReported"))
                    .containsExactly("mute true", "well false");
            assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), Fixtures.flags(kafka, "doctor", "--only=kafka"))
                            .out())
                    .contains("1 node(s) of the cluster do not report: mute");
        }
    }

    @Test
    void theDataOfAStoppedBrokerIsAuditedAndVerified() throws Exception {
        Path data = Tools.scratch("stopped");
        try (EmbeddedBroker broker = new EmbeddedBroker(data, 0, Map.of());
                Trace trace = Trace.open(Recording.ARCHIVE)) {
            Playback.play(broker.withTopics(1), trace, PolicyFiles.load("default"), new Playback.Audience() {
                @Override
                public void sample(Sample sample, long elapsedMillis) {}

                @Override
                public void decision(Decision decision, long elapsedMillis) {}

                @Override
                public void outcome(Logged<Outcome> outcome) {}
            });
        }

        assertThat(Fixtures.spillway("audit", "--bundle", data.toString(), "--result=EVICTED")
                        .out())
                .contains("lab/leaker");
        assertThat(Fixtures.spillway("replay", data.toString(), "--verify").out())
                .startsWith("MATCH: 6 decisions");
        assertThat(Fixtures.spillway("status", "--bundle", data.toString()).out())
                .contains("guest");
    }
}
