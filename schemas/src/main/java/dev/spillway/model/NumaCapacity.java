package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * The room on one NUMA node.
 *
 * @param id The NUMA node.
 * @param freeBytes Its headroom, or its free memory where headroom is unknown.
 * @param cpus Its CPUs.
 * @param freeCpus Those that the kubelet's static CPU manager has not handed out; null without its state.
 */
public record NumaCapacity(
        int id, long freeBytes, int cpus, @Nullable Integer freeCpus) {}
