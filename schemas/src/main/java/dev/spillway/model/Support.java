package dev.spillway.model;

/** Whether a node can apply a remedy, or why not. */
public enum Support {
    READY("ready"),
    /** A recording or a dry run, whose kernel could have. It is judged as if each remedy had worked. */
    ASSUMED("assumed, in a dry run or a recording"),
    SWITCHED_OFF("the collector runs without --remedies"),
    CGROUP_V1("it needs cgroup v2"),
    OLD_KERNEL("the kernel is too old: a fence needs Linux 5.9, and a move 5.15"),
    NOT_WRITABLE("the collector cannot write its file in the pods' cgroups"),
    NO_ORDERS("the collector has not been able to read its pods, its orders or the pause switch"),
    PAUSED("Spillway is paused"),
    UNKNOWN("the collector is of a later release, and gives a reason that this one does not know");

    private final String text;

    Support(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }

    public boolean allows() {
        return this == READY || this == ASSUMED;
    }
}
