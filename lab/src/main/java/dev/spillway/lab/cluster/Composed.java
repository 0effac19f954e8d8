package dev.spillway.lab.cluster;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Registry;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import dev.spillway.wire.SchemaRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import javax.net.ssl.SSLContext;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine.Command;

/**
 * Starts docker-compose.yml, unchanged, on Debian's Docker engine in the guest. The two public images cannot be pulled there, so each has a
 * stand-in of the same name that passes its connections to a real server outside.
 */
@Command(
        name = "lab/compose",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description = "Start docker-compose.yml in the guest, and check the audit and the fleet page.")
public final class Composed implements Callable<Integer> {
    private static final String LOAD = """
            mkdir -p /etc/docker
            echo '{"cgroup-parent": "compose.slice"}' >/etc/docker/daemon.json
            systemctl start docker
            docker load -i /out/images.tar
            for name in collector ranker actuator cli; do docker tag localhost/spillway-$name:new spillway-$name:0.1.0; done
            cd /out/checkout
            stand_in() {
              printf '%%s\\n' 'FROM spillway-cli:0.1.0' 'COPY busybox /usr/bin/nc' 'COPY kafka-topics.sh /opt/kafka/bin/' \\
                "ENTRYPOINT nc -ll -p $2 -e nc 10.0.2.100 $3" >/out/stand-in/Dockerfile
              docker build -q -t "$(docker-compose config --images | grep $1)" /out/stand-in
            }
            printf '#!/bin/bash\\nexec 3<>/dev/tcp/kafka/19092\\n' >/out/stand-in/kafka-topics.sh
            chmod +x /out/stand-in/*
            stand_in apache/kafka 19092 %d
            stand_in schema-registry 8081 %d
            """;

    /** Compose reads this beside docker-compose.yml. An emulated JVM's first request to Kafka outlasts the usual ten seconds. */
    private static final String OVERRIDE = """
            x-patient: &patient
              environment: {SPILLWAY_KAFKA_CONFIG: /patient.properties, _JAVA_OPTIONS: "%s"}
              volumes: ["./patient.properties:/patient.properties:ro"]
            services: {topics: *patient, collector: *patient, ranker: *patient, actuator: *patient, ui: *patient}
            """;

    public static void main(String[] args) {
        System.exit(Commands.of(new Composed()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Path folder = Tools.scratch("compose");
        System.err.println("Building the guest and the images. Logs are in " + folder);
        Guest.build();
        Child.run(Map.of(), Tools.ROOT.resolve("lab/guest/images").toString(), folder.toString());
        try (Resources resources = new Resources().closedOnExit()) {
            int kafkaPort = Ports.free();
            BrokerProcess broker =
                    resources.add(BrokerProcess.withListener(folder, List.of("-Xmx512m"), kafkaPort, "kafka:19092"));
            int registryPort = startRegistry(folder, resources);
            Guest guest = resources.add(new Guest(folder, List.of(kafkaPort, registryPort)));
            share(folder, guest.shared());
            guest.runChecked(LOAD.formatted(kafkaPort, registryPort) + Guest.onOneCpu("compose.slice"));
            try {
                guest.runChecked("cd /out/checkout; docker-compose up --detach");
                return check(
                        guest,
                        new Kafka(
                                Map.of("bootstrap.servers", broker.bootstrapServers()),
                                "spillway.",
                                new SchemaRegistry(
                                        URI.create("http://127.0.0.1:" + registryPort),
                                        Map.of(),
                                        false,
                                        SSLContext.getDefault())));
            } finally {
                Files.writeString(folder.resolve("compose.log"), guest.run("cd /out/checkout; docker-compose logs"));
            }
        }
    }

    private static void share(Path folder, Path shared) throws IOException {
        Files.createLink(shared.resolve("images.tar"), folder.resolve("images.tar"));
        PathUtils.copyFileToDirectory(Guest.BUSYBOX, Files.createDirectory(shared.resolve("stand-in")));
        for (Path file : List.of(
                Tools.ROOT.resolve("docker-compose.yml"),
                Tools.ROOT.resolve("k8s/compose/pods.json"),
                Recording.ARCHIVE)) {
            Path copy = shared.resolve("checkout").resolve(Tools.ROOT.relativize(file));
            PathUtils.copyFileToDirectory(file, Files.createDirectories(copy.getParent()));
        }
        Files.writeString(
                shared.resolve("checkout/docker-compose.override.yml"), OVERRIDE.formatted(Release.FRUGAL_JVM));
        Files.writeString(shared.resolve("checkout/patient.properties"), Release.PATIENCE);
    }

    private static int check(Guest guest, Kafka kafka) throws IOException {
        Scorecard scorecard = new Scorecard();
        scorecard.heading("What", "Seen");
        Set<String> evicted = new TreeSet<>();
        Tools.await("an eviction in the audit", Duration.ofMinutes(15), () -> {
            Thread.sleep(5_000);
            new KafkaHistory(kafka).outcomes(Span.ALL, outcome -> {
                if (outcome.value().result() == Result.EVICTED) {
                    evicted.add(requireNonNull(outcome.value().pod()).path());
                }
            });
            return !evicted.isEmpty();
        });
        scorecard.row(evicted.equals(Set.of("lab/leaker")), "Evicted", evicted);
        String get = "/out/stand-in/busybox wget -qO- http://127.0.0.1:8480/";
        Tools.await(
                "the incident on the page",
                Duration.ofMinutes(10),
                () -> guest.run("sleep 5; " + get + "api/incidents").contains("leaker"));
        String page = guest.runChecked(get + "; echo");
        scorecard.row(
                page.contains("<title>Spillway"),
                "The fleet page",
                "answers on 127.0.0.1:8480, and lists the incident");
        return scorecard.exitCode();
    }

    /** Confluent's registry answers at its root, and Apicurio under a path. Returns the port of a proxy between the two. */
    private static int startRegistry(Path folder, Resources resources) throws IOException {
        int port = Ports.free();
        resources.add(Registry.start(folder, port));
        HttpClient client = HttpClient.newHttpClient();
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            HttpResponse<byte[]> answer = client.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + Registry.CONFLUENT_PATH
                                            + exchange.getRequestURI()))
                                    .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                                    .method(
                                            exchange.getRequestMethod(),
                                            HttpRequest.BodyPublishers.ofByteArray(
                                                    exchange.getRequestBody().readAllBytes()))
                                    .build(),
                            HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            exchange.getResponseHeaders().put("Content-Type", answer.headers().allValues("Content-Type"));
            exchange.sendResponseHeaders(answer.statusCode(), answer.body().length);
            exchange.getResponseBody().write(answer.body());
            exchange.close();
        });
        proxy.start();
        resources.add(() -> proxy.stop(0));
        return proxy.getAddress().getPort();
    }
}
