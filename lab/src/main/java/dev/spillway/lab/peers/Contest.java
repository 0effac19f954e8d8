package dev.spillway.lab.peers;

import dev.spillway.lab.guest.Programs;
import dev.spillway.lab.guest.Workload;
import dev.spillway.model.QosClass;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every arm meets, beside the two neighbours.
 *
 * @param seconds how long speeds are taken for, whatever becomes of the cause
 * @param cause the one pod that may be killed. On SIGTERM it saves 20 MiB, and only then exits with 0
 * @param leftMebibytes before the start, the cause takes all but this much of its NUMA node or of the machine; 0 if it starts empty
 */
record Contest(String name, int seconds, @Nullable Workload cause, int leftMebibytes, List<Workload> healthy) {
    static final List<Contest> ALL = List.of(
            of("numa-slow", 30, cause(64, "saver 20 4000"), 350),
            of("numa-fast", 20, cause(64, "saver 100 4000"), 0),
            of("machine-slow", 50, cause(64, "saver 20 4000").unbound(), 800),
            of("machine-fast", 30, cause(64, "saver 150 4000").unbound(), 0),
            // The kernel scores a pod by what it uses beyond its request, so it prefers the batch job, which has none.
            new Contest(
                    "spike",
                    25,
                    cause(900, "saver 10000 4000").unbound(),
                    0,
                    List.of(Workload.batch("batch", "", "leak 700 0 1 0"))),
            // It stops short of an OOM kill, and leaves less than the 140 MiB of files that the neighbours read.
            of("thrashing", 20, cause(64, "saver 60 280"), 350),
            new Contest(
                    "healthy",
                    35,
                    null,
                    0,
                    Stream.of(
                                    Programs.MEMCACHED,
                                    Programs.JVM,
                                    Programs.BATCH_JOBS,
                                    Programs.REDIS,
                                    Programs.STREAM_READ)
                            .map(Workload::unbound)
                            .toList()));

    List<Workload> pods() {
        return Stream.concat(healthy.stream(), Stream.ofNullable(cause)).toList();
    }

    private static Contest of(String name, int seconds, Workload cause, int leftMebibytes) {
        return new Contest(name, seconds, cause, leftMebibytes, List.of());
    }

    private static Workload cause(int requestMebibytes, String load) {
        return Workload.of("cause", QosClass.BURSTABLE, requestMebibytes, "0", load);
    }
}
