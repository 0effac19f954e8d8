package dev.spillway.cli.audit;

/** What an incident says of the policy. Harm is an OOM kill, an eviction by the kubelet, or thrashing. */
public enum Score {
    /** Harm came, and enforcing would have acted first. */
    FORESEEN,
    /** Harm came, and was seen coming, but nothing could be done. */
    COULD_NOT_HELP,
    /** An OOM kill came with no episode before it. */
    MISSED,
    /** Enforcing would have evicted a pod, and no harm came. */
    NEEDLESS,
    /** Spillway acted, and neither the kernel nor the kubelet had to. */
    ACTED,
    TOO_LATE,
    /** No harm came, and no pod would have gone. */
    NO_HARM,
    UNKNOWN,
    /** A pod was killed at its own limit, which is no shortage. */
    OWN_LIMIT
}
