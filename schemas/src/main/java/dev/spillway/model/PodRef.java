package dev.spillway.model;

/**
 * Names one pod.
 *
 * @param uid Its UID, which tells it from a successor of the same name.
 * @param namespace Its namespace.
 * @param name Its name.
 * @param workload Its owner as Kind/name; Pod/name when it has none.
 */
public record PodRef(String uid, String namespace, String name, String workload) {
    public String path() {
        return namespace + "/" + name;
    }
}
