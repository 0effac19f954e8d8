package dev.spillway.lab.guest;

import static dev.spillway.model.Units.MIB;

import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.file.PathUtils;

/**
 * This checkout's collector in the guest, with the script that lifts its fences beside it. The pod has the chart's account, priority,
 * resources and mounts. It runs from files and not from an image, which the guest would take minutes to import, and only the lab restarts it.
 */
public final class CollectorPod {
    public static final String NAME = "collector";

    private static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata: {namespace: spillway, name: collector, labels: {app.kubernetes.io/name: spillway}}
            spec:
              nodeName: guest
              hostNetwork: true
              dnsPolicy: Default
              restartPolicy: Never
              serviceAccountName: spillway-collector
              priorityClassName: system-node-critical
              volumes:
                - {name: usr, hostPath: {path: /usr}}
                - {name: out, hostPath: {path: /out}}
                - {name: proc, hostPath: {path: /proc}}
                - {name: sys, hostPath: {path: /sys}}
                - {name: cgroup, hostPath: {path: /sys/fs/cgroup}}
                - {name: remedies, hostPath: {path: /run/spillway, type: DirectoryOrCreate}}
              containers:
                - name: collector
                  image: localhost/load:1
                  workingDir: /usr/local/spillway
                  command: [sh, -c, "exec %s @jvm.options -cp 'lib/*' dev.spillway.collector.CollectorCommand >>/out/collector.log 2>&1"]
                  resources: {requests: {cpu: 50m, memory: 192Mi}, limits: {memory: 192Mi}}
                  securityContext: {capabilities: {drop: [ALL]}}
                  env:
                    - {name: MALLOC_ARENA_MAX, value: "1"}
                    - {name: KUBERNETES_SERVICE_HOST, value: %2$s}
                    - {name: KUBERNETES_SERVICE_PORT, value: "%3$d"}
                    - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: "%2$s:%4$d"}
                    - {name: SPILLWAY_ROOT, value: /host}
                    - {name: SPILLWAY_STATE_DIR, value: /tmp}
                    - {name: SPILLWAY_NODE_NAME, value: guest}
                    - {name: SPILLWAY_REMEDIES, value: "true"}
                    - {name: SPILLWAY_POLICY, value: policy.yaml}
                  volumeMounts: %5$s
                - name: lift-fences
                  image: localhost/load:1
                  workingDir: /usr/local/spillway
                  command: [sh, -c, "exec sh lift-fences.sh /run/spillway >>/out/collector.log 2>&1"]
                  resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {memory: 16Mi}}
                  securityContext: {capabilities: {drop: [ALL]}}
                  volumeMounts: %5$s
            """;
    private static final String MOUNTS = """
            [{name: usr, mountPath: /usr, readOnly: true}, {name: out, mountPath: /out}, {name: remedies, mountPath: /run/spillway}, \
            {name: proc, mountPath: /host/proc, readOnly: true}, {name: sys, mountPath: /host/sys, readOnly: true}, \
            {name: cgroup, mountPath: /host/sys/fs/cgroup}]""";

    /** By then the JVM has loaded what it needs, and listed the pods. */
    private static final int WARM_SAMPLES = 10;

    /** More than the neighbours leave of their NUMA node, and less than they leave of the machine. */
    private static final long BOUND_FENCE_BYTES = 1_100 * MIB;

    private final Guest guest;
    private final GuestPods pods;
    private final KafkaHistory history;
    private final Pod pod;

    CollectorPod(Guest guest, GuestPods pods, KafkaHistory history, int apiPort, int kafkaPort) {
        this.guest = guest;
        this.pods = pods;
        this.history = history;
        pod = Serialization.unmarshal(
                POD.formatted(Workload.JAVA, ControlPlane.GUEST_SIDE_HOST, apiPort, kafkaPort, MOUNTS), Pod.class);
    }

    /** Puts its files on the guest's disk, from where a starving node has to read them back. */
    public static void install(Guest guest, Path policy) throws IOException {
        Path folder = Files.createDirectories(guest.shared().resolve("spillway"));
        PathUtils.copyDirectory(Tools.ROOT.resolve("collector/target/lib"), folder.resolve("lib"));
        PathUtils.copyFileToDirectory(
                Tools.ROOT.resolve("collector/target/spillway-collector.jar"), folder.resolve("lib"));
        PathUtils.copyFileToDirectory(Tools.ROOT.resolve("collector/src/main/jib/app/jvm.options"), folder);
        PathUtils.copyFileToDirectory(Tools.ROOT.resolve("k8s/chart/files/lift-fences.sh"), folder);
        PathUtils.copyFileToDirectory(policy, folder);
        guest.runChecked("cp -r /out/spillway /usr/local");
    }

    /** Does nothing while it runs. */
    public void start() throws IOException {
        if (pods.isRunning(NAME)) {
            return;
        }
        pods.remove(List.of(NAME));
        Span since = new Span(System.currentTimeMillis(), Span.ALL.toMillis(), Set.of());
        pods.create(List.of(pod));
        Tools.await("the collector's samples", Duration.ofMinutes(5), () -> {
            Thread.sleep(2_000);
            AtomicInteger samples = new AtomicInteger();
            history.samples(since, sample -> samples.incrementAndGet());
            return samples.get() >= WARM_SAMPLES || !pods.isRunning(NAME);
        });
        if (!pods.isRunning(NAME)) {
            throw new IOException("the collector ended; see " + guest.shared().resolve("collector.log"));
        }
    }

    /** As in KILL, STOP or CONT. Returns the guest's uptime. */
    public double signal(String name) throws IOException {
        return guest.runAndTime("kill -" + name + " $(pidof java)");
    }

    /** A kubelet binds a pod before it starts. The lab does so afterwards, and the collector must read it again to see that. */
    public void awaitFence(Workload workload) {
        long mostBytes = workload.mems().isEmpty() ? Long.MAX_VALUE : BOUND_FENCE_BYTES;
        Tools.await("the fence of " + workload.name(), () -> {
            long bytes = pods.readings().last(workload.name()).orElseThrow().fenceBytes();
            return bytes > 0 && bytes < mostBytes;
        });
    }
}
