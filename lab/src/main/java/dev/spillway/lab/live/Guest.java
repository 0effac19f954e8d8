package dev.spillway.lab.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.history.WholeFile;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The QEMU guest, whose kubelet has joined the control plane as the node "guest". Eviction thresholds are the kubelet's defaults. */
final class Guest implements AutoCloseable {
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

    private final Path shared;
    private final Child qemu;

    Guest(Path folder, ControlPlane plane, int kafkaPort, Path collectorImage, boolean memoryManager)
            throws IOException {
        Path image = Tools.HOME.resolve("guest");
        shared = Files.createTempDirectory(folder, "guest-");
        Files.copy(image.resolve("load.tar"), shared.resolve("load.tar"));
        Files.copy(collectorImage, shared.resolve("collector.tar"));
        Files.copy(plane.kubeletKubeconfig(), shared.resolve("kubeconfig"));
        Files.writeString(shared.resolve("kubelet.yaml"), KUBELET + (memoryManager ? MEMORY_MANAGER : ""));
        qemu = new Child(
                shared.resolve("qemu.log"),
                Map.of(),
                List.of(
                        Tools.ROOT.resolve("lab/guest/boot").toString(),
                        image.toString(),
                        shared.toString(),
                        "" + plane.port(),
                        "" + kafkaPort));
    }

    /** Runs shell commands in the guest and returns their output. */
    String run(String script) throws IOException {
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
