package dev.spillway.cli.audit;

/** How an episode ended, with what Spillway did about it. The last three are OOM kills outside any episode. */
public enum Ending {
    OOM_KILL_FOLLOWED,
    /** As for a protected cause, or one that a budget kept: enforcing would not have helped. */
    OOM_KILL_WITH_NO_VICTIM,
    EVICTED_BY_KUBELET,
    RELIEVED_AFTER_EVICTION,
    RELIEVED_AFTER_PRESUMED_EVICTION,
    RELIEVED_AFTER_REMEDY,
    RELIEVED_AFTER_DELETION,
    RECOVERED_UNAIDED,
    OPEN,
    KILL_WITHOUT_WARNING,
    KILL_AFTER_WARNING,
    KILL_AT_OWN_LIMIT
}
