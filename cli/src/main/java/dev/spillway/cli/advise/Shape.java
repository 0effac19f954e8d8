package dev.spillway.cli.advise;

/** What a pod's memory does over time. A workload has the last of these that any of its pods has. */
enum Shape {
    /** It was never seen for long with room to grow, or was killed in a sudden rise. */
    UNKNOWN,
    PLATEAU,
    /** It was still rising when the data, its room or its life ended. No request mends that. */
    LEAK
}
