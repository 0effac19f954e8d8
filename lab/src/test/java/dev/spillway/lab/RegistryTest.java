package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Registry;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.RankerPipeline;
import dev.spillway.testkit.ModelNode;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import dev.spillway.wire.SchemaRegistry;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A real schema registry, and Confluent's own Python client on the other side. */
class RegistryTest {
    @Test
    void confluentsClientWritesSamplesThatWeJudgeAndReadsTheDecision() throws Exception {
        Path folder = Tools.scratch("registry");
        String python = Tools.file("bin/python").toString();
        int port = Ports.free();
        String url = "http://127.0.0.1:" + port + Registry.CONFLUENT_PATH;
        Kafka plain = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        Kafka kafka = new Kafka(
                Map.of("bootstrap.servers", plain.bootstrapServers()),
                plain.samples().name().replace("samples", ""),
                new SchemaRegistry(URI.create(url), Map.of(), true, SSLContext.getDefault()));
        try (Resources resources = new Resources()) {
            ModelNode node = new ModelNode("n", 2, 64 * GIB);
            node.pod("leaker").boundTo(0).holds(0, 58 * GIB).grows(GIB);
            resources
                    .add(new Publisher(plain, Duration.ofSeconds(20)))
                    .append(plain.samples(), "n", node.sample(true), null);
            // The samples that follow are seconds away, and would be late within the same boot.
            node.reboot();
            Telemetry telemetry = new Telemetry("test");
            PolicySet policy = PolicyFiles.load("default");
            resources.add(RankerPipeline.start(kafka, () -> policy, telemetry, sample -> {}));
            Tools.await(
                    "the ranker to miss the registry",
                    () -> telemetry.notReady().toString().contains("cannot reach the schema registry"));
            resources.add(Registry.start(folder, port));
            Tools.await(
                    "the registry",
                    () -> Fixtures.spillway("doctor", "--only=registry", "--schema-registry=" + url)
                                    .exitCode()
                            == 0);
            Path samples = Files.write(
                    folder.resolve("samples.jsonl"),
                    IntStream.range(0, 8)
                            .mapToObj(second -> {
                                node.advance(1000);
                                return JsonMapper.shared().writeValueAsString(node.sample(true));
                            })
                            .toList());
            String read = Child.run(
                    Map.of(),
                    python,
                    Tools.ROOT.resolve("lab/registry/confluent_peer.py").toString(),
                    kafka.bootstrapServers(),
                    url,
                    kafka.samples().name(),
                    Tools.ROOT
                            .resolve("schemas/src/main/resources/avro/sample.avsc")
                            .toString(),
                    samples.toString(),
                    kafka.decisions().name());
            Decision theirs = JsonMapper.shared()
                    .readValue(
                            read.lines()
                                    .filter(line -> line.startsWith("{"))
                                    .findFirst()
                                    .orElseThrow(),
                            Decision.class);
            assertThat(theirs.candidates().get(0).pod().name()).isEqualTo("leaker");
            assertThat(new KafkaHistory(kafka).decisionList(Span.ALL)).contains(theirs);
            noRecordWasCalledBad(telemetry);
            assertThat(Fixtures.spillway(Fixtures.flags(plain, "replay", "--verify"))
                            .out())
                    .contains("could not be read without --schema-registry");
            withoutAutoRegistrationAnUnknownSubjectIsAnError(url);
        }
    }

    private static void noRecordWasCalledBad(Telemetry telemetry) {
        assertThat(telemetry.scrape().lines().filter(line -> line.startsWith("spillway_bad_records_total")))
                .isNotEmpty()
                .allMatch(line -> line.endsWith(" 0.0"));
    }

    private static void withoutAutoRegistrationAnUnknownSubjectIsAnError(String url) throws Exception {
        Codec<Capacity> strict = new Codec<>(
                RecordType.CAPACITY,
                "unregistered",
                new SchemaRegistry(URI.create(url), Map.of(), false, SSLContext.getDefault()));
        assertThatThrownBy(() -> strict.encode(new Capacity("n", 0, 0, 0, 0, 0, List.of())))
                .hasMessageContaining("not registered under unregistered-value");
    }
}
