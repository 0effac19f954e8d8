package dev.spillway.lab.bench;

import dev.spillway.cli.demo.Ports;
import dev.spillway.lab.guest.AgentUse;
import dev.spillway.lab.guest.CollectorPod;
import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.guest.Workload;
import dev.spillway.lab.rig.BrokerProcess;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Units;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Collectors;

/** The collector's {@link Footprint} on the kernel's own files, which only the guest may have. Each pod is a cgroup with one sleeping process. */
final class GuestFootprint {
    private static final String POD = """
            cgroup=/sys/fs/cgroup/%s
            mkdir $cgroup; echo +memory +cpuset >$cgroup/cgroup.subtree_control; mkdir $cgroup/cri-containerd-%s.scope
            sh -c "echo 0 >$cgroup/cri-containerd-%2$s.scope/cgroup.procs; exec sleep infinity" >/dev/null 2>&1 &
            """;
    private static final String ALL_PODS = """
            systemctl set-property --runtime lab.slice AllowedMemoryNodes=0-1
            mkdir /sys/fs/cgroup/kubepods.slice
            echo +memory +cpuset >/sys/fs/cgroup/kubepods.slice/cgroup.subtree_control
            """;
    private static final String START = """
            cd /usr/local/spillway
            cp /out/exporter /out/busybox .
            mkdir -p /run/spillway
            ./exporter --web.listen-address=127.0.0.1:9100 --no-collector.systemd >/out/exporter.log 2>&1 &
            KUBECONFIG=/out/kubeconfig MALLOC_ARENA_MAX=1 taskset -c 1 %s @jvm.options -cp 'lib/*' dev.spillway.collector.CollectorCommand --remedies \\
              --remedy-dir=/run/spillway --http=127.0.0.1:9471 --node-name=%s --bootstrap-servers=%s >/out/collector.log 2>&1 &
            timeout 600 sh -c 'until [ $(ls /run/spillway/fences 2>/dev/null | wc -l) = %d ]; do sleep 3; done'
            timeout 600 sh -c 'until ./busybox wget -qO/dev/null http://127.0.0.1:9471/readyz; do sleep 3; done'
            """;

    /** Once a second, as far as the emulated node_exporter can answer that often. It fails if the collector is then not publishing. */
    private static final String SCRAPE = """
            cd /usr/local/spillway
            for second in $(seq %d); do
              sleep 1 &
              ./busybox wget -qO/dev/null http://127.0.0.1:9100/metrics
              [ $((second %% 10)) != 0 ] || ./busybox wget -qO/dev/null http://127.0.0.1:9471/metrics
              wait $!
            done
            ./busybox wget -qO/dev/null http://127.0.0.1:9471/readyz
            """;

    private GuestFootprint() {}

    /** CPU is taken over that many seconds, after as many to warm up. */
    static void measure(Scorecard scorecard, Path folder, ControlPlane plane, CopiedNode node, int seconds)
            throws Exception {
        Guest.build();
        try (Resources resources = new Resources().closedOnExit()) {
            int port = Ports.free();
            String servers = ControlPlane.GUEST_SIDE_HOST + ":" + port;
            Guest guest = resources.add(new Guest(folder, List.of(plane.port(), port)));
            BrokerProcess broker = resources.add(BrokerProcess.withListener(
                    Files.createDirectory(folder.resolve("guest")), List.of("-Xmx512m"), port, servers));
            broker.awaitServing();
            broker.topics("spillway.", 1);
            CollectorPod.install(guest, Files.writeString(folder.resolve("policy.yaml"), "extends: default\n"));
            Files.copy(
                    Path.of(Tools.program("prometheus-node-exporter")),
                    guest.shared().resolve("exporter"),
                    StandardCopyOption.COPY_ATTRIBUTES);
            Files.copy(Guest.BUSYBOX, guest.shared().resolve("busybox"), StandardCopyOption.COPY_ATTRIBUTES);
            Files.writeString(
                    guest.shared().resolve("kubeconfig"),
                    Files.readString(plane.kubeconfigOfCollectorOn(CopiedNode.NAME))
                            .replace("127.0.0.1", ControlPlane.GUEST_SIDE_HOST));
            guest.runChecked(node.pods().stream()
                    .map(pod -> POD.formatted(
                            node.root().resolve("sys/fs/cgroup").relativize(node.cgroupOf(pod)),
                            pod.getStatus()
                                    .getContainerStatuses()
                                    .get(0)
                                    .getContainerID()
                                    .replace("containerd://", "")))
                    .collect(Collectors.joining("", ALL_PODS, "")));
            guest.runChecked(START.formatted(Workload.JAVA, CopiedNode.NAME, servers, CopiedNode.PODS)
                    + SCRAPE.formatted(seconds));
            compare(scorecard, guest, seconds);
        }
    }

    private static void compare(Scorecard scorecard, Guest guest, int seconds) throws IOException {
        AgentUse collectorBefore = AgentUse.of(guest, "java");
        AgentUse exporterBefore = AgentUse.of(guest, "exporter");
        guest.runChecked(SCRAPE.formatted(seconds));
        AgentUse collector = AgentUse.of(guest, "java");
        AgentUse exporter = AgentUse.of(guest, "exporter");
        scorecard.row(
                collector.rssBytes() <= Footprint.MOST_BYTES
                        && collector.coresSince(collectorBefore) <= exporter.coresSince(exporterBefore),
                "A collector with fences, on " + CopiedNode.PODS + " real cgroups in the guest",
                collector.since(collectorBefore),
                "node_exporter " + exporter.since(exporterBefore) + ", scraped " + seconds + " times in "
                        + Units.seconds(exporter.uptimeSeconds() - exporterBefore.uptimeSeconds()));
    }
}
