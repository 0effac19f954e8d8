package dev.spillway.lab.guest;

import dev.spillway.model.QosClass;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A database and a web server on NUMA node 0, within their requests. They run throughout, and their speed shows who suffered. */
public final class Neighbours {
    static final String NAMESPACE = "neighbours";

    public static final List<Workload> ALL = List.of(
            Workload.of("db", QosClass.GUARANTEED, 450, "0", "serve 250 /data/db 100")
                    .paced(2_000),
            Workload.of("web", QosClass.BURSTABLE, 200, "0", "serve 100 /data/web 40")
                    .paced(2_000));

    private Neighbours() {}

    /** Starts and warms those workloads, and any neighbour that an earlier run cost its life. */
    public static void startBeside(GuestPods pods, List<Workload> workloads, Function<Workload, Pod> podOf)
            throws IOException {
        List<Workload> missing = ALL.stream()
                .filter(neighbour -> !pods.isRunning(neighbour.name()))
                .toList();
        if (!missing.isEmpty()) {
            pods.remove(Workload.names(missing));
        }
        pods.create(Stream.concat(
                        workloads.stream().map(podOf), missing.stream().map(neighbour -> neighbour.pod(NAMESPACE, "")))
                .toList());
        pods.warm(Stream.concat(workloads.stream(), missing.stream()).toList());
    }
}
