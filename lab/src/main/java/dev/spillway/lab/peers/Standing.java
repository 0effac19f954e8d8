package dev.spillway.lab.peers;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One arm's row in the table of peers.
 *
 * @param innocentKills pods killed or evicted for another's growth
 * @param healthyKills pods killed or evicted while nothing leaked
 * @param healthySpeed the slowest pod's, as the mean of the runs in which nothing leaked
 * @param speed the slower neighbour's, as the mean of the runs that had a cause
 */
record Standing(
        long innocentKills,
        long healthyKills,
        double healthySpeed,
        double speed,
        double stallSeconds,
        long cleanExits,
        long causes) {
    /** The lab reads its counters four times a second, so it cannot tell smaller differences. */
    private static final double SPEED_MARGIN = 0.01;

    private static final double STALL_MARGIN_SECONDS = 0.3;

    static Standing of(List<Run> runs) {
        Map<Boolean, List<Run>> byCause =
                runs.stream().collect(Collectors.partitioningBy(run -> run.ending() != Run.Ending.NO_CAUSE));
        List<Run> troubled = requireNonNull(byCause.get(true));
        List<Run> healthy = requireNonNull(byCause.get(false));
        return new Standing(
                kills(troubled),
                kills(healthy),
                speed(healthy),
                speed(troubled),
                runs.stream().mapToDouble(Run::stallSeconds).max().orElse(0),
                runs.stream().filter(run -> run.ending() == Run.Ending.CLEAN).count(),
                troubled.size());
    }

    private static double speed(List<Run> runs) {
        return runs.stream().mapToDouble(Run::slowestSpeed).average().orElse(1);
    }

    private static long kills(List<Run> runs) {
        return runs.stream().mapToLong(run -> run.killed().size()).sum();
    }

    boolean isNoWorseThan(Standing other) {
        return innocentKills <= other.innocentKills
                && healthyKills <= other.healthyKills
                && healthySpeed >= other.healthySpeed - SPEED_MARGIN
                && speed >= other.speed - SPEED_MARGIN
                && stallSeconds <= other.stallSeconds + STALL_MARGIN_SECONDS
                && cleanExits >= other.cleanExits;
    }
}
