package dev.spillway.lab.cluster;

import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.rig.Authority;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.ChartAcls;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartitionInfo;

/** Three brokers, each a process, which take only clients with a certificate and allow only the chart's ACLs. */
final class Brokers {
    private record Listeners(int id, int client, int guest, int inner, int controller) {}

    private final Path folder;
    private final List<Listeners> ports = IntStream.range(0, 3)
            .mapToObj(id -> new Listeners(id, Ports.free(), Ports.free(), Ports.free(), Ports.free()))
            .toList();
    private final List<BrokerProcess> processes = new ArrayList<>();

    /** They trust the second authority from the start, as before any rotation, and use the first. */
    Brokers(Path folder, Authority authority, Authority next, Resources resources)
            throws IOException, InterruptedException, ExecutionException {
        this.folder = Files.createDirectories(folder);
        writeStores(authority, authority.certificate() + next.certificate());
        Files.copy(folder.resolve("ca.crt"), folder.resolve("brokers-ca.crt"));
        for (Listeners own : ports) {
            processes.add(resources.add(new BrokerProcess(
                    Files.createDirectories(folder.resolve("broker-" + own.id())),
                    own.client(),
                    List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
                    settings(own))));
        }
        processes.forEach(BrokerProcess::awaitServing);
        ChartAcls.grant(as("admin"));
    }

    private void writeStores(Authority authority, String trusted) throws IOException, InterruptedException {
        Files.writeString(folder.resolve("ca.crt"), trusted);
        for (String name : List.of("broker", "admin", "auditor")) {
            Files.writeString(folder.resolve(name + ".pem"), authority.issue(name));
        }
    }

    private Map<String, String> settings(Listeners own) {
        Map<String, String> settings = new HashMap<>(stores(folder, "broker"));
        String inner = "CLIENT://127.0.0.1:%d,INNER://127.0.0.1:%d".formatted(own.client(), own.inner());
        settings.put("ssl.truststore.location", folder.resolve("brokers-ca.crt").toString());
        settings.put("node.id", "" + own.id());
        settings.put("controller.quorum.voters", joined(each -> each.id() + "@127.0.0.1:" + each.controller()));
        settings.put(
                "listeners",
                inner + ",GUEST://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d".formatted(own.guest(), own.controller()));
        settings.put("advertised.listeners", inner + ",GUEST://" + ControlPlane.GUEST_SIDE_HOST + ":" + own.guest());
        settings.put("listener.security.protocol.map", "CLIENT:SSL,GUEST:SSL,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "INNER");
        settings.put("ssl.client.auth", "required");
        settings.put("ssl.principal.mapping.rules", "RULE:^CN=(.*)$/$1/");
        settings.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        settings.put("super.users", "User:admin;User:ANONYMOUS");
        settings.put("offsets.topic.replication.factor", "3");
        settings.put("broker.heartbeat.interval.ms", "2000");
        settings.put("broker.session.timeout.ms", "9000");
        return settings;
    }

    /** The settings for NAME.pem and ca.crt in that folder. */
    static Map<String, String> stores(Path folder, String name) {
        return Map.of(
                "ssl.keystore.type",
                "PEM",
                "ssl.keystore.location",
                folder.resolve(name + ".pem").toString(),
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                folder.resolve("ca.crt").toString());
    }

    /** A client on this machine, as admin or auditor. */
    Kafka as(String user) {
        Map<String, String> settings = new HashMap<>(stores(folder, user));
        settings.put("security.protocol", "SSL");
        settings.put("bootstrap.servers", joined(each -> "127.0.0.1:" + each.client()));
        return new Kafka(settings, "spillway.", null);
    }

    List<Integer> guestPorts() {
        return ports.stream().map(Listeners::guest).toList();
    }

    String guestAddresses() {
        return joined(each -> ControlPlane.GUEST_SIDE_HOST + ":" + each.guest());
    }

    private String joined(Function<Listeners, String> text) {
        return ports.stream().map(text).collect(Collectors.joining(","));
    }

    /** Kills the broker that takes the actuator's intents. */
    void killLeaderOfOutcomes() throws ExecutionException, InterruptedException {
        processes
                .get(partitions("spillway.outcomes").get(0).leader().id())
                .child()
                .close();
    }

    void restartTheDead() throws IOException {
        for (BrokerProcess broker : processes) {
            if (!broker.child().process().isAlive()) {
                broker.killAndRestart();
            }
        }
        Tools.await(
                "every replica",
                () ->
                        partitions("spillway.samples", "spillway.decisions", "spillway.outcomes", "__consumer_offsets")
                                .stream()
                                .allMatch(partition -> partition.isr().size() == ports.size()));
    }

    /** Restarts one after another, with certificates of that authority and trust in no other. */
    void rollTo(Authority authority) throws IOException, InterruptedException {
        writeStores(authority, authority.certificate() + Files.readString(folder.resolve("ca.crt")));
        Files.writeString(folder.resolve("brokers-ca.crt"), authority.certificate());
        for (BrokerProcess broker : processes) {
            broker.child().terminate();
            restartTheDead();
        }
    }

    private List<TopicPartitionInfo> partitions(String... topics) throws ExecutionException, InterruptedException {
        try (Admin admin = as("admin").admin()) {
            return admin.describeTopics(List.of(topics)).allTopicNames().get().values().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .toList();
        }
    }
}
