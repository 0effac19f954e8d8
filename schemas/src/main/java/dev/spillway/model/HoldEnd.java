package dev.spillway.model;

/** Why a hold ended. */
public enum HoldEnd {
    ROOM_RETURNED("there is room again"),
    SHRANK("it gave memory back"),
    STOPPED_ASKING("it stopped asking for more"),
    KILLED("the kernel killed one of its processes"),
    GONE("it is gone"),
    NOT_ALLOWED("the policy no longer allows it to be fenced"),
    BY_OPERATOR("an operator released it"),
    PAUSED("Spillway is paused, and the hold has lasted for remedies.hold.maxDuration"),
    FENCE_LOST("its fence is no longer in force"),
    UNKNOWN("the collector is of a later release, and gives a reason that this one does not know");

    private final String text;

    HoldEnd(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
