package dev.spillway.model;

/** What a pod is doing, as far as its node can see. */
public enum PodState {
    RUNNING,
    /** It is giving its memory back, as when a process exits. */
    SHRINKING,
    TERMINATING,
    /** Its cgroup is gone or cannot be read. */
    UNMEASURED,
    /** It was deleted, or has ended. */
    GONE
}
