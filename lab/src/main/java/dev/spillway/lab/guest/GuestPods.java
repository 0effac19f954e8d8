package dev.spillway.lab.guest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Starts and removes the guest's pods, and follows them in the API server and in the kernel. One pod at a time has each name. */
public final class GuestPods implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(4);

    /** A deletion or an eviction, as it was first seen. */
    private record Stop(long nanos, long graceSeconds) {}

    private final ControlPlane plane;
    private final Guest guest;
    private final Path readingsFile;
    private final SharedIndexInformer<Pod> informer;
    private final Map<String, String> uidsByName = new ConcurrentHashMap<>();
    private final Map<String, Pod> lastSeenByUid = new ConcurrentHashMap<>();
    private final Map<String, Stop> stopsByUid = new ConcurrentHashMap<>();
    private final Map<String, Long> exitNanosByUid = new ConcurrentHashMap<>();
    private long forgottenBytes;

    public GuestPods(ControlPlane plane, Guest guest) throws IOException {
        this.plane = plane;
        this.guest = guest;
        readingsFile = Files.createFile(guest.shared().resolve("readings.txt"));
        guest.runChecked("systemctl start lab-watch");
        informer = plane.admin().pods().inAnyNamespace().inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                see(pod);
            }

            @Override
            public void onUpdate(Pod old, Pod pod) {
                see(pod);
            }

            @Override
            public void onDelete(Pod pod, boolean stale) {
                see(pod);
            }
        });
    }

    private void see(Pod pod) {
        String uid = pod.getMetadata().getUid();
        if (pod.getMetadata().getDeletionGracePeriodSeconds() != null) {
            stopsByUid.putIfAbsent(
                    uid, new Stop(System.nanoTime(), pod.getMetadata().getDeletionGracePeriodSeconds()));
        }
        exitOf(pod).ifPresent(exit -> exitNanosByUid.putIfAbsent(uid, System.nanoTime()));
        lastSeenByUid.put(uid, pod);
    }

    private static Optional<ContainerStateTerminated> exitOf(Pod pod) {
        return pod.getStatus().getContainerStatuses().stream()
                .findFirst()
                .map(status -> status.getState().getTerminated());
    }

    /** Returns when they all run. */
    public void create(List<Pod> pods) throws IOException {
        List<String> names =
                pods.stream().map(pod -> pod.getMetadata().getName()).toList();
        for (Pod pod : pods) {
            uidsByName.put(
                    pod.getMetadata().getName(),
                    plane.admin().resource(pod).create().getMetadata().getUid());
        }
        for (String name : names) {
            Tools.await(
                    name + " to start",
                    PATIENCE,
                    () -> !"Pending".equals(get(name).getStatus().getPhase()));
            if (!isRunning(name)) {
                throw new IOException(name + " did not start: " + ending(name));
            }
        }
    }

    /** Binds them and lets them warm up, which a guard may cut short. Bound pods share a CPU unless they are neighbours, as a large node has CPUs to spare. */
    public void warm(List<Workload> workloads) throws IOException {
        StringBuilder script = new StringBuilder();
        for (Workload workload : workloads) {
            Pod pod = get(workload.name());
            if (!workload.mems().isEmpty()) {
                String cpus = Neighbours.ALL.contains(workload) ? "0" : "1";
                script.append(Guest.setting(pod, "AllowedMemoryNodes=" + workload.mems() + " AllowedCPUs=" + cpus));
            }
            script.append("ln -s /sys/fs/cgroup/kubepods.slice/%s*pod%s.slice /run/lab/cgroup-%s\n"
                    .formatted(
                            "Guaranteed".equals(pod.getStatus().getQosClass()) ? "" : "*/",
                            pod.getMetadata().getUid().replace('-', '_'),
                            workload.name()));
        }
        forgetReadings();
        guest.runChecked(script + ": >/run/lab/pinned");
        for (Workload workload : workloads) {
            Tools.await(
                    workload.name() + " to be warm",
                    PATIENCE,
                    () -> !isRunning(workload.name())
                            || readings().last(workload.name()).orElseThrow().work() >= 0);
        }
        guest.runChecked("rm /run/lab/pinned");
    }

    /** Kills them and drops their page cache, so that the next run starts as this one did. The kubelet tidies up meanwhile. */
    public void remove(List<String> names) throws IOException {
        guest.run("dmesg -c >>/out/dmesg.txt; cd /run/lab; rm -f go pinned; for name in " + String.join(" ", names)
                + """
                ; do
                  echo 1 >cgroup-$name/cgroup.kill
                  echo 3G >cgroup-$name/memory.reclaim
                  rm -f cgroup-$name progress-$name ballast-$name
                done
                """);
        for (String name : names) {
            if (uidsByName.containsKey(name)) {
                plane.admin().resource(get(name)).withGracePeriod(0).delete();
                uidsByName.remove(name);
            }
        }
    }

    public void deleteGracefully(String name) {
        plane.admin().resource(get(name)).delete();
    }

    public boolean isRunning(String name) {
        return uidsByName.containsKey(name)
                && "Running".equals(get(name).getStatus().getPhase())
                && get(name).getMetadata().getDeletionTimestamp() == null
                && exitCode(name).isEmpty();
    }

    /** True if it ended, was evicted or lost a process to the kernel. */
    public boolean wasHarmed(String name, Readings readings) {
        return !isRunning(name)
                || readings.first(name, now -> now.oomKills() > 0).isPresent();
    }

    /** Has a leak that has not begun take that much memory now. */
    public void addBallast(String name, long mebibytes) throws IOException {
        guest.run("cd /run/lab; echo %d >ballast-%s; timeout 20 sh -c 'while [ -e ballast-%2$s ]; do sleep 0.2; done'"
                .formatted(mebibytes, name));
    }

    public Optional<Integer> exitCode(String name) {
        return exitOf(get(name)).map(ContainerStateTerminated::getExitCode);
    }

    public String ending(String name) {
        Pod pod = get(name);
        Stop stop = stopsByUid.get(uid(name));
        Long exitNanos = exitNanosByUid.get(uid(name));
        String exit = exitOf(pod)
                .map(state -> "exit " + state.getExitCode() + " (" + state.getReason() + ")")
                .orElse("still running");
        String kubelet = pod.getStatus().getReason() == null
                ? ""
                : ", by the kubelet: " + pod.getStatus().getReason();
        return stop == null || exitNanos == null || exitNanos < stop.nanos()
                ? exit + kubelet
                : exit + " after " + Scorecard.seconds((exitNanos - stop.nanos()) / 1e9) + " of its "
                        + stop.graceSeconds() + " s";
    }

    public String uid(String name) {
        return requireNonNull(uidsByName.get(name), name);
    }

    private Pod get(String name) {
        return requireNonNull(lastSeenByUid.get(uid(name)), name);
    }

    /** Those since the last pods were bound. */
    public Readings readings() throws IOException {
        return Readings.parse(unforgottenText());
    }

    /** Returns the readings since that uptime, when they pass the test or span that many seconds. */
    public Readings awaitReadings(double startSeconds, int seconds, Predicate<Readings> test) throws IOException {
        Tools.await("the guest's readings", Duration.ofSeconds(seconds + 120L), () -> {
            Readings readings = readings().since(startSeconds);
            return readings.endSeconds() >= startSeconds + seconds || test.test(readings);
        });
        return readings().since(startSeconds);
    }

    private void forgetReadings() throws IOException {
        forgottenBytes += unforgottenText().lastIndexOf('\n') + 1;
    }

    private String unforgottenText() throws IOException {
        try (InputStream in = Files.newInputStream(readingsFile)) {
            in.skipNBytes(forgottenBytes);
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        informer.close();
    }
}
