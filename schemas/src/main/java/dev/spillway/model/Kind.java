package dev.spillway.model;

/** What a record on the decisions topic says. Only EVICT asks for action. */
public enum Kind {
    EVICT,
    WARN,
    NO_USEFUL_VICTIM,
    RELIEVED,
    OOM_KILL,
    POLICY
}
