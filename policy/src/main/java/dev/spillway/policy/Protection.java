package dev.spillway.policy;

/** Why a pod may never be evicted. */
public enum Protection {
    CRITICAL("system-critical priority"),
    STATIC("static or mirror pod"),
    SYSTEM_CORES("system_cores"),
    SPILLWAY("Spillway itself"),
    OPT_OUT("annotation " + Annotations.PROTECT),
    DAEMON_SET("DaemonSet pod"),
    KAFKA("Strimzi Kafka pod"),
    NAMESPACE("protected namespace"),
    SELECTOR("protected by label selector"),
    SAFE_TO_EVICT("annotation safe-to-evict is false"),
    DO_NOT_DISRUPT("annotation do-not-disrupt"),
    OWNERLESS("no controller would replace it"),
    LOCAL_STORAGE("it has an emptyDir on disk");

    private final String text;

    Protection(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
