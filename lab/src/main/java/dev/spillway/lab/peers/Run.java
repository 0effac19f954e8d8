package dev.spillway.lab.peers;

import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What the guest's kernel and the API server saw of one contest under one arm.
 *
 * @param killed the pods, other than the cause, that ended or lost a process
 * @param speeds by pod, as shares of what each is asked to do. Pods that run as fast as they can have none
 * @param stallSeconds the longest that a neighbour which lived finished no work
 * @param hostWaitShare the share of the time that the guest waited for this machine's cores
 */
record Run(
        Arm arm,
        Contest contest,
        List<String> killed,
        Map<String, Double> speeds,
        double stallSeconds,
        Ending ending,
        double hostWaitShare) {
    /** What became of the cause. */
    enum Ending {
        CLEAN,
        KILLED,
        LEFT_RUNNING,
        NO_CAUSE
    }

    double slowestSpeed() {
        return Collections.min(speeds.values());
    }

    double meanSpeed() {
        return speeds.values().stream().mapToDouble(speed -> speed).average().orElseThrow();
    }
}
