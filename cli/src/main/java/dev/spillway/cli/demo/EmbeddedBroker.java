package dev.spillway.cli.demo;

import static dev.spillway.model.Units.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.BadInputException;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicSetup;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** A real single-node Kafka broker in this process, listening on loopback. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String CLUSTER_ID = "U3BpbGx3YXlFbWJlZGRlZA";

    private final kafka.server.KafkaRaftServer server;
    private final int port;

    /** Keeps its data in that folder, and finds it there again. Port 0 picks a free one. */
    public EmbeddedBroker(Path folder, int port, Map<String, String> overrides) throws IOException {
        this.port = port == 0 ? Ports.free() : Ports.claim(port);
        String controller = "127.0.0.1:" + Ports.free();
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "process.roles",
                "broker,controller",
                "node.id",
                "1",
                "controller.quorum.voters",
                "1@" + controller,
                "listeners",
                "CLIENT://" + bootstrapServers() + ",CONTROLLER://" + controller,
                "controller.listener.names",
                "CONTROLLER",
                "inter.broker.listener.name",
                "CLIENT",
                "listener.security.protocol.map",
                "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "log.dirs",
                folder.toAbsolutePath().resolve("log").toString(),
                "auto.create.topics.enable",
                "false"));
        settings.putAll(Map.of(
                "offsets.topic.replication.factor",
                "1",
                "offsets.topic.num.partitions",
                "1",
                "group.initial.rebalance.delay.ms",
                "0",
                "log.cleaner.dedupe.buffer.size",
                Long.toString(4 * MIB),
                "broker.heartbeat.interval.ms",
                "300",
                "broker.session.timeout.ms",
                "6000"));
        settings.putAll(overrides);
        Path file = Files.createDirectories(folder).resolve("server.properties");
        try (OutputStream out = Files.newOutputStream(file)) {
            settings.store(out, null);
        }
        kafka.tools.StorageTool.execute(
                new String[] {"format", "--cluster-id", CLUSTER_ID, "--config", file.toString(), "--ignore-formatted"},
                new PrintStream(OutputStream.nullOutputStream(), true, UTF_8));
        server = new kafka.server.KafkaRaftServer(
                kafka.server.KafkaConfig.fromProps(settings, false), org.apache.kafka.common.utils.Time.SYSTEM);
        server.startup();
    }

    /** The overrides for a broker that other machines reach by that name. The next port serves this machine, and so a port-forward. */
    static Map<String, String> openTo(String host, int port) {
        if (!host.matches("[-.A-Za-z0-9]+") || port < 1) {
            throw new BadInputException("--broker-for takes a host's name, and needs a fixed --kafka-port");
        }
        String client = "CLIENT://:" + Ports.claim(port);
        String local = ",LOCAL://127.0.0.1:" + Ports.claim(port + 1);
        String controller = "127.0.0.1:" + Ports.free();
        return Map.of(
                "controller.quorum.voters",
                "1@" + controller,
                "listeners",
                client + local + ",CONTROLLER://" + controller,
                "advertised.listeners",
                "CLIENT://" + host + ":" + port + local,
                "inter.broker.listener.name",
                "LOCAL",
                "listener.security.protocol.map",
                "CLIENT:PLAINTEXT,LOCAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
                // Only whole segments are deleted, and a trial's disk is small.
                "log.segment.bytes",
                Long.toString(128 * MIB));
    }

    public String bootstrapServers() {
        return "127.0.0.1:" + port;
    }

    /** A client's view of it, with Spillway's topics in place. */
    public Kafka withTopics(int samplePartitions) {
        Kafka client = new Kafka(Map.of("bootstrap.servers", bootstrapServers()), "spillway.", null);
        try (TopicSetup setup = new TopicSetup(client)) {
            setup.ensure(samplePartitions, 1);
        }
        return client;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
