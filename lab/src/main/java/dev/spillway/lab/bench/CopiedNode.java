package dev.spillway.lab.bench;

import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodFacts;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * A calm node of 110 real pod objects, for a real collector. Its kernel's files are a recording's, with the machine made 128 times as large
 * and one pod's cgroup copied for every pod, since no cgroup may be written outside the guest.
 */
final class CopiedNode {
    static final int PODS = 110;
    static final String TOPIC_PREFIX = "node.";

    static final String NAME = "busy";

    private static final int SCALE = 128;
    private static final Pattern FIGURE = Pattern.compile("(?<!Node )(?<!cpu: )\\b\\d+\\b");

    private final Path folder;
    private final Kafka kafka;
    private final ControlPlane plane;
    private final Deque<Pod> pods = new ArrayDeque<>();
    private final Path root;
    private final Path template;
    private int podsMade;

    CopiedNode(Path folder, Kafka kafka, ControlPlane plane) throws IOException {
        this.folder = folder;
        this.kafka = kafka;
        this.plane = plane;
        root = folder.resolve("root");
        try (Trace trace = Trace.open(Recording.ARCHIVE)) {
            PathUtils.copyDirectory(trace.frames().get(1), root);
        }
        Files.delete(root.resolve("proc/uptime"));
        Files.createSymbolicLink(root.resolve("proc/uptime"), Path.of("/proc/uptime"));
        for (String file : List.of(
                "proc/meminfo",
                "proc/zoneinfo",
                "sys/devices/system/node/node0/meminfo",
                "sys/devices/system/node/node1/meminfo")) {
            Path path = root.resolve(file);
            Files.writeString(
                    path,
                    FIGURE.matcher(Files.readString(path))
                            .replaceAll(found -> "" + SCALE * Long.parseLong(found.group())));
        }
        template = firstChild(allPods(), "kubepods-pod");
        for (Path file : List.of(
                template.resolve("memory.max"),
                template.resolve("memory.high"),
                allPods().resolve("memory.high"))) {
            Files.writeString(file, "max\n");
        }
        plane.namespace(NAME, "baseline");
        while (pods.size() < PODS) {
            addPod();
        }
    }

    Path root() {
        return root;
    }

    /** The cgroup above every pod's. */
    Path allPods() {
        return root.resolve("sys/fs/cgroup/kubepods.slice");
    }

    List<Pod> pods() {
        return List.copyOf(pods);
    }

    int podsReplaced() {
        return podsMade - PODS;
    }

    /** Returns once it has fenced every pod. */
    ServiceProcess fencingCollector() throws IOException {
        Path notes = Files.createTempDirectory(folder, "notes");
        ServiceProcess collector = collector("--root=" + root, "--remedies", "--remedy-dir=" + notes);
        Tools.await("every fence", () -> notes.resolve("fences").toFile().list().length == PODS);
        return collector;
    }

    ServiceProcess collector(String... flags) throws IOException {
        return ServiceProcess.start(
                        "collector",
                        folder,
                        plane.podEnvironmentOfCollectorOn(NAME),
                        List.of(),
                        Stream.concat(
                                        Stream.of(
                                                "--bootstrap-servers=" + kafka.bootstrapServers(),
                                                "--topic-prefix=" + TOPIC_PREFIX,
                                                "--node-name=" + NAME),
                                        Stream.of(flags))
                                .toArray(String[]::new))
                .awaitReady();
    }

    void replaceAPod() throws IOException {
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
        Pod pod = plane.run(Pods.requesting(Pods.named(NAME, model.name() + "-" + podsMade, NAME), "256Mi", "1", false)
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

    Path cgroupOf(Pod pod) {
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
}
