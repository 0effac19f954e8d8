package dev.spillway.lab.bench;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.Spillway;
import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Units;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/** `spillway ui` as a process of its own, with a real browser, while a calm fleet reports in real time. */
final class PageLoad {
    /** Kubernetes supports 150,000 pods on 5,000 nodes. */
    private static final int PODS_A_NODE = 30;

    private static final int TRIES = 10;
    private static final int STALLED_BROWSERS = 100;
    private static final double TARGET_SECONDS = 2;

    private PageLoad() {}

    static void measure(Scorecard scorecard, Path folder, BrokerProcess broker, int nodes) throws Exception {
        Kafka kafka = broker.topics("page.", 12);
        int port = Ports.free();
        try (Resources resources = new Resources()) {
            Child server = resources.add(serve(folder, kafka, port));
            long pid = server.process().pid();
            Set<String> whole = ConcurrentHashMap.newKeySet();
            AtomicLong sent = new AtomicLong();
            resources.add(new FleetLoad(kafka, BusyNode.fleet(nodes, PODS_A_NODE, true)).start((sample, at) -> {
                sent.incrementAndGet();
                if (sample.pods() != null) {
                    whole.add(sample.node());
                }
            }));
            Publisher publisher = resources.add(new Publisher(kafka, Duration.ofSeconds(30)));
            Browser browser = resources.add(new Browser());
            Tools.await(
                    "every node's pods",
                    Duration.ofMinutes(5),
                    () -> whole.size() == nodes
                            && Tools.get(port, "/api/fleet").body().contains("\"LIVE\""));
            long startNanos = System.nanoTime();
            long sentBefore = sent.get();
            double cpuBefore = Usage.cpuSeconds(pid);
            time(scorecard, "The page's first screen, " + nodes + " nodes", attempt -> {
                browser.open("http://127.0.0.1:" + port + "/?" + attempt);
                browser.find("main td");
            });
            time(scorecard, "A decision on the page", attempt -> decide(publisher, kafka, browser, attempt));
            for (int stalled = 0; stalled < STALLED_BROWSERS; stalled++) {
                resources
                        .add(new Socket(InetAddress.getLoopbackAddress(), port))
                        .getOutputStream()
                        .write("GET /api/fleet HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n\r\n"
                                .getBytes(UTF_8));
            }
            time(
                    scorecard,
                    "The same, with " + STALLED_BROWSERS + " browsers that do not read",
                    attempt -> decide(publisher, kafka, browser, TRIES + attempt));
            double seconds = (double) (System.nanoTime() - startNanos) / 1e9;
            double peakBytes = Usage.peakRssBytes(pid);
            scorecard.row(peakBytes <= 512 * MIB, "The page's server, peak memory", Units.bytes(peakBytes), "");
            scorecard.row(
                    null,
                    "Its CPU, in cores",
                    String.format(Locale.ROOT, "%.2f", (Usage.cpuSeconds(pid) - cpuBefore) / seconds),
                    "");
            double rate = (double) (sent.get() - sentBefore) / seconds;
            scorecard.row(
                    rate >= 0.95 * nodes,
                    "Samples a second that the modelled fleet took meanwhile",
                    Math.round(rate),
                    nodes);
        }
    }

    private static Child serve(Path folder, Kafka kafka, int port) throws IOException {
        return new Child(
                folder.resolve("ui.log"),
                Map.of("MALLOC_ARENA_MAX", "1"),
                List.of(
                        Tools.JAVA,
                        "@" + Tools.ROOT.resolve("cli/src/main/jib/app/jvm.options"),
                        "@" + Tools.ROOT.resolve("cli/src/main/jib/app/ui.options"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Spillway.class.getName(),
                        "ui",
                        "--bootstrap-servers=" + kafka.bootstrapServers(),
                        "--topic-prefix=page.",
                        "--http=127.0.0.1:" + port));
    }

    private static void decide(Publisher publisher, Kafka kafka, Browser browser, int attempt) {
        PodRef pod = new PodRef("uid-" + attempt, "bench", "leaker-" + attempt + "-x", "Deployment/leaker");
        Decision decision = Records.edited(
                Records.evict(
                        "page-" + attempt, "node-" + attempt, System.currentTimeMillis(), Records.candidate(pod, true)),
                Decision.class,
                json -> json.set(
                        "causes",
                        JsonMapper.shared().valueToTree(List.of(new Cause(pod, 0, GIB, null, PodState.RUNNING)))));
        publisher.append(kafka.decisions(), decision.node(), decision, null);
        browser.awaitText("main", pod.path());
    }

    private static void time(Scorecard scorecard, String what, IntConsumer attempt) {
        double[] seconds = IntStream.range(0, TRIES)
                .mapToDouble(number -> {
                    long startNanos = System.nanoTime();
                    attempt.accept(number);
                    return (double) (System.nanoTime() - startNanos) / 1e9;
                })
                .sorted()
                .toArray();
        scorecard.row(
                seconds[TRIES - 1] <= TARGET_SECONDS,
                what,
                String.format(
                        Locale.ROOT,
                        "median %.2f s, slowest of %d %.2f s",
                        seconds[TRIES / 2],
                        TRIES,
                        seconds[TRIES - 1]),
                "");
    }
}
