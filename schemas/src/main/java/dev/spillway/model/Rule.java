package dev.spillway.model;

/** The rule behind a decision. */
public enum Rule {
    /** Pods grow within their requests, or something outside the pods grows, and headroom will not last. */
    RUNNING_OUT,
    /** Pods that are within their requests refault or stall on a full scope. */
    THRASHING,
    /** Only in stored decisions of engines 1 and 2. */
    LAST_RESORT,
    SLOW_LEAK,
    NUMA_WATERMARK,
    SYSTEM_WATERMARK,
    KSWAPD_STEAL,
    RSS_OVERUSE,
    RECLAIMED_OVERCOMMIT,
    OOM_KILL,
    OOM_KILL_AT_LIMIT,
    POLICY,
    /** A pod has reached its fence. */
    AT_FENCE,
    /** A pod stays at its fence, and still wants more. */
    STUCK,
    OOM_KILL_AT_WALL,
    /** A container is on course to reach its own limit. */
    LIMIT_AHEAD,
    /** A container whose owner has given it a ceiling is near its limit. */
    NEAR_LIMIT,
    /** A container whose owner has asked for an eviction is at a limit that will not be raised. */
    AT_LIMIT,
    /** A later release wrote a rule that this one does not know. */
    UNKNOWN;

    /** True when a decision's grace cap is the time that was left at its sample, so that it shrinks while the decision waits. */
    public boolean countsDown() {
        return this == RUNNING_OUT || this == STUCK;
    }

    /** True when it concerns one container's own limit, and says nothing of how much the node has left. */
    public boolean isOfOwnLimit() {
        return this == LIMIT_AHEAD || this == NEAR_LIMIT || this == AT_LIMIT;
    }
}
