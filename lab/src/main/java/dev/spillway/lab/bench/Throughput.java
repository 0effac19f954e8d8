package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BatchSender;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Units;
import dev.spillway.platform.kafka.Kafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.apache.kafka.clients.admin.Admin;

/** One ranker process works off a fleet's samples, in turn with a bare consumer, since a shared machine's speed drifts. Then it follows them live. */
final class Throughput {
    private static final String PREFIX = "throughput.";
    private static final String SAMPLES_METRIC = "spillway_ranker_samples_total";
    private static final int PARTITIONS = 12;
    private static final int MAX_SCRAPES = 1_200;

    private record Baseline(double rate, double cpuSeconds) {}

    private record Run(double rate, double cpuSeconds, long evictions) {}

    private record Round(Baseline bare, Run ranker) {}

    private Throughput() {}

    static void measure(Scorecard scorecard, Path folder, BrokerProcess broker, int nodes, int seconds, int count)
            throws Exception {
        Backlog backlog = new Backlog(nodes, seconds, broker.topics(PREFIX, PARTITIONS));
        List<Round> rounds = new ArrayList<>();
        for (int round = 0; round < count; round++) {
            rounds.add(new Round(
                    bare(broker.topics(PREFIX, PARTITIONS), backlog.records()),
                    ranker(folder, broker, backlog.records())));
        }
        double[] rates = sorted(rounds, round -> round.ranker().rate());
        long leastEvictions = rounds.stream()
                .mapToLong(round -> round.ranker().evictions())
                .min()
                .orElseThrow();
        scorecard.row(
                leastEvictions >= nodes / 10,
                "Ranker working off a backlog, " + nodes + " nodes, a tenth short",
                spread("%.0f", rates) + " samples/s; "
                        + spread("%.0f", sorted(rounds, round -> round.ranker().cpuSeconds())) + " s of CPU; "
                        + leastEvictions + " EVICT decisions",
                "");
        double[] ratios =
                sorted(rounds, round -> round.ranker().rate() / round.bare().rate());
        scorecard.row(
                ratios[count / 2] >= 0.7,
                "The same against a bare consumer",
                spread("%.2f", ratios),
                spread("%.0f", sorted(rounds, round -> round.bare().rate())) + " samples/s");
        live(scorecard, folder, broker.topics("live.", PARTITIONS), backlog);
    }

    /** It is judged over the last third, when its windows are full. */
    private static void live(Scorecard scorecard, Path folder, Kafka kafka, Backlog backlog) throws Exception {
        try (ServiceProcess ranker = ServiceProcess.start(
                                "ranker",
                                folder,
                                Map.of(),
                                List.of("-Xmx512m"),
                                "--bootstrap-servers=" + kafka.bootstrapServers(),
                                "--topic-prefix=live.")
                        .awaitReady();
                BatchSender sender = new BatchSender(kafka)) {
            long pid = ranker.child().process().pid();
            int from = backlog.lengthSeconds() * 2 / 3;
            backlog.play(sender, 0, from);
            double cpuSeconds = Usage.cpuSeconds(pid);
            long startNanos = System.nanoTime();
            backlog.play(sender, from, backlog.lengthSeconds());
            Tools.await("the last sample", () -> ranker.metric(SAMPLES_METRIC) >= (double) backlog.records());
            double cores = (Usage.cpuSeconds(pid) - cpuSeconds) / (backlog.lengthSeconds() - from);
            double lateSeconds = (System.nanoTime() - startNanos) / 1e9 - (backlog.lengthSeconds() - from);
            double rssBytes = Usage.rssBytes(pid);
            String histogram = Child.run(
                            Map.of(),
                            Path.of(Tools.JAVA).resolveSibling("jcmd").toString(),
                            "" + pid,
                            "GC.class_histogram")
                    .strip();
            Files.writeString(folder.resolve("heap.txt"), histogram);
            scorecard.row(
                    cores <= 0.5 && lateSeconds < 5 && rssBytes <= 512 * Units.MIB,
                    "Ranker following that fleet in a 512 MiB heap",
                    String.format(
                            Locale.ROOT,
                            "%.2f of a core, done %.1f s after the last sample was due; %s live heap, %s RSS",
                            cores,
                            lateSeconds,
                            Units.bytes(Double.parseDouble(histogram.substring(histogram.lastIndexOf(' ') + 1))),
                            Units.bytes(rssBytes)),
                    "");
        }
    }

    private static double[] sorted(List<Round> rounds, ToDoubleFunction<Round> figure) {
        return rounds.stream().mapToDouble(figure).sorted().toArray();
    }

    /** The median, and the range. */
    private static String spread(String format, double[] sorted) {
        return String.format(
                Locale.ROOT,
                format + " (" + format + " to " + format + ")",
                sorted[sorted.length / 2],
                sorted[0],
                sorted[sorted.length - 1]);
    }

    /** With the ranker's collector, heap and pages, but the JVM's own compiler settings, since the ranker's might slow it. */
    private static Baseline bare(Kafka kafka, long records) throws IOException, InterruptedException {
        String[] printed = Child.run(
                        Map.of(),
                        Tools.JAVA,
                        "-XX:+UseParallelGC",
                        "-XX:+UseTransparentHugePages",
                        "-Xlog:pagesize=off",
                        "-Xms1g",
                        "-Xmx1g",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BareConsumer.class.getName(),
                        kafka.bootstrapServers(),
                        PREFIX,
                        "" + records)
                .split(" ", -1);
        return new Baseline(Double.parseDouble(printed[0]), Double.parseDouble(printed[1]));
    }

    private static Run ranker(Path folder, BrokerProcess broker, long records) throws Exception {
        Kafka kafka = broker.topics(PREFIX, PARTITIONS);
        Run run;
        try (ServiceProcess ranker = ServiceProcess.start(
                "ranker",
                folder,
                Map.of(),
                List.of("-Xms1g", "-Xmx1g"),
                "--bootstrap-servers=" + kafka.bootstrapServers(),
                "--topic-prefix=" + PREFIX)) {
            run = new Run(
                    follow(ranker, records),
                    Usage.cpuSeconds(ranker.child().process().pid()),
                    (long) ranker.metric("spillway_ranker_decisions_total{kind=\"EVICT\""));
            ranker.child().terminate();
        }
        // The next ranker is to find nothing of this one's work.
        try (Admin admin = kafka.admin()) {
            admin.deleteConsumerGroups(List.of(kafka.rankerGroup())).all().get();
            admin.deleteTopics(List.of(kafka.decisions().name())).all().get();
        }
        return run;
    }

    /** A scrape takes time from the ranker, so they are frequent only near the ends. */
    private static double follow(ServiceProcess ranker, long records) throws IOException, InterruptedException {
        Tools.await("the first sample", () -> ranker.metric(SAMPLES_METRIC) > 0);
        RateMeter meter = new RateMeter(records);
        for (int scrapes = 0; scrapes < MAX_SCRAPES; scrapes++) {
            long done = (long) ranker.metric(SAMPLES_METRIC);
            Optional<Double> rate = meter.count(done);
            if (rate.isPresent()) {
                return rate.get();
            }
            Thread.sleep(records - done > 20_000 ? 500 : 50);
        }
        throw new IllegalStateException("the ranker did not finish its backlog");
    }
}
