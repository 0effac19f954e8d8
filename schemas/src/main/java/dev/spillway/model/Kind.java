package dev.spillway.model;

/** What a record on the decisions topic says. Only EVICT, RESIZE and the three remedies ask for action. */
public enum Kind {
    EVICT,
    WARN,
    NO_USEFUL_VICTIM,
    RELIEVED,
    OOM_KILL,
    POLICY,
    HOLD,
    MOVE,
    RELEASE,
    RESIZE,
    /** A later release wrote a kind that this one does not know. */
    UNKNOWN;

    public boolean isRemedy() {
        return this == HOLD || this == MOVE || this == RELEASE;
    }

    /** True when the actuator writes outcomes for it. */
    public boolean asksForAction() {
        return this == EVICT || this == RESIZE || isRemedy();
    }
}
