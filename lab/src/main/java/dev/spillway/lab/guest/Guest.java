package dev.spillway.lab.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The QEMU guest: Debian with Linux 6.12 and systemd, whose kubelet joins a control plane as the node "guest". The kubelet and
 * containerd use the systemd cgroup driver. Eviction thresholds are the kubelet's defaults, and the kernel's settings are Debian's, less NUMA balancing.
 */
public final class Guest implements AutoCloseable {
    private static final Path IMAGE = Tools.HOME.resolve("systemd-guest");
    public static final Path BUSYBOX = IMAGE.resolve("kernel/bin/busybox");
    private static final int CPUS = 2;
    private static final Duration PATIENCE = Duration.ofMinutes(35);
    private static final String KUBELET = """
            apiVersion: kubelet.config.k8s.io/v1beta1
            kind: KubeletConfiguration
            address: 127.0.0.1
            port: 16250
            healthzPort: 0
            cgroupDriver: systemd
            containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
            makeIPTablesUtilChains: false
            failSwapOn: false
            """;

    public static final String MEMORY_QOS = "featureGates: {MemoryQoS: true}\n";

    /**
     * The shell command that keeps that slice on one CPU. QEMU 7.2 can go on running old code on one CPU after the other has patched it, which is
     * what a JVM does as it warms up. The JVM then crashes, and as a container's first process it exits with 127.
     */
    public static String onOneCpu(String slice) {
        return "systemctl set-property --runtime " + slice + " AllowedCPUs=1\n";
    }

    public static void build() throws IOException, InterruptedException {
        Child.run(
                Map.of(),
                Tools.ROOT.resolve("lab/guest/build").toString(),
                IMAGE.toString(),
                Tools.HOME.resolve("bin").toString());
    }

    private final Path shared;
    private final Child qemu;

    /** It can reach those loopback ports of this machine. It has no kubelet until it joins a control plane. */
    public Guest(Path folder, List<Integer> ports) throws IOException {
        shared = Files.createTempDirectory(folder, "guest-");
        qemu = new Child(
                shared.resolve("qemu.log"),
                Map.of(),
                Stream.concat(Stream.of(Tools.ROOT.resolve("lab/guest/boot"), IMAGE, shared), ports.stream())
                        .map(String::valueOf)
                        .toList());
    }

    /** Imports the workloads' image and those archives, and starts the kubelet with those settings. Returns when the node is ready. */
    public void join(ControlPlane plane, String kubeletSettings, Path... images) throws IOException {
        Files.copy(IMAGE.resolve("load.tar"), shared.resolve("load.tar"));
        for (Path archive : images) {
            Files.createLink(shared.resolve(archive.getFileName()), archive);
        }
        Files.copy(plane.kubeletKubeconfig(), shared.resolve("kubeconfig"));
        Files.writeString(shared.resolve("kubelet.yaml"), KUBELET + kubeletSettings);
        runChecked(
                "systemctl start containerd; for image in /out/*.tar; do ctr -n k8s.io images import $image; done; systemctl start kubelet");
        Tools.await(
                "the guest's kubelet",
                PATIENCE,
                () -> plane.admin().nodes().withName("guest").isReady());
    }

    /** What the guest sees as /out. */
    public Path shared() {
        return shared;
    }

    /** How long each of the guest's CPUs has waited for a core of this machine since it booted, on average. */
    public double hostWaitSeconds() throws IOException {
        long nanos = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + qemu.process().pid() + "/task"))) {
            for (Path thread : threads.toList()) {
                nanos += cpuWaitNanos(thread);
            }
        }
        return nanos / 1e9 / CPUS;
    }

    /** 0 for QEMU's other threads, which may have ended by now. */
    private static long cpuWaitNanos(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).startsWith("CPU ")
                    ? Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).split(" ", -1)[1])
                    : 0;
        } catch (IOException e) {
            return 0;
        }
    }

    public void restartKubelet(String settings) throws IOException {
        Files.writeString(shared.resolve("kubelet.yaml"), KUBELET + settings);
        // A kubelet without MemoryQoS would leave these as one with it set them.
        runChecked("""
                systemctl stop kubelet
                for slice in kubepods kubepods-burstable; do systemctl set-property --runtime $slice.slice MemoryMin=0; done
                systemctl start kubelet
                """);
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

    /** The shell command that sets properties of a pod's first container. systemd would undo a write to its cgroup. */
    static String setting(Pod pod, String properties) {
        String id =
                pod.getStatus().getContainerStatuses().get(0).getContainerID().replace("containerd://", "");
        return "systemctl set-property --runtime cri-containerd-" + id + ".scope " + properties + "\n";
    }

    /** Like {@link #run}, but throws as soon as a command fails. */
    public String runChecked(String script) throws IOException {
        String output = run("set -e\n" + script + "\necho done");
        if (!output.endsWith("done\n")) {
            throw new IOException("in the guest, `" + script.strip() + "` failed: " + output.strip());
        }
        return output.substring(0, output.length() - "done\n".length()).strip();
    }

    /** Returns the guest's uptime, in seconds, as the script began. */
    public double runAndTime(String script) throws IOException {
        return Double.parseDouble(runChecked("read -r uptime _ </proc/uptime\n" + script + "\necho $uptime"));
    }

    /** Runs shell commands in the guest and returns their output. */
    public String run(String script) throws IOException {
        Path result = shared.resolve("job.out");
        Files.deleteIfExists(result);
        WholeFile.replace(shared.resolve("job.sh"), out -> out.write(script.getBytes(UTF_8)));
        Tools.await("the guest's job", PATIENCE, () -> Files.exists(result));
        return Files.readString(result);
    }

    @Override
    public void close() {
        qemu.close();
    }
}
