package dev.spillway.lab.live;

import static dev.spillway.lab.guest.Workload.names;
import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.CollectorPod;
import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.guest.GuestPods;
import dev.spillway.lab.guest.GuestRig;
import dev.spillway.lab.guest.Neighbours;
import dev.spillway.lab.guest.Readings;
import dev.spillway.lab.guest.Readings.Reading;
import dev.spillway.lab.guest.Workload;
import dev.spillway.lab.live.Scenario.Twist;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of one scenario. What it reports comes from the guest's kernel and the API server, except for Spillway's own records. */
final class Trial {

    /** Neighbours' speed is taken over at least this long, however soon the leakers end. */
    private static final int SHORTEST_SECONDS = 10;

    private static final int HELD_SECONDS_BEFORE_TWIST = 3;
    private static final int HELD_SECONDS_FOR_PROBE_TO_FAIL = 20;
    private static final int NEAR_FENCE_MEBIBYTES = 6;

    private final GuestRig rig;
    private final GuestPods pods;
    private final Scenario scenario;
    private final String namespace;
    private final long startMillis = System.currentTimeMillis();
    private final boolean guarded;
    private double startSeconds;
    private double hostWaitShare;

    /** When systemd was told to reload, or the collector was signalled. */
    private @Nullable Double twistSeconds;

    Trial(GuestRig rig, Scenario scenario, String namespace) {
        this.rig = rig;
        this.pods = rig.pods();
        this.scenario = scenario;
        this.guarded = pods.isRunning(CollectorPod.NAME);
        this.namespace = rig.plane().namespace(namespace, "privileged");
    }

    /** For a guest with no collector: the work a second of the neighbours and of the healthy pod, by name. */
    Map<String, Double> measureSpeeds() throws IOException, InterruptedException {
        try {
            Readings readings = play();
            for (String pod : names(watched())) {
                if (!pods.isRunning(pod) || speed(readings, pod) <= 0) {
                    throw new IOException(pod + " does not work even without Spillway: " + pods.ending(pod));
                }
            }
            return names(watched()).stream().collect(Collectors.toMap(pod -> pod, pod -> speed(readings, pod)));
        } finally {
            pods.remove(names(scenario.pods()));
        }
    }

    /** Takes the speeds without Spillway. */
    Report run(Map<String, Double> usualSpeeds) throws IOException, InterruptedException {
        try {
            if (scenario.twist() == Twist.MEMORY_QOS) {
                restartKubeletAndNeighbours(Guest.MEMORY_QOS);
            }
            return report(play(), usualSpeeds);
        } finally {
            pods.remove(names(scenario.pods()));
            switch (scenario.twist()) {
                case MEMORY_QOS -> restartKubeletAndNeighbours("");
                case COLLECTOR_KILLED -> pods.remove(List.of(CollectorPod.NAME));
                case COLLECTOR_STOPPED -> rig.collector().signal("CONT");
                default -> {}
            }
        }
    }

    /** After a run: the share of its time that the guest waited for this machine's cores. */
    double hostWaitShare() {
        return hostWaitShare;
    }

    private void restartKubeletAndNeighbours(String settings) throws IOException {
        pods.remove(names(Neighbours.ALL));
        rig.guest().restartKubelet(settings);
    }

    private Readings play() throws IOException, InterruptedException {
        startPods();
        if (scenario.twist().startsNearFence()) {
            approachFence(leaker());
        }
        if (scenario.twist() == Twist.MEMORY_QOS) {
            rig.guest().runChecked("grep -qv max /run/lab/cgroup-" + leaker() + "/*.scope/memory.high");
        }
        if (scenario.twist() == Twist.BROKER_STOPPED) {
            rig.broker().child().signal("STOP");
        }
        try {
            startSeconds = rig.guest().runAndTime(": >/run/lab/go");
            double waitedSeconds = rig.guest().hostWaitSeconds();
            twist();
            Readings readings = await(this::isOver);
            hostWaitShare = (rig.guest().hostWaitSeconds() - waitedSeconds) / (readings.endSeconds() - startSeconds);
            return readings;
        } finally {
            if (scenario.twist() == Twist.BROKER_STOPPED) {
                rig.broker().child().signal("CONT");
            }
        }
    }

    private void startPods() throws IOException, InterruptedException {
        Neighbours.startBeside(pods, scenario.pods(), workload -> {
            Pod pod = workload.pod(namespace, scenario.twist() == Twist.PROBE ? "/load probe" : "");
            if (scenario.twist().sparesEviction()) {
                pod.getMetadata().setAnnotations(Map.of("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"));
            }
            return pod;
        });
        if (guarded) {
            scenario.pods().forEach(rig.collector()::awaitFence);
        }
        // The kubelet is still tidying up after the last run.
        Thread.sleep(1_000);
    }

    /** In two steps, since the fence moves a little as the pod grows. */
    private void approachFence(String pod) throws IOException, InterruptedException {
        for (double share : new double[] {0.8, 1}) {
            Reading now = pods.readings().last(pod).orElseThrow();
            long mebibytes = (long) (share * (now.fenceBytes() - now.usedBytes()) / MIB) - NEAR_FENCE_MEBIBYTES;
            if (mebibytes > 0) {
                pods.addBallast(pod, mebibytes);
                Thread.sleep(1_000);
            }
        }
    }

    private void twist() throws IOException {
        if (!scenario.twist().sparesEviction()) {
            return;
        }
        int heldSeconds = scenario.twist() == Twist.PROBE ? HELD_SECONDS_FOR_PROBE_TO_FAIL : HELD_SECONDS_BEFORE_TWIST;
        Predicate<Readings> due = readings -> readings.first(leaker(), Reading::metFence)
                .filter(held -> readings.endSeconds() >= held.seconds() + heldSeconds)
                .isPresent();
        if (!due.test(await(due.or(readings -> haveLeakersEnded()))) || haveLeakersEnded()) {
            return;
        }
        switch (scenario.twist()) {
            case RELOAD -> twistSeconds = rig.guest().runAndTime("systemctl daemon-reload; sleep 5");
            case COLLECTOR_STOPPED -> twistSeconds = rig.collector().signal("STOP");
            case COLLECTOR_KILLED -> twistSeconds = rig.collector().signal("KILL");
            default -> pods.deleteGracefully(leaker());
        }
    }

    private boolean isOver(Readings readings) {
        return switch (scenario.target()) {
            case KEEPS_OWN_SPEED -> false;
            case EXITS_CLEANLY -> haveLeakersEnded();
            case FENCE_COMES_BACK -> true;
            case FENCES_ARE_LIFTED ->
                haveLeakersEnded() || liftedSeconds(readings).isPresent();
            default -> haveLeakersEnded() && readings.endSeconds() >= startSeconds + SHORTEST_SECONDS;
        };
    }

    private boolean haveLeakersEnded() {
        return names(scenario.leakers()).stream()
                .allMatch(pod -> pods.exitCode(pod).isPresent());
    }

    private Readings await(Predicate<Readings> test) throws IOException {
        return pods.awaitReadings(startSeconds, scenario.seconds(), test);
    }

    /** When every pod had no fence, and the memory.max that it started with. */
    private Optional<Double> liftedSeconds(Readings readings) {
        if (twistSeconds == null) {
            return Optional.empty();
        }
        double latest = twistSeconds;
        for (Workload pod : watched()) {
            long limitBytes = pod.limitMebibytes() > 0 ? pod.limitMebibytes() * MIB : -1;
            Optional<Double> lifted =
                    readings.settledSeconds(pod.name(), now -> now.fenceBytes() < 0 && now.wallBytes() == limitBytes);
            if (lifted.isEmpty()) {
                return lifted;
            }
            latest = Math.max(latest, lifted.get());
        }
        return Optional.of(latest);
    }

    private Report report(Readings readings, Map<String, Double> usualSpeeds) {
        List<String> harmed = new ArrayList<>(names(watched()).stream()
                .filter(pod -> !names(scenario.leakers()).contains(pod))
                .filter(pod -> pods.wasHarmed(pod, readings))
                .toList());
        if (guarded && scenario.twist() != Twist.COLLECTOR_KILLED && !pods.isRunning(CollectorPod.NAME)) {
            harmed.add(CollectorPod.NAME);
        }
        double neighbourSpeed = names(Neighbours.ALL).stream()
                .mapToDouble(pod -> speed(readings, pod) / requireNonNull(usualSpeeds.get(pod)))
                .min()
                .orElseThrow();
        List<String> slowed = names(watched()).stream()
                .filter(pod -> !names(scenario.leakers()).contains(pod) && readings.fenceEvents(pod) > 0)
                .toList();
        return new Report(
                neighbourSpeed,
                harmed,
                slowed,
                fates(readings),
                figure(readings, usualSpeeds).orElse(null));
    }

    private Optional<Double> figure(Readings readings, Map<String, Double> usualSpeeds) {
        return switch (scenario.target()) {
            case KEEPS_OWN_SPEED ->
                Optional.ofNullable(scenario.healthy())
                        .map(pod -> speed(readings, pod.name()) / requireNonNull(usualSpeeds.get(pod.name())));
            case NO_GAP_IN_SAMPLES ->
                Optional.of(SampleGaps.awaitLongestSeconds(
                        rig.history(), startMillis, startSeconds, readings.endSeconds()));
            case FENCE_COMES_BACK ->
                Optional.ofNullable(twistSeconds)
                        .flatMap(twist -> readings.since(twist).lapseSeconds(leaker(), Reading::isFencedAndWalled));
            case FENCES_ARE_LIFTED ->
                Optional.ofNullable(twistSeconds)
                        .flatMap(twist -> liftedSeconds(readings).map(lifted -> lifted - twist));
            default -> Optional.empty();
        };
    }

    /** Neighbours were at work already. The others start from nothing, and a stream's first moments are its fastest. */
    private double speed(Readings readings, String pod) {
        return names(Neighbours.ALL).contains(pod)
                ? readings.workPerSecond(pod)
                : readings.last(pod).map(Reading::work).orElse(0L) / (readings.endSeconds() - startSeconds);
    }

    private List<Report.Fate> fates(Readings readings) {
        Span span = new Span(startMillis, Span.ALL.toMillis(), Set.of());
        Set<String> held = new HashSet<>();
        rig.history().decisions(span, decision -> {
            if (decision.value().kind() == Kind.HOLD) {
                decision.value()
                        .candidates()
                        .forEach(candidate -> held.add(candidate.pod().uid()));
            }
        });
        List<String> evicted = evictions(rig, span).stream().map(PodRef::uid).toList();
        return names(scenario.leakers()).stream()
                .map(pod -> new Report.Fate(
                        pod,
                        readings.first(pod, Reading::metFence)
                                .map(first -> first.seconds() - startSeconds)
                                .orElse(null),
                        held.contains(pods.uid(pod)),
                        evicted.contains(pods.uid(pod)),
                        pods.exitCode(pod).orElse(null),
                        pods.ending(pod)))
                .toList();
    }

    static List<PodRef> evictions(GuestRig rig, Span span) {
        List<PodRef> evicted = new ArrayList<>();
        rig.history().outcomes(span, outcome -> {
            if (outcome.value().result() == Result.EVICTED) {
                evicted.add(requireNonNull(outcome.value().pod()));
            }
        });
        return evicted;
    }

    private String leaker() {
        return scenario.leakers().get(0).name();
    }

    private List<Workload> watched() {
        return Stream.concat(Neighbours.ALL.stream(), scenario.pods().stream()).toList();
    }
}
