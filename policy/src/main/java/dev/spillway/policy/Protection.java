package dev.spillway.policy;

/** Why a pod may never be evicted. Those that also forbid a fence come first, so that the first to apply is the strictest. */
public enum Protection {
    CRITICAL("system-critical priority"),
    STATIC("static or mirror pod"),
    SYSTEM_CORES("system_cores"),
    SPILLWAY("Spillway itself"),
    OPT_OUT("annotation " + Annotations.PROTECT),
    KAFKA("Strimzi Kafka pod"),
    NAMESPACE("protected namespace"),
    SELECTOR("protected by label selector"),
    DAEMON_SET("DaemonSet pod"),
    SAFE_TO_EVICT("annotation safe-to-evict is false"),
    DO_NOT_DISRUPT("annotation do-not-disrupt"),
    OWNERLESS("no controller would replace it"),
    LOCAL_STORAGE("it has an emptyDir on disk, or an ephemeral volume");

    private final String text;

    Protection(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }

    /** False for a pod that is only spared eviction. */
    public boolean forbidsFences() {
        return compareTo(DAEMON_SET) < 0;
    }
}
