package dev.spillway.lab.bench;

import static dev.spillway.model.Units.MIB;

import dev.spillway.cli.demo.Ports;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodFacts;
import dev.spillway.model.Units;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Collector processes that watch 110 real pod objects, beside node_exporter, which is scraped once
 * a second. The kernel's files are a recording's, copied to 110 pods, since this machine may have no pod cgroups.
 */
final class Footprint {
    static final int SECTIONS_A_DAY = 8_640;

    private static final int PODS = 110;
    private static final int SECTIONS_A_NEW_POD = 20;

    private final Path folder;
    private final Kafka kafka;
    private final ControlPlane plane;
    private final Deque<Pod> pods = new ArrayDeque<>();
    private final Path root;
    private final Path template;
    private int podsMade;

    Footprint(Path folder, BrokerProcess broker, ControlPlane plane) throws IOException {
        this.folder = folder;
        this.plane = plane;
        kafka = broker.topics("footprint.", 1);
        root = folder.resolve("root");
        try (Trace trace = Trace.open(Recording.ARCHIVE)) {
            PathUtils.copyDirectory(trace.frames().get(1), root);
        }
        Files.delete(root.resolve("proc/uptime"));
        Files.createSymbolicLink(root.resolve("proc/uptime"), Path.of("/proc/uptime"));
        template = firstChild(root.resolve("sys/fs/cgroup/kubepods.slice"), "kubepods-pod");
        plane.namespace("busy", "baseline");
        while (pods.size() < PODS) {
            addPod();
        }
    }

    void measure(Scorecard scorecard, int seconds, int sections) throws Exception {
        String sideBySide;
        String baselines;
        try (Resources resources = new Resources()) {
            List<ServiceProcess> collectors = List.of(
                    resources.add(collector("--root=" + root)),
                    resources.add(collector(
                            "--root=" + root,
                            "--remedies",
                            "--policy=gentle",
                            "--remedy-dir=" + Files.createDirectories(folder.resolve("notes")))));
            int port = Ports.free();
            Child exporter = resources.add(new Child(
                    folder.resolve("exporter.log"),
                    Map.of(),
                    List.of(
                            Tools.program("prometheus-node-exporter"),
                            "--web.listen-address=127.0.0.1:" + port,
                            "--no-collector.systemd")));
            List<Child> children = Stream.concat(collectors.stream().map(ServiceProcess::child), Stream.of(exporter))
                    .toList();
            double[] percents = cpuPercents(children, collectors, port, seconds);
            scorecard.row(
                    percents[0] <= percents[2],
                    "Collector CPU",
                    String.format(Locale.ROOT, "%.1f%% of a core; with remedies %.1f%%", percents[0], percents[1]),
                    String.format(Locale.ROOT, "node_exporter %.1f%%", percents[2]));
            sideBySide = "; after " + 2 * seconds + " s with no churn " + rss(children.get(0)) + ", with remedies "
                    + rss(children.get(1));
            baselines = "node_exporter " + rss(exporter);
        }
        double[] bytes = rssThroughADay(sections);
        scorecard.row(
                bytes[1] <= 96 * MIB && bytes[1] <= 1.03 * bytes[0],
                "Collector RSS, " + PODS + " pods, after " + sections + " pod sections and " + (podsMade - PODS)
                        + " new pods",
                Units.bytes(bytes[1]) + ", half-way " + Units.bytes(bytes[0]) + sideBySide,
                baselines);
    }

    private ServiceProcess collector(String... flags) throws IOException {
        return ServiceProcess.start(
                        "collector",
                        folder,
                        plane.podEnvironmentOfCollectorOn("busy"),
                        List.of(),
                        Stream.concat(
                                        Stream.of(
                                                "--bootstrap-servers=" + kafka.bootstrapServers(),
                                                "--topic-prefix=footprint.",
                                                "--node-name=busy"),
                                        Stream.of(flags))
                                .toArray(String[]::new))
                .awaitReady();
    }

    /** Over that many seconds, after as many to warm up. */
    private static double[] cpuPercents(
            List<Child> children, List<ServiceProcess> collectors, int exporterPort, int seconds)
            throws IOException, InterruptedException {
        double[] used = new double[children.size()];
        for (int half = 0; half < 2; half++) {
            for (int second = 0; second < seconds; second++) {
                Thread.sleep(1_000);
                Tools.get(exporterPort, "/metrics");
                for (ServiceProcess collector : second % 10 == 0 ? collectors : List.<ServiceProcess>of()) {
                    Tools.get(collector.port(), "/metrics");
                }
            }
            Arrays.setAll(used, i -> Usage.cpuSeconds(children.get(i).process().pid()) - used[i]);
        }
        return Arrays.stream(used).map(cpuSeconds -> 100 * cpuSeconds / seconds).toArray();
    }

    /** Plays frames that are ten seconds apart as fast as it reads them, while pods are replaced. Gives the RSS half-way and at the end. */
    private double[] rssThroughADay(int sections) throws IOException, InterruptedException {
        Path trace = Files.createDirectories(folder.resolve("day"));
        Files.writeString(trace.resolve("pods.json"), "{\"items\": []}");
        for (int frame = 0; frame < sections; frame++) {
            Path proc = Files.createDirectories(trace.resolve(frame + "/proc"));
            Files.createSymbolicLink(proc.resolveSibling("sys"), root.resolve("sys"));
            for (String name : List.of("meminfo", "zoneinfo", "vmstat", "pressure", "sys")) {
                Files.createSymbolicLink(proc.resolve(name), root.resolve("proc/" + name));
            }
            Files.writeString(proc.resolve("uptime"), 1_000 + 10 * frame + " 0");
        }
        try (ServiceProcess collector = collector("--trace=" + trace, "--interval=10ms")) {
            double[] bytes = new double[2];
            for (int half = 0; half < 2; half++) {
                int goal = sections * (half + 1) / 2;
                Tools.await("the collector's day", Duration.ofMinutes(15), () -> {
                    Thread.sleep(400);
                    double done = collector.metric("spillway_collector_samples_total{result=\"published\"");
                    while (podsMade - PODS < (int) done / SECTIONS_A_NEW_POD) {
                        replaceAPod();
                    }
                    return done >= goal;
                });
                bytes[half] = Usage.rssBytes(collector.child().process().pid());
            }
            return bytes;
        }
    }

    private void replaceAPod() throws IOException {
        Pod oldest = pods.remove();
        plane.admin().resource(oldest).withGracePeriod(0).delete();
        PathUtils.deleteDirectory(cgroupOf(oldest));
        addPod();
    }

    private void addPod() throws IOException {
        PodFacts model = new BusyNode("node-" + podsMade++, 2, false)
                .model()
                .pods()
                .get(1)
                .facts();
        String container = firstChild(template, "cri-containerd-")
                .getFileName()
                .toString()
                .replaceAll("cri-containerd-|\\.scope", "");
        Pod pod =
                plane.run(Pods.requesting(Pods.named("busy", model.name() + "-" + podsMade, "busy"), "1Gi", "1", false)
                        .editMetadata()
                        .withLabels(model.labels())
                        .endMetadata()
                        .editSpec()
                        .editFirstContainer()
                        .withEnv(IntStream.range(0, 20)
                                .mapToObj(i -> new EnvVarBuilder()
                                        .withName("SETTING_" + i)
                                        .withValue("value-of-setting-" + i)
                                        .build())
                                .toList())
                        .endContainer()
                        .endSpec()
                        .withNewStatus()
                        .addNewContainerStatus()
                        .withName("main")
                        .withContainerID("containerd://" + container)
                        .endContainerStatus()
                        .endStatus()
                        .build());
        PathUtils.copyDirectory(template, cgroupOf(pod));
        pods.add(pod);
    }

    private Path cgroupOf(Pod pod) {
        return template.resolveSibling(
                "kubepods-pod" + pod.getMetadata().getUid().replace('-', '_') + ".slice");
    }

    private static Path firstChild(Path parent, String prefix) throws IOException {
        try (Stream<Path> children = Files.list(parent)) {
            return children.filter(child -> child.getFileName().toString().startsWith(prefix))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static String rss(Child child) {
        return Units.bytes(Usage.rssBytes(child.process().pid()));
    }
}
