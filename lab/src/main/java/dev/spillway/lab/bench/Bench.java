package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Rounds;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The evidence on speed. */
@Command(
        name = "lab/bench",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Measure throughput, latency, footprint, traffic and the page. Takes about 35 minutes on an idle machine.")
public final class Bench implements Callable<Integer> {
    private enum Part {
        THROUGHPUT,
        LATENCY,
        COLLECTOR,
        CGROUPS,
        DAY,
        HOLD,
        TRAFFIC,
        PAGE
    }

    @Option(
            names = "--quick",
            description =
                    "A tenth of the nodes, and shorter runs, which mostly time the JVM's start. Only traffic, which is measured in full, is judged.")
    private boolean quick;

    @Option(
            names = "--only",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. CGROUPS boots the guest, so it runs only if named.")
    private Set<Part> only = EnumSet.noneOf(Part.class);

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Runs of the backlog and of the latency. Default: 3, or 1 with --quick.")
    private @Nullable Integer runsFlag;

    public static void main(String[] args) {
        System.exit(Commands.of(new Bench()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        int runs = Rounds.count(quick, runsFlag);
        Path folder = Tools.scratch("bench");
        System.err.println("Logs are in " + folder);
        Scorecard scorecard = new Scorecard();
        scorecard.heading("What", "Measured", "Baseline");
        int nodes = quick ? 500 : 5000;
        try (Resources resources = new Resources().closedOnExit()) {
            BrokerProcess broker = resources.add(new BrokerProcess(folder));
            if (wants(Part.TRAFFIC)) {
                Traffic.measure(scorecard, broker);
            }
            scorecard.setTooShort(quick);
            if (wants(Part.THROUGHPUT)) {
                Throughput.measure(scorecard, folder, broker, nodes, quick ? 45 : 90, runs);
            }
            if (wants(Part.PAGE)) {
                PageLoad.measure(scorecard, folder, broker, nodes);
            }
            if (wants(Part.LATENCY, Part.COLLECTOR, Part.CGROUPS, Part.DAY, Part.HOLD)) {
                withCluster(scorecard, folder, broker, resources.add(new ControlPlane(folder)), runs);
            }
        }
        return scorecard.exitCode();
    }

    private void withCluster(Scorecard scorecard, Path folder, BrokerProcess broker, ControlPlane plane, int runs)
            throws Exception {
        plane.installChart("--set=collector.remedies=true");
        if (wants(Part.COLLECTOR, Part.CGROUPS, Part.DAY, Part.HOLD)) {
            Kafka kafka = broker.topics(CopiedNode.TOPIC_PREFIX, 1);
            CopiedNode node = new CopiedNode(folder, kafka, plane);
            if (wants(Part.COLLECTOR)) {
                new Footprint(folder, node).measure(scorecard, quick ? 15 : 50);
            }
            if (only.contains(Part.CGROUPS)) {
                GuestFootprint.measure(scorecard, folder, plane, node, quick ? 15 : 50);
            }
            if (wants(Part.DAY)) {
                new Footprint(folder, node).measureADay(scorecard, quick ? 400 : Footprint.SECTIONS_A_DAY);
            }
            if (wants(Part.HOLD)) {
                new HoldLatency(node).measure(scorecard, folder, kafka, quick ? 10 : 100);
            }
        }
        if (wants(Part.LATENCY)) {
            Latency.measure(scorecard, folder, broker, plane, quick ? 100 : 1000, runs, quick ? 40 : 100);
        }
    }

    private boolean wants(Part... parts) {
        return only.isEmpty() || Stream.of(parts).anyMatch(only::contains);
    }
}
