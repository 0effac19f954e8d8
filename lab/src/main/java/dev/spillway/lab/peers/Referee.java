package dev.spillway.lab.peers;

import static dev.spillway.lab.guest.Workload.names;

import dev.spillway.lab.guest.AgentUse;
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

    private static final int GRACE_SECONDS = 30;

    /** The work that lab/guest/load.c reports once it has had SIGTERM. */
    private static final int SAVING = -2;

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
        if (next.isSpillway()) {
            rig.collector().start();
        }
        arm = next;
    }

    /** The agent's use so far. Nothing if it has no process of its own. It is an error if that process has died. */
    Optional<AgentUse> agentUse() throws IOException {
        return arm.process().isEmpty() ? Optional.empty() : Optional.of(AgentUse.of(rig.guest(), arm.process()));
    }

    /** The pods run for {@code calmSeconds} before the cause begins. That time is judged too. */
    Run play(Contest contest, int calmSeconds) throws IOException {
        String namespace = rig.plane().namespace("run-" + ++runs, "privileged");
        try {
            Neighbours.startBeside(pods, contest.pods(), workload -> workload.pod(namespace, ""));
            Workload cause = contest.cause();
            if (cause != null && arm.isSpillway() && !cause.mems().isEmpty()) {
                rig.collector().awaitFence(cause);
            }
            if (cause != null && contest.leftMebibytes() > 0) {
                long left = Long.parseLong(rig.guest().runChecked(LEFT_MEBIBYTES.formatted(cause.mems())));
                pods.addBallast(cause.name(), left - contest.leftMebibytes());
            }
            double goSeconds = rig.guest().runAndTime(": >/run/lab/go");
            double waitedSeconds = rig.guest().hostWaitSeconds();
            Readings calm = pods.awaitReadings(goSeconds, calmSeconds, seen -> false);
            Readings timed = pods.awaitReadings(goSeconds + calmSeconds, contest.seconds(), seen -> false);
            double hostWaitShare = (rig.guest().hostWaitSeconds() - waitedSeconds) / (calmSeconds + contest.seconds());
            awaitShutdown(contest, timed);
            return judge(contest, calmSeconds == 0 ? List.of(timed) : List.of(calm, timed), hostWaitShare);
        } finally {
            pods.remove(names(contest.pods()));
        }
    }

    /** A cause that anyone has told to stop may use its grace period. The API server hears of any exit a moment after it. */
    private void awaitShutdown(Contest contest, Readings timed) throws IOException {
        Readings readings = pods.awaitReadings(timed.endSeconds(), 2, seen -> false);
        Workload cause = contest.cause();
        if (cause != null
                && (!pods.isRunning(cause.name())
                        || pods.readings()
                                .first(cause.name(), now -> now.work() == SAVING)
                                .isPresent())) {
            Readings all = pods.readings();
            pods.awaitReadings(
                    readings.endSeconds(), GRACE_SECONDS, seen -> endingOf(contest, all) != Run.Ending.LEFT_RUNNING);
        }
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

    /** A pod has the speed and the stall of its worst period. */
    private Run judge(Contest contest, List<Readings> periods, double hostWaitShare) throws IOException {
        Readings readings = pods.readings();
        List<Workload> others = Stream.concat(Neighbours.ALL.stream(), contest.healthy().stream())
                .toList();
        List<String> killed = names(others).stream()
                .filter(pod -> pods.wasHarmed(pod, readings))
                .toList();
        Map<String, Double> speeds = new TreeMap<>();
        for (Readings period : periods) {
            others.stream()
                    .filter(pod -> pod.pace() > 0)
                    .forEach(pod -> speeds.merge(pod.name(), period.workPerSecond(pod.name()) / pod.pace(), Math::min));
        }
        double stallSeconds = names(Neighbours.ALL).stream()
                .filter(pod -> !killed.contains(pod))
                .flatMapToDouble(pod -> periods.stream().mapToDouble(period -> period.longestStallSeconds(pod)))
                .max()
                .orElse(0);
        return new Run(arm, contest, killed, speeds, stallSeconds, endingOf(contest, readings), hostWaitShare);
    }
}
