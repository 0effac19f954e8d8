package dev.spillway.model;

/** MEMORY: cpuset.mems or an annotation confines the pod's pages. CPU_ONLY: cpuset.cpus alone is confined. */
public enum Binding {
    NONE,
    CPU_ONLY,
    MEMORY
}
