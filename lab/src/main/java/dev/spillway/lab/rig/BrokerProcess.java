package dev.spillway.lab.rig;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.demo.Ports;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The embedded broker in a process of its own, which can be killed or frozen. */
public final class BrokerProcess implements AutoCloseable {
    private final Path folder;
    private final int port;
    private final List<String> javaOptions;
    private final Map<String, String> settings;
    private Child child;

    public BrokerProcess(Path folder) throws IOException {
        this(folder, Ports.free(), List.of("-Xmx1g", "-XX:+UseParallelGC"), Map.of());
        awaitServing();
    }

    /** Returns before it serves, since a member of a quorum waits for the others. */
    public BrokerProcess(Path folder, int port, List<String> javaOptions, Map<String, String> settings)
            throws IOException {
        this.folder = folder;
        this.port = port;
        this.javaOptions = javaOptions;
        this.settings = settings;
        child = start();
    }

    /** Also listens on a second loopback port, whose clients know it by that address. Returns before it serves. */
    public static BrokerProcess withListener(Path folder, List<String> javaOptions, int secondPort, String address)
            throws IOException {
        int port = Ports.free();
        String client = "CLIENT://127.0.0.1:" + port;
        String controller = "127.0.0.1:" + Ports.free();
        return new BrokerProcess(
                folder,
                port,
                javaOptions,
                Map.of(
                        "controller.quorum.voters", "1@" + controller,
                        "listeners", client + ",GUEST://127.0.0.1:" + secondPort + ",CONTROLLER://" + controller,
                        "advertised.listeners", client + ",GUEST://" + address,
                        "listener.security.protocol.map", "CLIENT:PLAINTEXT,GUEST:PLAINTEXT,CONTROLLER:PLAINTEXT"));
    }

    public String bootstrapServers() {
        return "127.0.0.1:" + port;
    }

    /** Takes the data folder, the port, and settings as KEY=VALUE. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Map<String, String> settings = Stream.of(args)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
        try (EmbeddedBroker broker = new EmbeddedBroker(Path.of(args[0]), Integer.parseInt(args[1]), settings)) {
            System.out.println("serving " + broker.bootstrapServers());
            new CountDownLatch(1).await();
        }
    }

    private Child start() throws IOException {
        List<String> command = new ArrayList<>(List.of(Tools.JAVA));
        command.addAll(javaOptions);
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                BrokerProcess.class.getName(),
                folder.resolve("kafka").toString(),
                "" + port));
        settings.forEach((key, value) -> command.add(key + "=" + value));
        return new Child(Files.createTempFile(folder, "broker-", ".log"), Map.of(), command);
    }

    public void awaitServing() {
        Tools.await("the broker", () -> child.output().contains("serving"));
    }

    public void killAndRestart() throws IOException {
        child.close();
        child = start();
        awaitServing();
    }

    public Child child() {
        return child;
    }

    /** A client with its own set of topics. */
    public Kafka topics(String prefix, int samplePartitions) {
        Kafka kafka = new Kafka(Map.of("bootstrap.servers", bootstrapServers()), prefix, null);
        try (TopicSetup setup = new TopicSetup(kafka)) {
            setup.ensure(samplePartitions, 1);
        }
        return kafka;
    }

    /** Kills it and deletes its data, which can be gigabytes. */
    @Override
    public void close() throws IOException {
        child.close();
        org.apache.commons.io.file.PathUtils.deleteDirectory(folder.resolve("kafka"));
    }
}
