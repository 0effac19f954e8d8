package dev.spillway.lab.live;

import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of one scenario. */
final class Trial {
    private static final int CALM_SECONDS = 8;

    /**
     * What happened.
     *
     * @param evictions each as "pod at N s by whom"
     * @param victims the pods that Spillway or the kubelet evicted
     * @param spillwayEvicted true if Spillway evicted any
     * @param stopped the pods that ended without being evicted
     * @param throughput the watched workload's over the whole run, as a share of its first calm seconds
     * @param longestGapSeconds between two of the collector's samples
     * @param remedies the first hold, move and release, each as "held at N s"
     * @param graceSeconds the last that Spillway gave
     * @param work by pod, what it did in the run
     */
    record Report(
            int oomKills,
            List<String> evictions,
            List<String> victims,
            boolean spillwayEvicted,
            List<String> stopped,
            double throughput,
            double longestGapSeconds,
            Map<Result, String> remedies,
            @Nullable Long graceSeconds,
            Map<String, Double> work) {}

    private final ControlPlane plane;
    private final Guest guest;
    private final Kafka kafka;
    private final Scenario scenario;
    private final String namespace;

    Trial(ControlPlane plane, Guest guest, Kafka kafka, Scenario scenario, String namespace) {
        this.plane = plane;
        this.guest = guest;
        this.kafka = kafka;
        this.scenario = scenario;
        this.namespace = plane.namespace(namespace, "privileged");
    }

    Report run() throws IOException {
        // For five minutes after it evicts, the kubelet refuses BestEffort pods.
        Tools.await(
                "the kubelet's memory pressure to end",
                Duration.ofMinutes(7),
                () -> plane.admin().nodes().withName("guest").get().getStatus().getConditions().stream()
                        .noneMatch(condition ->
                                "MemoryPressure".equals(condition.getType()) && "True".equals(condition.getStatus())));
        guest.run("rm -f /run/lab/*; echo 1 >/proc/sys/vm/drop_caches");
        Map<String, String> usual = set(scenario.settings());
        String javaImage = plane.admin()
                .apps()
                .daemonSets()
                .inNamespace("spillway")
                .withName("spillway-collector")
                .get()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getImage();
        scenario.pods()
                .forEach(workload -> plane.admin()
                        .resource(workload.pod(namespace, javaImage))
                        .create());
        awaitRunning();
        guest.run(warmUp());
        String watch = "echo $(cut -d' ' -f1 /proc/uptime) $(cat /run/lab/progress-" + scenario.watched() + ")";
        long sinceMillis = System.currentTimeMillis() - 60_000;
        List<String> lines = guest.run(String.join(
                        "\n",
                        "dmesg -c >/dev/null; touch /run/lab/go",
                        watch,
                        "sleep " + CALM_SECONDS,
                        watch,
                        "sleep " + (scenario.seconds() - CALM_SECONDS),
                        watch,
                        "dmesg | grep -c oom-kill:constraint",
                        "cd /run/lab; grep -H . progress-*"))
                .lines()
                .toList();
        long endMillis = System.currentTimeMillis();
        List<Pod> podsAtEnd = pods();
        plane.admin().pods().inNamespace(namespace).withGracePeriod(1).delete();
        Tools.await("the pods to go", Duration.ofMinutes(3), () -> pods().isEmpty());
        guest.run(scenario.after());
        set(usual);
        return report(
                lines.subList(0, 3).stream()
                        .map(line -> Arrays.stream(line.split(" ", -1))
                                .mapToDouble(Double::parseDouble)
                                .toArray())
                        .toList(),
                Integer.parseInt(lines.get(3)),
                lines.stream()
                        .skip(4)
                        .map(line -> line.split("progress-|:", -1))
                        .collect(Collectors.toMap(
                                parts -> parts[1], parts -> Double.valueOf(parts[2]), (first, rest) -> first)),
                podsAtEnd,
                new Span(sinceMillis, endMillis, Set.of()));
    }

    /** A pod that the kubelet refuses, or whose load exits, never comes to run. */
    private void awaitRunning() throws IOException {
        Tools.await(
                "the pods",
                Duration.ofMinutes(7),
                () -> pods().stream()
                        .noneMatch(pod -> "Pending".equals(pod.getStatus().getPhase())));
        for (Pod pod : pods()) {
            if (!"Running".equals(pod.getStatus().getPhase())) {
                throw new IOException(pod.getMetadata().getName() + " did not start: "
                        + plane.admin().getKubernetesSerialization().asJson(pod.getStatus()));
            }
        }
    }

    /** Writes these files in the guest, and returns what they held. */
    private Map<String, String> set(Map<String, String> settings) throws IOException {
        Map<String, String> old = new HashMap<>();
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            String file = setting.getKey();
            String output = guest.run("cat " + file + " && echo " + setting.getValue() + " >" + file + " && echo set");
            if (!output.endsWith("\nset\n")) {
                throw new IOException("cannot set " + file + " in the guest: " + output);
            }
            old.put(file, output.lines().findFirst().orElseThrow());
        }
        return old;
    }

    private String warmUp() {
        StringBuilder script = new StringBuilder();
        scenario.pods().stream()
                .filter(workload -> !workload.mems().isEmpty())
                .forEach(workload -> script.append(bind(workload, workload.mems())));
        script.append("touch /run/lab/pinned\n");
        scenario.pods()
                .forEach(workload -> script.append("until [ -s /run/lab/progress-")
                        .append(workload.name())
                        .append(" ]; do sleep 0.5; done\n"));
        scenario.pods().stream().filter(Workload::squats).forEach(workload -> script.append(bind(workload, "0-1")));
        return script + scenario.before() + "\nsleep 2\n";
    }

    private String bind(Workload workload, String mems) {
        return Guest.binding(
                plane.admin()
                        .pods()
                        .inNamespace(namespace)
                        .withName(workload.name())
                        .get(),
                mems);
    }

    /** Marks are uptime and work done: at the start, after the calm, and at the end. */
    private Report report(List<double[]> marks, int oomKills, Map<String, Double> work, List<Pod> pods, Span recent) {
        double start = marks.get(0)[0];
        IntToDoubleFunction rate = mark -> (marks.get(mark)[1] - marks.get(0)[1]) / (marks.get(mark)[0] - start);
        KafkaHistory history = new KafkaHistory(kafka);
        AtomicLong startMillis = new AtomicLong(Long.MAX_VALUE);
        history.samples(recent, sample -> {
            double uptime = sample.value().uptimeMillis() / 1e3;
            if (uptime > start && uptime < marks.get(2)[0]) {
                startMillis.accumulateAndGet(sample.timeMillis() - (long) ((uptime - start) * 1000), Math::min);
            }
        });
        List<String> evictions = new ArrayList<>();
        List<String> victims = new ArrayList<>();
        Map<Result, String> remedies = new EnumMap<>(Result.class);
        List<@Nullable Long> graces = new ArrayList<>();
        history.outcomes(recent, logged -> {
            PodRef pod = logged.value().pod();
            Result result = logged.value().result();
            if (pod != null
                    && pod.namespace().equals(namespace)
                    && (result == Result.EVICTED || result == Result.GRACE_SHORTENED)) {
                evictions.add((result == Result.EVICTED ? pod.name() : "grace cut") + " at "
                        + (logged.timeMillis() - startMillis.get()) / 1000 + " s");
                victims.add(pod.name());
                graces.add(logged.value().graceSeconds());
            } else if (pod != null
                    && pod.namespace().equals(namespace)
                    && logged.timeMillis() >= startMillis.get()
                    && List.of(Result.HELD, Result.MOVED, Result.RELEASED).contains(result)) {
                remedies.putIfAbsent(
                        result,
                        result.name().toLowerCase(Locale.ROOT) + " at "
                                + (logged.timeMillis() - startMillis.get()) / 1000 + " s");
            }
        });
        boolean spillwayEvicted = !victims.isEmpty();
        for (Pod pod : pods) {
            pod.getStatus().getConditions().stream()
                    .filter(condition -> "TerminationByKubelet".equals(condition.getReason()))
                    .forEach(condition -> {
                        evictions.add(pod.getMetadata().getName() + " at "
                                + (Instant.parse(condition.getLastTransitionTime())
                                                        .toEpochMilli()
                                                - startMillis.get())
                                        / 1000
                                + " s by the kubelet");
                        victims.add(pod.getMetadata().getName());
                    });
        }
        return new Report(
                oomKills,
                evictions,
                victims,
                spillwayEvicted,
                stoppedUnevicted(pods, victims),
                rate.applyAsDouble(2) / rate.applyAsDouble(1),
                SampleGaps.awaitLongestSeconds(history, recent.fromMillis(), start, marks.get(2)[0]),
                remedies,
                graces.isEmpty() ? null : graces.get(graces.size() - 1),
                work);
    }

    private static List<String> stoppedUnevicted(List<Pod> pods, List<String> victims) {
        return pods.stream()
                .filter(pod -> !"Running".equals(pod.getStatus().getPhase()))
                .map(pod -> pod.getMetadata().getName())
                .filter(name -> !victims.contains(name))
                .toList();
    }

    private List<Pod> pods() {
        return plane.admin().pods().inNamespace(namespace).list().getItems();
    }
}
