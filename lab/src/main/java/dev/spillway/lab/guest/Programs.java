package dev.spillway.lab.guest;

import dev.spillway.model.QosClass;

/** Healthy programs that grow far past their requests, and then stop. Each is bound to NUMA node 0. */
public final class Programs {
    public static final Workload MEMCACHED =
            pod("memcached", "cache 200 10 330").paced(10);
    public static final Workload JVM = pod(
                    "jvm",
                    "java -Xms16m -Xmx330m -XX:+UseG1GC -XX:TieredStopAtLevel=1 -cp /usr/local/classes "
                            + HeapLoad.class.getName() + " 12 220")
            .paced(12);
    public static final Workload BATCH_JOBS = pod("batch-jobs", "jobs 30 330").paced(30);
    public static final Workload REDIS =
            pod("redis-snapshot", "snapshots 150 8 5").paced(8);
    public static final Workload STREAM_READ = pod("stream-read", "read /data/logs");

    private Programs() {}

    /** A pod on NUMA node 0 that requests 64 MiB. */
    public static Workload pod(String name, String load) {
        return Workload.of(name, QosClass.BURSTABLE, 64, "0", load);
    }
}
