package dev.spillway.lab.peers;

import dev.spillway.lab.guest.Neighbours;
import dev.spillway.lab.guest.Workload;
import dev.spillway.model.QosClass;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fills the guest with the two neighbours, one pod that leaks, and more and more Redis servers. Each server takes a batch every 32 s. Their
 * starts are spread over that time by the golden ratio, which is nearly as even as can be for any number of them.
 */
final class Density {
    /** With this many pods, their limits add up to what the node offers. */
    static final int PODS_BY_LIMITS = 6;

    static final int TARGET_PODS = 9;
    static final List<Integer> POD_COUNTS = List.of(PODS_BY_LIMITS, TARGET_PODS, 12);

    private static final int TURNS = 320;
    private static final double LEAST_SPEED = 0.95;

    private Density() {}

    /** Spillway alone learns from a pod's past, so it alone first watches two rounds of peaks. What it does to the pods in that time counts too. */
    static int calmSeconds(Arm arm) {
        return arm.isSpillway() ? 64 : 0;
    }

    static Contest of(int pods, int calmSeconds) {
        List<Workload> servers = IntStream.range(0, pods - Neighbours.ALL.size() - 1)
                .mapToObj(i -> Workload.of(
                                "redis-" + i,
                                QosClass.BURSTABLE,
                                160,
                                "",
                                "peaks " + (7000 + i) + " 140 380 " + Math.round(i * 0.618 * TURNS) % TURNS)
                        .limitedTo(400)
                        .paced(10))
                .toList();
        Workload leaker = Workload.of("cause", QosClass.BURSTABLE, 160, "", "leak 0 " + calmSeconds + " 40 4000")
                .limitedTo(950);
        return new Contest(pods + " pods", 32, leaker, 0, servers);
    }

    static boolean meetsTarget(Run run) {
        return run.killed().isEmpty() && run.slowestSpeed() >= LEAST_SPEED;
    }
}
