package dev.spillway.lab.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The QEMU guest, whose kubelet has joined the control plane as the node "guest". Eviction thresholds are the kubelet's defaults. */
public final class Guest implements AutoCloseable {
    private static final Path IMAGE = Tools.HOME.resolve("guest");
    private static final String KUBELET = """
            apiVersion: kubelet.config.k8s.io/v1beta1
            kind: KubeletConfiguration
            address: 127.0.0.1
            port: 16250
            healthzPort: 0
            cgroupDriver: cgroupfs
            containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
            makeIPTablesUtilChains: false
            failSwapOn: false
            """;
    private static final String MEMORY_MANAGER = """
            memoryManagerPolicy: Static
            topologyManagerPolicy: single-numa-node
            reservedMemory: [{numaNode: 1, limits: {memory: 100Mi}}]
            """;

    /** What is booted. Each kernel keeps Debian's defaults, which in 6.12 include MGLRU. */
    public enum Kind {
        LINUX_6_1("6.1", KUBELET),
        LINUX_6_1_WITH_MEMORY_MANAGER("6.1", KUBELET + MEMORY_MANAGER),
        LINUX_6_12("6.12", KUBELET),
        LINUX_6_12_WITH_REMEDIES("6.12", KUBELET),
        /** A changed ConfigMap or Secret would otherwise take over a minute to reach a pod. */
        LINUX_6_12_WITH_QUICK_VOLUMES("6.12", KUBELET + "syncFrequency: 15s\n");

        private final String linux;
        private final String kubelet;

        Kind(String linux, String kubelet) {
            this.linux = linux;
            this.kubelet = kubelet;
        }

        public void build() throws IOException, InterruptedException {
            Child.run(
                    Map.of(),
                    Tools.ROOT.resolve("lab/guest/build").toString(),
                    IMAGE.toString(),
                    Tools.HOME.resolve("bin").toString(),
                    linux);
        }
    }

    private final Path shared;
    private final Child qemu;

    public Guest(Path folder, ControlPlane plane, List<Integer> kafkaPorts, Path images, Kind kind) throws IOException {
        shared = Files.createTempDirectory(folder, "guest-");
        Files.copy(IMAGE.resolve(kind.linux).resolve("load.tar"), shared.resolve("load.tar"));
        Files.createLink(shared.resolve("spillway.tar"), images);
        Files.copy(plane.kubeletKubeconfig(), shared.resolve("kubeconfig"));
        Files.writeString(shared.resolve("kubelet.yaml"), kind.kubelet);
        try (InputStream load = requireNonNull(HeapLoad.class.getResourceAsStream("HeapLoad.class"))) {
            Files.copy(
                    load,
                    Files.createDirectories(shared.resolve(
                                    "classes/" + HeapLoad.class.getPackageName().replace('.', '/')))
                            .resolve("HeapLoad.class"));
        }
        qemu = new Child(
                shared.resolve("qemu.log"),
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        Tools.ROOT.resolve("lab/guest/boot"), IMAGE, kind.linux, shared, plane.port()),
                                kafkaPorts.stream())
                        .map(String::valueOf)
                        .toList());
    }

    /** Returns a new loopback port of this machine that leads to that address in the guest. */
    public int forward(String address, int port) throws IOException {
        int local = Ports.free();
        Files.writeString(Path.of(shared + ".qmp.in"), """
                {"execute": "qmp_capabilities"}
                {"execute": "human-monitor-command", "arguments": {"command-line": "hostfwd_add n tcp:127.0.0.1:%d-%s:%d"}}
                """.formatted(local, address, port), StandardOpenOption.WRITE);
        return local;
    }

    /** The shell command that binds a pod's first container to those NUMA nodes. */
    public static String binding(Pod pod, String mems) {
        return "echo " + mems + " >$(find /sys/fs/cgroup/kubepods -name "
                + WatchedPod.of(pod).containerIds().get(0) + ")/cpuset.mems\n";
    }

    /** Runs shell commands in the guest and returns their output. */
    public String run(String script) throws IOException {
        Path result = shared.resolve("job.out");
        Files.deleteIfExists(result);
        WholeFile.replace(shared.resolve("job.sh"), out -> out.write(script.getBytes(UTF_8)));
        Tools.await("the guest's job", Duration.ofMinutes(6), () -> Files.exists(result));
        return Files.readString(result);
    }

    @Override
    public void close() {
        qemu.close();
    }
}
