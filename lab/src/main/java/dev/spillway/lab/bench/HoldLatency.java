package dev.spillway.lab.bench;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.ServiceProcess;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.file.PolicyFiles;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/**
 * From a pod reaching its fence to its HOLD on the topic, with a real collector and ranker. This class plays the kernel: one pod after
 * another grows by 100 MiB a second in the copied files, until it passes the memory.high that the collector wrote there.
 */
final class HoldLatency {
    private static final long STEP_MILLIS = 10;
    private static final int MOST_STEPS = 6_000;
    private static final long STEP_BYTES = MIB;

    /** A held pod leaks past its fence, by about this much before the kernel has all but stopped it. */
    private static final long OVERSHOOT_BYTES = 8 * MIB;

    private static final long ROOM_BYTES = 100 * MIB;

    private final CopiedNode node;
    private final Map<String, Long> holdMillisByUid = new ConcurrentHashMap<>();
    private final long allPodsBytes;

    HoldLatency(CopiedNode node) {
        this.node = node;
        allPodsBytes = number(node.allPods().resolve("memory.current"));
    }

    void measure(Scorecard scorecard, Path folder, Kafka kafka, int holds) throws IOException, InterruptedException {
        double[] millis = new double[holds];
        try (Resources resources = new Resources()) {
            resources
                    .add(ServiceProcess.start(
                            "ranker",
                            folder,
                            Map.of(),
                            List.of("-Xmx512m"),
                            "--bootstrap-servers=" + kafka.bootstrapServers(),
                            "--topic-prefix=" + CopiedNode.TOPIC_PREFIX))
                    .awaitReady();
            resources.add(node.fencingCollector());
            resources.add(new TopicTail<>(kafka, kafka.decisions(), 0, this::note, bad -> {}));
            shrinkThePodsLimit();
            for (int hold = 0; hold < holds; hold++) {
                millis[hold] = (double) leak(node.pods().get(hold));
            }
        }
        scorecard.row(
                Latency.percentile(millis, 0.99) < 500,
                "From a pod reaching its fence to its HOLD, " + holds + " times",
                "p99 " + Math.round(Latency.percentile(millis, 0.99)) + " ms; p50 "
                        + Math.round(Latency.percentile(millis, 0.5)) + " ms; first " + Math.round(millis[0]) + " ms",
                "");
    }

    private void note(Logged<Decision> decision) {
        if (decision.value().kind() == Kind.HOLD) {
            decision.value()
                    .candidates()
                    .forEach(held -> holdMillisByUid.putIfAbsent(held.pod().uid(), System.currentTimeMillis()));
        }
    }

    /** No pod has cache within its request, so the room is the limit less what the pods hold and the reserve. */
    private void shrinkThePodsLimit() throws IOException {
        replace(node.allPods().resolve("memory.stat"), "inactive_file 0\nactive_file 0\nslab_reclaimable 0\n");
        long reserveBytes = PolicyFiles.load("default").base().reserve().of(allPodsBytes);
        replace(node.allPods().resolve("memory.max"), allPodsBytes + reserveBytes + ROOM_BYTES + "\n");
    }

    /** Returns the milliseconds from when it first passed a fence to its HOLD. It then gives everything back. */
    private long leak(Pod pod) throws IOException, InterruptedException {
        Path cgroup = node.cgroupOf(pod);
        Path fence = cgroup.resolve("memory.high");
        long startBytes = number(cgroup.resolve("memory.current"));
        String stat = Files.readString(cgroup.resolve("memory.stat"));
        Tools.await("the fence to settle", () -> Math.abs(number(fence) - startBytes - ROOM_BYTES) < ROOM_BYTES / 3);
        long reachedMillis = 0;
        long grownBytes = 0;
        for (int step = 0; !holdMillisByUid.containsKey(pod.getMetadata().getUid()); step++) {
            if (step == MOST_STEPS) {
                throw new IOException("no HOLD came for " + pod.getMetadata().getName());
            }
            long overBytes = startBytes + grownBytes - number(fence);
            reachedMillis = overBytes > 0 && reachedMillis == 0 ? System.currentTimeMillis() : reachedMillis;
            grownBytes += overBytes < OVERSHOOT_BYTES ? STEP_BYTES : 0;
            grow(cgroup, startBytes, stat, grownBytes);
            Thread.sleep(STEP_MILLIS);
        }
        grow(cgroup, startBytes, stat, 0);
        return requireNonNull(holdMillisByUid.get(pod.getMetadata().getUid())) - reachedMillis;
    }

    private void grow(Path cgroup, long startBytes, String stat, long grownBytes) throws IOException {
        replace(
                cgroup.resolve("memory.stat"),
                Pattern.compile("(?m)^((?:active_)?anon) (\\d+)")
                        .matcher(stat)
                        .replaceAll(line -> "$1 " + (Long.parseLong(line.group(2)) + grownBytes)));
        replace(cgroup.resolve("memory.current"), startBytes + grownBytes + "\n");
        replace(node.allPods().resolve("memory.current"), allPodsBytes + grownBytes + "\n");
    }

    private static void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(file.resolveSibling("next"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The collector empties a copied file before it writes, which never happens to the kernel's. */
    private static long number(Path file) {
        return Long.parseLong(Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .pollInSameThread()
                .until(() -> Files.readString(file).strip(), text -> text.matches("\\d+")));
    }
}
