package dev.spillway.lab.bench;

import static dev.spillway.model.Units.MIB;

import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What a collector that keeps fences takes of a calm node, beside node_exporter, which is scraped once a second. */
final class Footprint {
    static final int SECTIONS_A_DAY = 8_640;

    static final long MOST_BYTES = 96 * MIB;

    private static final int SECTIONS_A_NEW_POD = 20;

    private final Path folder;
    private final CopiedNode node;

    Footprint(Path folder, CopiedNode node) {
        this.folder = folder;
        this.node = node;
    }

    /** CPU is taken over that many seconds, after as many to warm up. */
    void measure(Scorecard scorecard, int seconds) throws Exception {
        int port = Ports.free();
        try (ServiceProcess collector = node.fencingCollector();
                Child exporter = new Child(
                        folder.resolve("exporter.log"),
                        Map.of(),
                        List.of(
                                Tools.program("prometheus-node-exporter"),
                                "--web.listen-address=127.0.0.1:" + port,
                                "--no-collector.systemd"))) {
            long[] pids = {collector.child().process().pid(), exporter.process().pid()};
            double[] used = new double[2];
            for (int half = 0; half < 2; half++) {
                for (int second = 0; second < seconds; second++) {
                    Thread.sleep(1_000);
                    Tools.get(port, "/metrics");
                    if (second % 10 == 0) {
                        Tools.get(collector.port(), "/metrics");
                    }
                }
                Arrays.setAll(used, i -> Usage.cpuSeconds(pids[i]) - used[i]);
            }
            scorecard.row(
                    used[0] <= used[1],
                    "The CPU of a collector with fences",
                    Scorecard.percent(used[0] / seconds) + " of a core",
                    "node_exporter " + Scorecard.percent(used[1] / seconds));
            scorecard.row(
                    Usage.rssBytes(pids[0]) <= MOST_BYTES,
                    "Its RSS",
                    Units.bytes(Usage.rssBytes(pids[0])),
                    "node_exporter " + Units.bytes(Usage.rssBytes(pids[1])));
            collector.child().terminate();
        }
    }

    /** Shows whether the collector leaks as pods come and go. */
    void measureADay(Scorecard scorecard, int sections) throws IOException, InterruptedException {
        double[] bytes = rssThroughADay(sections);
        scorecard.row(
                bytes[1] <= MOST_BYTES && bytes[1] <= 1.03 * bytes[0],
                "A collector's RSS, with no fences written, after " + sections + " readings of every pod, and "
                        + node.podsReplaced() + " new pods",
                Units.bytes(bytes[1]),
                "half-way " + Units.bytes(bytes[0]));
    }

    /** Plays frames that are ten seconds apart as fast as it reads them, while pods are replaced. Gives the RSS half-way and at the end. */
    private double[] rssThroughADay(int sections) throws IOException, InterruptedException {
        Path trace = Files.createDirectories(folder.resolve("day"));
        Files.writeString(trace.resolve("pods.json"), "{\"items\": []}");
        for (int frame = 0; frame < sections; frame++) {
            Path proc = Files.createDirectories(trace.resolve(frame + "/proc"));
            Files.createSymbolicLink(proc.resolveSibling("sys"), node.root().resolve("sys"));
            for (String name : List.of("meminfo", "zoneinfo", "vmstat", "pressure", "sys")) {
                Files.createSymbolicLink(proc.resolve(name), node.root().resolve("proc/" + name));
            }
            Files.writeString(proc.resolve("uptime"), 1_000 + 10 * frame + " 0");
        }
        try (ServiceProcess collector = node.collector("--trace=" + trace, "--interval=10ms")) {
            double[] bytes = new double[2];
            for (int half = 0; half < 2; half++) {
                int goal = sections * (half + 1) / 2;
                Tools.await("the collector's day", Duration.ofMinutes(15), () -> {
                    Thread.sleep(400);
                    double done = collector.metric("spillway_collector_samples_total{result=\"published\"");
                    while (node.podsReplaced() < (int) done / SECTIONS_A_NEW_POD) {
                        node.replaceAPod();
                    }
                    return done >= goal;
                });
                bytes[half] = Usage.rssBytes(collector.child().process().pid());
            }
            return bytes;
        }
    }
}
