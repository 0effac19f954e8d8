package dev.spillway.model;

/** Why a pod is not a candidate. */
public enum PassReason {
    PROTECTED,
    UNKNOWN_READINGS,
    TOO_SMALL,
    WITHIN_OWED,
    TERMINATING,
    OVERDUE,
    HELPS_NOBODY,
    NOT_THE_CAUSE,
    NOT_RECLAIMED,
    RANKED_LOWER,
    /** A later release wrote a reason that this one does not know. */
    UNKNOWN
}
