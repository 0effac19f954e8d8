package dev.spillway.lab.live;

import dev.spillway.model.QosClass;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What runs in the guest. Trouble begins ten seconds in.
 *
 * @param watched the protected workload, whose throughput is measured
 * @param victim the right pod to evict; null on a healthy node
 * @param settings values for files of the guest's kernel, from before the pods start until they are gone
 * @param before shell commands for the guest, once the pods are warm
 * @param after shell commands that undo them
 */
record Scenario(
        String name,
        int seconds,
        String watched,
        @Nullable String victim,
        Map<String, String> settings,
        String before,
        String after,
        List<Workload> pods) {
    private static final Workload TRAINER = Workload.batch("trainer", "1", "leak 300 0 1 300");
    private static final Workload WEB = Workload.of("web", QosClass.BURSTABLE, 250, "0", "serve 100 /data/web 16");
    private static final Workload SQUATTER =
            new Workload("batch", QosClass.BEST_EFFORT, 0, "0", true, false, "leak 550 0 1 550");

    static final List<Scenario> MAIN = List.of(
            leak("NUMA leak", 75, 15, false),
            of(
                    "thrashing",
                    50,
                    "db",
                    "batch",
                    db(1000, "0", "serve 200 /data/db 500"),
                    Workload.batch("batch", "0", "leak 20 10 30 780"),
                    TRAINER),
            of("squatter", 50, "web", "batch", SQUATTER, db(900, "0", "leak 100 10 15 850"), WEB),
            of(
                    "whole-machine leak",
                    70,
                    "db",
                    "leaker",
                    db(800, "", "serve 400 /data/db 100"),
                    Workload.batch("trainer", "", "leak 500 0 1 500"),
                    Workload.of("leaker", QosClass.BURSTABLE, 200, "", "leak 150 10 30 4000")),
            of(
                    "cache churn",
                    35,
                    "db",
                    null,
                    db(800, "0", "serve 400 /data/db 16"),
                    Workload.batch("backup", "0", "scan /data/logs 55"),
                    TRAINER));

    static final List<Scenario> QUICK = MAIN.subList(0, 1);

    /** Nothing stops the leak, so the whole machine starves, and its collector with it. */
    static final Scenario STARVING = of(
            "a starving machine",
            85,
            "db",
            null,
            db(800, "", "serve 400 /data/db 100"),
            Workload.batch("trainer", "", "leak 500 0 1 500"),
            Workload.of("leaker", QosClass.BURSTABLE, 200, "", "leak 150 10 30 4000"));

    /** These look for the limit, so they have no target. */
    static final List<Scenario> FAST_LEAKS = Stream.of(50, 100, 140, 200)
            .map(rate -> leak("leak of " + rate + " MiB/s", 15 + 800 / rate, rate, false))
            .toList();

    static final List<Scenario> VARIANTS = List.of(
            leak("victim ignores SIGTERM", 65, 15, true),
            leak("swap on", 55, 15, false)
                    .with(
                            "chmod 600 /data/swap; mkswap /data/swap; swapon /data/swap; for f in $(find /sys/fs/cgroup/kubepods -name memory.swap.max); do echo max >$f; done",
                            "swapoff /data/swap"),
            leak("MGLRU on", 55, 15, false)
                    .with("echo y >/sys/kernel/mm/lru_gen/enabled", "echo n >/sys/kernel/mm/lru_gen/enabled"));

    /** Here the kubelet binds db, to the first NUMA node with room. */
    static final Scenario MEMORY_MANAGER = of(
            "Memory Manager",
            50,
            "web",
            "batch",
            SQUATTER,
            db(900, "", "leak 100 10 15 850"),
            new Workload("web", QosClass.BURSTABLE, 250, "0", true, false, "serve 100 /data/web 16"));

    /** Real programs, and memory other than a heap. Left alone, a leak ends in thrashing, an OOM kill or the kubelet's hard eviction. */
    static final List<Scenario> LINUX_6_12 = List.of(
            boundLeak("6.12 Redis without maxmemory", "redis"),
            boundLeak("6.12 lock leak", "lock"),
            boundLeak("6.12 pipe leak", "pipes").withSetting("/proc/sys/fs/pipe-user-pages-soft", "0"),
            boundLeak("6.12 TCP leak", "tcp")
                    .withSetting("/proc/sys/net/ipv4/tcp_mem", "786432 786432 786432")
                    .withSetting("/proc/sys/net/ipv4/tcp_rmem", "4096 4194304 6291456")
                    .withSetting("/proc/sys/net/ipv4/tcp_wmem", "4096 4194304 4194304"),
            of(
                    "6.12 Redis snapshots",
                    50,
                    "db",
                    null,
                    db(800, "0", "serve 400 /data/db 100"),
                    TRAINER,
                    Workload.of("redis", QosClass.BURSTABLE, 400, "0", "snapshots 300 12 10")),
            // The kubelet writes this limit once, as it starts: the machine less systemReserved and kubeReserved.
            of(
                            "6.12 pods' shared limit",
                            70,
                            "db",
                            "leaker",
                            db(800, "", "serve 400 /data/db 100"),
                            Workload.batch("trainer", "", "leak 300 0 1 300"),
                            Workload.of("leaker", QosClass.BURSTABLE, 64, "", "leak 100 10 12 4000"))
                    .withSetting("/sys/fs/cgroup/kubepods/memory.max", "1500M"));

    /** Takes any kind of leak that lab/guest/load.c has, such as memcached. */
    private static Scenario boundLeak(String name, String kind) {
        return of(
                name,
                70,
                "db",
                "leaker",
                db(800, "0", "serve 400 /data/db 100"),
                WEB,
                TRAINER,
                Workload.of("leaker", QosClass.BURSTABLE, 128, "0", kind + " 200 10 12 2000"));
    }

    private static Scenario leak(String name, int seconds, int mebibytesPerSecond, boolean stubborn) {
        return of(
                name,
                seconds,
                "db",
                "leaker",
                db(800, "0", "serve 400 /data/db 100"),
                TRAINER,
                new Workload(
                        "leaker",
                        QosClass.BEST_EFFORT,
                        0,
                        "0",
                        false,
                        stubborn,
                        "leak 20 10 " + mebibytesPerSecond + " 4000"));
    }

    private static Scenario of(String name, int seconds, String watched, @Nullable String victim, Workload... pods) {
        return new Scenario(name, seconds, watched, victim, Map.of(), "", "", List.of(pods));
    }

    private static Workload db(int requestMebibytes, String mems, String load) {
        return Workload.of("db", QosClass.GUARANTEED, requestMebibytes, mems, load);
    }

    private Scenario with(String setUp, String undo) {
        return new Scenario(name, seconds, watched, victim, settings, setUp, undo, pods);
    }

    private Scenario withSetting(String file, String value) {
        Map<String, String> all = new HashMap<>(settings);
        all.put(file, value);
        return new Scenario(name, seconds, watched, victim, Map.copyOf(all), before, after, pods);
    }
}
