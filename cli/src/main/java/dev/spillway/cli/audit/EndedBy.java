package dev.spillway.cli.audit;

/** What ended a shortage. */
public enum EndedBy {
    SPILLWAY,
    KUBELET,
    OOM_KILL,
    /** The cause exited, or gave its memory back. */
    OWN_EXIT,
    /** Someone else deleted the cause. */
    DELETION,
    LEVELLING_OFF,
    /** It is still open, or the first release recorded it. */
    UNKNOWN
}
