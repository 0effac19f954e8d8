package dev.spillway.policy;

import java.util.List;

/** The pod annotations that Spillway reads. Samples carry these and no others. */
public final class Annotations {
    public static final String PROTECT = "spillway.dev/protect";
    public static final String HOLD = "spillway.dev/hold";
    public static final String MOVE = "spillway.dev/move";
    public static final String MEMORY_CEILING = "spillway.dev/memory-ceiling";
    public static final String AT_LIMIT = "spillway.dev/at-limit";
    public static final String NUMA_NODES = "spillway.dev/numa-nodes";
    public static final String QOS_LEVEL = "katalyst.kubewharf.io/qos_level";
    public static final String MEMORY_ENHANCEMENT = "katalyst.kubewharf.io/memory_enhancement";
    public static final String PREFER_NO_EVICTION = "descheduler.alpha.kubernetes.io/prefer-no-eviction";
    public static final String SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict";
    public static final String SAFE_VOLUMES = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
    public static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";
    public static final String CONFIG_SOURCE = "kubernetes.io/config.source";
    public static final String CONFIG_MIRROR = "kubernetes.io/config.mirror";

    /** The VerticalPodAutoscaler puts this on each pod that it manages. */
    public static final String VPA_CONTAINERS = "vpaObservedContainers";

    /** Values are cut to this length. */
    public static final int MAX_CHARS = 256;

    /** Not set by anyone: it is lifted out of MEMORY_ENHANCEMENT, so that the engine parses no JSON. */
    public static final String RSS_OVERUSE_THRESHOLD = "rss_overuse_threshold";

    /** Likewise lifted out of MEMORY_ENHANCEMENT. */
    public static final String NUMA_BINDING = "numa_binding";

    public static final List<String> COPIED = List.of(
            PROTECT,
            HOLD,
            MOVE,
            MEMORY_CEILING,
            AT_LIMIT,
            VPA_CONTAINERS,
            NUMA_NODES,
            PREFER_NO_EVICTION,
            SAFE_TO_EVICT,
            DO_NOT_DISRUPT,
            CONFIG_SOURCE,
            CONFIG_MIRROR);

    private Annotations() {}
}
