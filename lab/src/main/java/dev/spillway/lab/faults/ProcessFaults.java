package dev.spillway.lab.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.replay.Verifier;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.FleetLoad;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.PodFacts;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Topic;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Pods;
import dev.spillway.wire.Codec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Real processes under a reporting fleet. A leak starts with each fault, and its eviction must follow within 30 s of the fault's end. */
final class ProcessFaults {
    private static final double RESUME_SECONDS = 30;
    private static final Duration OUTAGE = Duration.ofSeconds(15);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private interface Fault {
        void strike() throws Exception;
    }

    private final Scorecard scorecard;
    private final Resources resources;
    private final Path folder = Tools.scratch("faults");
    private final BrokerProcess broker;
    private final Kafka kafka;
    private final ControlPlane plane;
    private final Map<String, String> environment;
    private final List<BusyNode> fleet;
    private final FleetLoad load;
    private final List<ServiceProcess> rankers = new ArrayList<>();
    private final List<ServiceProcess> actuators = new ArrayList<>();
    private final List<String> leakers = new ArrayList<>();

    ProcessFaults(Scorecard scorecard, Resources resources, int nodes) throws IOException, InterruptedException {
        this.scorecard = scorecard;
        this.resources = resources;
        System.err.println("Logs are in " + folder);
        broker = resources.add(new BrokerProcess(folder));
        kafka = broker.topics("spillway.", 12);
        plane = resources.add(new ControlPlane(folder));
        plane.installChart("--set=trustSamples=true");
        plane.namespace("apps", "baseline");
        // The API server knows few of these nodes, so the breaker would take ten leaks for the whole fleet.
        Path policy = Files.writeString(
                folder.resolve("policy.yaml"), "breaker: {minNodes: 200}\nbudgets: {namespace: {evictions: 20}}\n");
        environment = Map.of(
                "SPILLWAY_BOOTSTRAP_SERVERS",
                kafka.bootstrapServers(),
                "KUBECONFIG",
                plane.kubeconfigOf("actuator").toString(),
                "SPILLWAY_TRUST_SAMPLES",
                "true",
                "SPILLWAY_POLICY",
                policy.toString());
        rankers.add(start("ranker").awaitReady());
        actuators.addAll(List.of(
                start("actuator", "--enforce").awaitReady(),
                start("actuator", "--enforce").awaitReady()));
        fleet = BusyNode.fleet(nodes, 110, true);
        load = resources.add(new FleetLoad(kafka, fleet)).start((sample, time) -> {});
    }

    private ServiceProcess start(String service, String... flags) throws IOException {
        return resources.add(ServiceProcess.start(
                service, folder, environment, service.equals("collector") ? List.of() : List.of("-Xmx1g"), flags));
    }

    void run(boolean quick) throws Exception {
        if (!quick) {
            // It comes first since it takes a minute, which fills the windows that later rankers have to rebuild.
            killCollector();
        }
        survive("kill -9 of the only ranker, restarted", () -> {
            rankers.remove(0).close();
            rankers.add(start("ranker"));
        });
        survive("kill -9 of the active actuator", this::killActiveActuator);
        survive("undecodable and oversized records on every topic", this::poison);
        if (!quick) {
            survive("a ranker joins", () -> rankers.add(start("ranker")));
            survive("a ranker leaves", () -> rankers.remove(0).child().terminate());
            survive("broker killed and restarted", broker::killAndRestart);
            survive("broker frozen for 15 s", () -> freeze(broker.child()));
            survive("API server killed and restarted", plane::restartApiServer);
            survive("API server frozen for 15 s", () -> freeze(plane.apiServer()));
        }
        load.close();
        audit();
    }

    private void survive(String name, Fault fault) throws Exception {
        BusyNode node = fleet.get(leakers.size());
        String leaker = "leaker-" + leakers.size();
        leakers.add(leaker);
        String uid = plane.run(Pods.named("apps", leaker, node.model().name()).build())
                .getMetadata()
                .getUid();
        PodFacts bystander = node.model().pods().get(4).facts();
        plane.run(Pods.named("apps", bystander.name(), node.model().name()).build());
        load.change(() -> node.leak(leaker, uid));
        // The decision falls due about four seconds into the leak, so the fault comes first.
        Thread.sleep(2_000);
        fault.strike();
        awaitEviction(name, "apps", leaker, System.nanoTime());
        load.change(() -> node.model().pods().removeIf(pod -> pod.facts().uid().equals(uid)));
    }

    private void awaitEviction(String name, String namespace, String pod, long faultEndNanos) {
        try {
            Tools.await(
                    name,
                    PATIENCE,
                    () -> Recording.terminating(plane, namespace).contains(pod));
            double seconds = (System.nanoTime() - faultEndNanos) / 1e9;
            scorecard.row(
                    seconds <= RESUME_SECONDS,
                    name,
                    String.format(Locale.ROOT, "evicted %.0f s after the fault's end", seconds));
        } catch (org.awaitility.core.ConditionTimeoutException e) {
            scorecard.row(false, name, "no eviction within two minutes");
        }
    }

    private void killActiveActuator() throws IOException, InterruptedException {
        ServiceProcess active = actuators.get(actuators.get(0).metric("spillway_assigned_partitions") > 0 ? 0 : 1);
        actuators.remove(active);
        active.close();
    }

    private static void freeze(Child child) throws IOException, InterruptedException {
        child.signal("STOP");
        Thread.sleep(OUTAGE.toMillis());
        child.signal("CONT");
    }

    private void poison() throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = FleetLoad.producer(kafka)) {
            for (Topic<?> topic : List.of(kafka.samples(), kafka.capacity(), kafka.decisions(), kafka.outcomes())) {
                for (byte[] value : List.of("not Avro at all".getBytes(UTF_8), new byte[Codec.MAX_RECORD_BYTES + 1])) {
                    producer.send(new ProducerRecord<>(
                                    topic.name(),
                                    fleet.get(leakers.size() - 1).model().name().getBytes(UTF_8),
                                    value))
                            .get();
                }
            }
        }
        Tools.await(
                "the bad records to be counted",
                () -> rankers.get(0).metric("spillway_bad_records_total") >= 2
                        && actuators.get(0).metric("spillway_bad_records_total") >= 6);
    }

    /** A real collector reads the recording through a link that moves on once a second, and dies as the leak nears the threshold. */
    private void killCollector() throws Exception {
        Trace trace = resources.add(Trace.open(Recording.ARCHIVE));
        Recording.install(trace, plane, "recorded");
        Path root =
                Files.createSymbolicLink(folder.resolve("root"), trace.frames().get(0));
        String[] flags = {"--root=" + root, "--node-name=guest"};
        Map<String, String> own = Map.of(
                "SPILLWAY_BOOTSTRAP_SERVERS",
                kafka.bootstrapServers(),
                "KUBECONFIG",
                plane.kubeconfigOf("collector").toString(),
                "SPILLWAY_TRUST_SAMPLES",
                "true");
        ServiceProcess collector = resources
                .add(ServiceProcess.start("collector", folder, own, List.of(), flags))
                .awaitReady();
        AtomicInteger frame = new AtomicInteger();
        PeriodicTask player = resources.add(new PeriodicTask("frames", Duration.ofSeconds(1), () -> {
            try {
                Files.move(
                        Files.createSymbolicLink(
                                folder.resolve("next"), trace.frames().get(Math.min(58, frame.incrementAndGet()))),
                        root,
                        StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
        Tools.await("the leak", () -> frame.get() >= 29);
        collector.close();
        ServiceProcess second = resources.add(ServiceProcess.start("collector", folder, own, List.of(), flags));
        awaitEviction("kill -9 of a collector, restarted", "recorded", "leaker", System.nanoTime());
        player.close();
        second.close();
    }

    private void audit() {
        KafkaHistory history = new KafkaHistory(kafka);
        List<String> gone = Stream.of("apps", "recorded")
                .flatMap(namespace -> Recording.terminating(plane, namespace).stream())
                .toList();
        scorecard.row(
                gone.stream().allMatch(name -> name.startsWith("leaker")),
                "only the leakers were evicted",
                gone.size() + " pods");
        Map<String, Long> sampleMillis = history.decisionList(Span.ALL).stream()
                .collect(Collectors.toMap(
                        Decision::id, decision -> decision.origin().timeMillis()));
        Map<String, Long> intentAgeMillis = new HashMap<>();
        history.outcomes(Span.ALL, record -> {
            if (record.value().result() == Result.INTENT) {
                intentAgeMillis.merge(
                        requireNonNull(record.value().pod()).name(),
                        record.timeMillis()
                                - sampleMillis.getOrDefault(record.value().decisionId(), 0L),
                        Math::max);
            }
        });
        long oldestMillis = intentAgeMillis.values().stream()
                .mapToLong(Long::longValue)
                .max()
                .orElse(0);
        scorecard.row(
                intentAgeMillis.keySet().containsAll(gone) && oldestMillis <= 30_000,
                "each has its intent, on fresh data",
                "oldest sample " + Units.seconds(oldestMillis / 1e3));
        Verifier.Report report = Verifier.verify(history, Span.ALL);
        report.problems().forEach(System.err::println);
        scorecard.row(
                report.match(),
                "decisions equal an undisturbed replay",
                report.decisionsMatched() + " decisions from " + report.samples() + " samples");
    }
}
