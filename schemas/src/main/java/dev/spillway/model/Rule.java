package dev.spillway.model;

/** The rule behind a decision. */
public enum Rule {
    RUNNING_OUT,
    THRASHING,
    LAST_RESORT,
    SLOW_LEAK,
    NUMA_WATERMARK,
    SYSTEM_WATERMARK,
    KSWAPD_STEAL,
    RSS_OVERUSE,
    RECLAIMED_OVERCOMMIT,
    OOM_KILL,
    OOM_KILL_AT_LIMIT,
    POLICY
}
