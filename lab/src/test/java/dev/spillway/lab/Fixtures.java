package dev.spillway.lab;

import dev.spillway.cli.Spillway;
import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicSetup;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import reactor.blockhound.BlockHound;

/** One broker and one control plane for all the tests of a JVM. Tests keep apart by topic prefix and namespace. */
final class Fixtures {
    private static final Resources RESOURCES = new Resources().closedOnExit();
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static EmbeddedBroker broker;
    private static ControlPlane plane;
    private static Browser browser;
    private static String installNotes;

    // Its JUnit listener would also start in Maven's own JVM, which shares the tests out between the forks.
    static {
        BlockHound.install();
    }

    private Fixtures() {}

    static String unique(String stem) {
        return stem + NAMES.incrementAndGet();
    }

    static synchronized String bootstrapServers() throws IOException {
        if (broker == null) {
            broker = RESOURCES.add(new EmbeddedBroker(Tools.scratch("broker"), 0, Map.of()));
        }
        return broker.bootstrapServers();
    }

    static Kafka kafka() throws IOException {
        return kafka(bootstrapServers(), 2);
    }

    static Kafka kafka(String bootstrapServers, int partitions) {
        Kafka kafka = new Kafka(Map.of("bootstrap.servers", bootstrapServers), unique("t") + ".", null);
        try (TopicSetup setup = new TopicSetup(kafka)) {
            setup.ensure(partitions, 1);
        }
        return kafka;
    }

    static String[] flags(Kafka kafka, String... more) {
        return Stream.concat(
                        Stream.of(more),
                        Stream.of(
                                "--bootstrap-servers=" + kafka.bootstrapServers(),
                                "--topic-prefix=" + kafka.samples().name().replace("samples", "")))
                .toArray(String[]::new);
    }

    /** With the disruption controller, and the chart installed. */
    static synchronized ControlPlane plane() throws IOException, InterruptedException {
        if (plane == null) {
            plane = RESOURCES.add(new ControlPlane(Tools.scratch("plane"))).withControllers("disruption");
            installNotes = plane.installChart(
                    "--set=policy.taint.enabled=true,networkPolicy.enabled=true,dashboard.enabled=true");
        }
        return plane;
    }

    static String installNotes() {
        return installNotes;
    }

    static Ran spillway(String... arguments) {
        return run(new Spillway(), arguments);
    }

    static Ran run(Object command, String... arguments) {
        return Ran.of(Commands.of(command), arguments);
    }

    /** For commands that read the kubeconfig. */
    static Ran spillwayAs(Path kubeconfig, String... arguments) {
        return Ran.as(kubeconfig, Commands.of(new Spillway()), arguments);
    }

    /** With a blank page and an empty console. */
    static synchronized Browser browser() {
        if (browser == null) {
            browser = RESOURCES.add(new Browser());
        }
        browser.open("about:blank");
        browser.errors();
        return browser;
    }

    /** Waits for the last outcome of every EVICT decision that is on the topic now. */
    static void awaitEveryOutcome(Kafka kafka) {
        List<String> evictions = new KafkaHistory(kafka)
                .decisionList(Span.ALL).stream()
                        .filter(decision -> decision.kind() == Kind.EVICT)
                        .map(Decision::id)
                        .toList();
        Tools.await(
                "every outcome",
                () -> outcomes(kafka).stream()
                        .filter(Outcome::last)
                        .map(Outcome::decisionId)
                        .toList()
                        .containsAll(evictions));
    }

    static List<Outcome> outcomes(Kafka kafka) {
        List<Outcome> outcomes = new ArrayList<>();
        new KafkaHistory(kafka).outcomes(Span.ALL, record -> outcomes.add(record.value()));
        return outcomes;
    }
}
