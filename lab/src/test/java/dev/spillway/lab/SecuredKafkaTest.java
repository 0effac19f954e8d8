package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.rig.ChartAcls;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The pipeline over SASL_SSL, on a broker that denies everything but the chart's ACLs. */
class SecuredKafkaTest {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final List<String> USERS = List.of("admin", "collector", "ranker", "actuator", "auditor");

    private final int port = Ports.free();
    private Path folder;

    @Test
    void eachPartWorksWithItsOwnAclsAndACollectorCannotWriteADecision() throws Exception {
        folder = Tools.scratch("secured");
        try (Resources resources = new Resources()) {
            resources.add(broker());
            assertThat(Fixtures.spillway("topics", config("admin")).exitCode()).isZero();
            ChartAcls.grant(new Kafka(settings("admin"), "spillway.", null));
            resources
                    .add(ServiceProcess.start("ranker", folder, Map.of(), List.of(), config("ranker")))
                    .awaitReady();
            String pods = Tools.ROOT.resolve("k8s/compose/pods.json").toString();
            ServiceProcess actuator = resources
                    .add(ServiceProcess.start(
                            "actuator",
                            folder,
                            Map.of(),
                            List.of(),
                            config("actuator"),
                            "--pretend-cluster=" + pods,
                            "--enforce"))
                    .awaitReady();
            resources.add(ServiceProcess.start(
                    "collector",
                    folder,
                    Map.of(),
                    List.of(),
                    config("collector"),
                    "--trace=" + Recording.ARCHIVE,
                    "--pods=" + pods,
                    "--interval=20ms"));
            Tools.await(
                    "the eviction",
                    () -> actuator.metric("spillway_actuator_outcomes_total{dry_run=\"false\",result=\"EVICTED\"")
                            == 1);
            assertThat(Fixtures.spillway("audit", "--result=EVICTED", config("auditor"))
                            .out())
                    .contains("lab/leaker");
            assertThat(Fixtures.spillway("replay", "--verify", config("auditor"))
                            .out())
                    .startsWith("MATCH");
            assertThat(actuator.child().output()).doesNotContain("-secret");
            for (String user : List.of("collector", "actuator", "auditor")) {
                Kafka kafka = new Kafka(settings(user), "spillway.", null);
                Publisher forger = resources.add(new Publisher(kafka, Duration.ofSeconds(10)));
                assertThatThrownBy(() -> forger.append(kafka.decisions(), "n", Records.evict("forged", "n", 0), null))
                        .as(user)
                        .hasStackTraceContaining("AuthorizationException");
            }
        }
    }

    private EmbeddedBroker broker() throws Exception {
        String store = folder.resolve("broker.p12").toString();
        Child.run(
                Map.of(),
                Path.of(Tools.JAVA).resolveSibling("keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                store,
                "-storepass",
                "store-secret");
        String controller = "127.0.0.1:" + Ports.free();
        Map<String, String> settings = new HashMap<>(Map.of(
                "controller.quorum.voters",
                "1@" + controller,
                "listeners",
                "CLIENT://127.0.0.1:" + port + ",INNER://127.0.0.1:" + Ports.free() + ",CONTROLLER://" + controller,
                "inter.broker.listener.name",
                "INNER",
                "listener.security.protocol.map",
                "CLIENT:SASL_SSL,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "ssl.keystore.location",
                store,
                "ssl.keystore.password",
                "store-secret",
                "authorizer.class.name",
                "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users",
                "User:admin;User:ANONYMOUS"));
        settings.put(
                "listener.name.client.plain.sasl.jaas.config",
                LOGIN
                        + USERS.stream()
                                .map(user -> "user_" + user + "=\"" + user + "-secret\"")
                                .collect(Collectors.joining(" "))
                        + ";");
        return new EmbeddedBroker(folder.resolve("kafka"), port, settings);
    }

    private Map<String, String> settings(String user) {
        return Map.of(
                "bootstrap.servers",
                "127.0.0.1:" + port,
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                LOGIN + "username=\"" + user + "\" password=\"" + user + "-secret\";",
                "ssl.truststore.location",
                folder.resolve("broker.p12").toString(),
                "ssl.truststore.password",
                "store-secret");
    }

    private String config(String user) throws IOException {
        return "--kafka-config="
                + Files.write(
                        folder.resolve(user + ".properties"),
                        settings(user).entrySet().stream().map(String::valueOf).toList());
    }
}
