package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Sample;
import dev.spillway.model.Units;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.TopicReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** One ranker process in a 1 GiB heap works off a fleet's samples, after a bare consumer has read the same. */
final class Throughput {
    private Throughput() {}

    static void measure(Scorecard scorecard, Path folder, BrokerProcess broker, int nodes, int seconds)
            throws Exception {
        Kafka kafka = broker.topics("throughput.", 12);
        // The samples are written faster or slower than they would come, and must not look late for it.
        timestamps(kafka, "CreateTime");
        try (FleetLoad load = new FleetLoad(kafka, BusyNode.fleet(nodes, 110, 10))) {
            load.prefill(seconds);
        }
        timestamps(kafka, "LogAppendTime");
        long records;
        try (TopicReader<Sample> reader = new TopicReader<>(kafka, kafka.samples(), () -> {})) {
            records = reader.partitions().stream().mapToLong(reader::endOffset).sum();
        }
        double bare = Double.parseDouble(Child.run(
                        Map.of(),
                        Tools.JAVA,
                        "@" + Tools.ROOT.resolve("ranker/src/main/jib/app/jvm.options"),
                        "-Xms1g",
                        "-Xmx1g",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BareConsumer.class.getName(),
                        kafka.bootstrapServers(),
                        "throughput.",
                        "" + records)
                .split(" ", -1)[0]);
        try (ServiceProcess ranker = ServiceProcess.start(
                "ranker",
                folder,
                Map.of(),
                List.of("-Xms1g", "-Xmx1g"),
                "--bootstrap-servers=" + kafka.bootstrapServers(),
                "--topic-prefix=throughput.")) {
            Tools.await("the first sample", () -> ranker.metric("spillway_ranker_samples_total") > 0);
            long startNanos = System.nanoTime();
            double first = ranker.metric("spillway_ranker_samples_total");
            Tools.await(
                    "the last sample",
                    Duration.ofMinutes(10),
                    () -> ranker.metric("spillway_ranker_samples_total") >= (double) records);
            double rate = ((double) records - first) * 1e9 / (double) (System.nanoTime() - startNanos);
            long evictions = (long) ranker.metric("spillway_ranker_decisions_total{kind=\"EVICT\"");
            String histogram = Child.run(
                            Map.of(),
                            Path.of(Tools.JAVA).resolveSibling("jcmd").toString(),
                            "" + ranker.child().process().pid(),
                            "GC.class_histogram")
                    .strip();
            String liveHeap = Units.bytes(Double.parseDouble(histogram.substring(histogram.lastIndexOf(' ') + 1)));
            scorecard.row(
                    rate >= nodes && evictions >= nodes / 10,
                    "Ranker, " + nodes + " nodes, a tenth under pressure",
                    Math.round(rate) + " samples/s; " + liveHeap + " live heap; " + evictions + " EVICT decisions",
                    "");
            scorecard.row(
                    rate >= 0.8 * bare,
                    "Ranker against a bare consumer",
                    String.format(Locale.ROOT, "%.2f", rate / bare),
                    Math.round(bare) + " samples/s");
        }
    }

    private static void timestamps(Kafka kafka, String type) throws ExecutionException, InterruptedException {
        try (Admin admin = kafka.admin()) {
            admin.incrementalAlterConfigs(Map.of(
                            new ConfigResource(
                                    ConfigResource.Type.TOPIC, kafka.samples().name()),
                            List.of(new AlterConfigOp(
                                    new ConfigEntry("message.timestamp.type", type), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
            Thread.sleep(1_000);
        }
    }
}
