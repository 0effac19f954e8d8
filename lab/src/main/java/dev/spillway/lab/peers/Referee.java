package dev.spillway.lab.peers;

import static dev.spillway.lab.guest.Workload.names;

import dev.spillway.lab.guest.GuestPods;
import dev.spillway.lab.guest.GuestRig;
import dev.spillway.lab.guest.Neighbours;
import dev.spillway.lab.guest.Readings;
import dev.spillway.lab.guest.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Sets the guest up for an arm, and plays contests in it. It asks Spillway nothing. */
final class Referee {
    /** Speeds are taken over at least this long, however soon the cause ends. */
    private static final int SHORTEST_SECONDS = 10;

    private static final int GRACE_SECONDS = 30;

    /** What the kernel could give out in all, by dropping every file: the free memory over the zones' lowest watermarks, and the cache. */
    private static final String LEFT_MEBIBYTES = """
            awk '/^Node/ {own = $2 ~ /^%s/} own && /pages free|nr_zone_(in)?active_file/ {n += $NF} own && $1 == "min" {n -= $2} \
            END {print int(n / 256)}' /proc/zoneinfo""";

    private final GuestRig rig;
    private final GuestPods pods;
    private Arm arm = Arm.KUBELET;
    private int runs;

    Referee(GuestRig rig) {
        this.rig = rig;
        pods = rig.pods();
    }

    void use(Arm next) throws IOException {
        // A kubelet gives a container its swap and its memory.high as it starts it.
        boolean restarts = !next.kubelet().equals(arm.kubelet());
        if (restarts) {
            pods.remove(names(Neighbours.ALL));
        }
        rig.guest().runChecked(Arm.STOP + next.start());
        if (restarts) {
            rig.guest().restartKubelet(next.kubelet());
        }
        if (next.equals(Arm.SPILLWAY)) {
            rig.collector().start();
        }
        arm = next;
    }

    /** The agent's use so far. Nothing if it has no process of its own. */
    Optional<AgentUse> agentUse() throws IOException {
        return arm.process().isEmpty() ? Optional.empty() : Optional.of(AgentUse.of(rig.guest(), arm.process()));
    }

    /** The pods run for {@code calmSeconds} before the cause begins and anything is timed. */
    Run play(Contest contest, int calmSeconds) throws IOException {
        String namespace = rig.plane().namespace("run-" + ++runs, "privileged");
        try {
            Neighbours.startBeside(pods, contest.pods(), workload -> workload.pod(namespace, ""));
            Workload cause = contest.cause();
            if (cause != null && arm.equals(Arm.SPILLWAY) && cause.limitMebibytes() == 0) {
                rig.collector().awaitFence(cause);
            }
            if (cause != null && contest.leftMebibytes() > 0) {
                long left = Long.parseLong(rig.guest().runChecked(LEFT_MEBIBYTES.formatted(cause.mems())));
                pods.addBallast(cause.name(), left - contest.leftMebibytes());
            }
            double startSeconds = rig.guest().runAndTime(": >/run/lab/go") + calmSeconds;
            double waitedSeconds = rig.guest().hostWaitSeconds();
            Readings readings = awaitEnd(contest, startSeconds);
            return judge(
                    contest,
                    readings,
                    (rig.guest().hostWaitSeconds() - waitedSeconds)
                            / (readings.endSeconds() - startSeconds + calmSeconds));
        } finally {
            pods.remove(names(contest.pods()));
        }
    }

    /** A cause that has been told to stop may use its grace period. */
    private Readings awaitEnd(Contest contest, double startSeconds) throws IOException {
        Readings readings = pods.awaitReadings(
                startSeconds,
                contest.seconds(),
                seen -> contest.endsWithItsCause()
                        && endingOf(contest, seen) != Run.Ending.LEFT_RUNNING
                        && seen.endSeconds() >= startSeconds + SHORTEST_SECONDS);
        Workload cause = contest.cause();
        // The API server hears of an exit a moment after it.
        boolean stopping = cause != null && !pods.isRunning(cause.name());
        pods.awaitReadings(
                readings.endSeconds(),
                stopping ? GRACE_SECONDS : 2,
                seen -> stopping
                        && endingOf(contest, readings) != Run.Ending.LEFT_RUNNING
                        && seen.endSeconds() >= readings.endSeconds() + 1);
        return pods.readings().since(startSeconds);
    }

    /** A starving kubelet can take long to report a kill, so the kernel is asked first. */
    private Run.Ending endingOf(Contest contest, Readings readings) {
        Workload cause = contest.cause();
        if (cause == null) {
            return Run.Ending.NO_CAUSE;
        }
        return readings.first(cause.name(), now -> now.oomKills() > 0).isPresent()
                ? Run.Ending.KILLED
                : pods.exitCode(cause.name())
                        .map(code -> code == 0 ? Run.Ending.CLEAN : Run.Ending.KILLED)
                        .orElse(Run.Ending.LEFT_RUNNING);
    }

    private Run judge(Contest contest, Readings readings, double hostWaitShare) {
        List<Workload> others = Stream.concat(Neighbours.ALL.stream(), contest.healthy().stream())
                .toList();
        List<String> killed = names(others).stream()
                .filter(pod -> pods.wasHarmed(pod, readings))
                .toList();
        Map<String, Double> speeds = new TreeMap<>();
        for (Workload pod : others) {
            pod.pace().ifPresent(pace -> speeds.put(pod.name(), readings.workPerSecond(pod.name()) / pace));
        }
        double stallSeconds = names(Neighbours.ALL).stream()
                .filter(pod -> !killed.contains(pod))
                .mapToDouble(readings::longestStallSeconds)
                .max()
                .orElse(0);
        return new Run(arm, contest, killed, speeds, stallSeconds, endingOf(contest, readings), hostWaitShare);
    }
}
