package dev.spillway.lab.cluster;

import dev.spillway.lab.live.Guest;
import dev.spillway.lab.live.Workload;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Outcome;
import dev.spillway.model.QosClass;
import dev.spillway.model.Result;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;

/** Leaks, one at a time, on the NUMA node of a protected database. */
final class Leaks {
    /** What the outcomes say of the leaker, in order and each once, and what the kernel did meanwhile. */
    record Report(List<Result> results, int oomKills) {
        /** Nothing ended the leak, and the actuator gave up on a decision for being too late. */
        boolean ranOutOfTime() {
            return results.stream().noneMatch(ENDINGS::contains)
                    && (results.contains(Result.EXPIRED) || results.contains(Result.NOT_EVICTED));
        }

        String text() {
            return results + ", " + oomKills + " OOM kills";
        }
    }

    private static final List<Result> ENDINGS =
            List.of(Result.EVICTED, Result.BUDGET_EXCEEDED, Result.DENIED_BY_WEBHOOK);

    /** A JVM that has just become ready keeps the guest's two cores busy. This waits, for up to two minutes, until a third of them is idle. */
    private static final String AWAIT_CALM = """
            idle() { read -r _ _ _ _ ticks _ </proc/stat; echo "$ticks"; }
            for _ in $(seq 24); do
              before=$(idle); sleep 5
              [ $(($(idle) - before)) -lt 333 ] || break
            done
            """;

    private final ControlPlane plane;
    private final Guest guest;
    private final Supplier<List<Outcome>> outcomes;
    private int leaks;

    Leaks(ControlPlane plane, Guest guest, Supplier<List<Outcome>> outcomes) throws IOException {
        this.plane = plane;
        this.guest = guest;
        this.outcomes = outcomes;
        start("data", Workload.of("db", QosClass.GUARANTEED, 500, "0", "serve 100 /data/db 50"));
    }

    /** Ends when the leaker is evicted or its eviction is refused, or after four minutes. */
    Report leakIn(String namespace) throws IOException {
        String name = "leaker-" + ++leaks;
        PodResource leaker = start(namespace, Workload.batch(name, "0", "leak 20 3 12 4000"));
        guest.run(AWAIT_CALM);
        guest.run("dmesg -c >/dev/null; touch /run/lab/go");
        try {
            Tools.await("the leak's end", Duration.ofMinutes(4), () -> {
                Thread.sleep(500);
                return resultsOf(name).stream().anyMatch(ENDINGS::contains);
            });
        } catch (ConditionTimeoutException e) {
            System.err.println("Nothing ended the leak of " + name);
        }
        if (!resultsOf(name).contains(Result.EVICTED)) {
            leaker.withGracePeriod(1).delete();
        }
        Tools.await("the leaker to go", Duration.ofMinutes(3), () -> leaker.get() == null);
        return new Report(
                resultsOf(name),
                Integer.parseInt(
                        guest.run("dmesg | grep -c oom-kill:constraint").strip()));
    }

    private List<Result> resultsOf(String name) {
        return outcomes.get().stream()
                .filter(outcome -> outcome.pod() != null && outcome.pod().name().equals(name))
                .map(Outcome::result)
                .filter(result -> !result.isIntent())
                .distinct()
                .toList();
    }

    private PodResource start(String namespace, Workload workload) throws IOException {
        if (plane.admin().namespaces().withName(namespace).get() == null) {
            plane.namespace(namespace, "privileged");
        }
        guest.run("rm -f /run/lab/go /run/lab/pinned");
        plane.admin().resource(workload.pod(namespace, "")).create();
        PodResource pod = plane.admin().pods().inNamespace(namespace).withName(workload.name());
        Tools.await(
                workload.name(),
                Duration.ofMinutes(5),
                () -> "Running".equals(pod.get().getStatus().getPhase()));
        guest.run(Guest.binding(pod.get(), workload.mems()) + "touch /run/lab/pinned; until [ -s /run/lab/progress-"
                + workload.name() + " ]; do sleep 0.5; done");
        return pod;
    }
}
