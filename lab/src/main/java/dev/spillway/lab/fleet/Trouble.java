package dev.spillway.lab.fleet;

/** What is seeded, on how many of the nodes, and in which workload. */
public enum Trouble {
    /** It grows until the kernel kills it. */
    LEAK(6, "shop", "importer"),
    /** It grows on both NUMA nodes until the kubelet evicts it. */
    LEAK_UNTIL_KUBELET(3, "batch", "indexer"),
    /** It grows far past its request, and levels off while there is room. */
    PLATEAU(5, "shop", "cache"),
    /** It fills its NUMA node, and then its process exits. */
    JOB(2, "batch", "renderer"),
    PROTECTED_LEAK(4, "payments", "ledger"),
    /** A disruption budget allows no eviction of it. */
    BLOCKED_LEAK(2, "search", "shard"),
    /** It takes all that is left within two samples. */
    SPIKE(3, "batch", "sorter"),
    /** It has risen steadily for a day, and has hours to go. */
    SLOW_LEAK(2, "shop", "sessions"),
    /** Its bound pods fill one NUMA node, and leave the other empty. */
    LOPSIDED(2, "search", "embeddings"),
    NONE(21, "shop", "catalog");

    private final int nodes;
    private final String namespace;
    private final String workload;

    Trouble(int nodes, String namespace, String workload) {
        this.nodes = nodes;
        this.namespace = namespace;
        this.workload = workload;
    }

    public int nodes() {
        return nodes;
    }

    public String namespace() {
        return namespace;
    }

    public String workload() {
        return workload;
    }
}
