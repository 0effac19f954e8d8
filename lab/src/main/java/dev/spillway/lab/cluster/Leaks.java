package dev.spillway.lab.cluster;

import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.guest.GuestPods;
import dev.spillway.lab.guest.Workload;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Outcome;
import dev.spillway.model.QosClass;
import dev.spillway.model.Result;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.awaitility.core.ConditionTimeoutException;

/** Leaks, one at a time, on the NUMA node of a protected database. */
final class Leaks {
    /** What the outcomes say of the leaker, in order and each once, and what the kernel did meanwhile. */
    record Report(List<Result> results, int oomKills) {
        String text() {
            return results + ", " + oomKills + " OOM kills";
        }
    }

    private static final String DATABASE = "db";
    private static final List<Result> ENDINGS =
            List.of(Result.EVICTED, Result.BUDGET_EXCEEDED, Result.DENIED_BY_WEBHOOK);

    /** A JVM that has just become ready keeps its CPU busy. This waits, for up to two minutes, until a third of the two is idle. */
    private static final String AWAIT_CALM = """
            idle() { read -r _ _ _ _ ticks _ </proc/stat; echo "$ticks"; }
            for _ in $(seq 24); do
              before=$(idle); sleep 5
              [ $(($(idle) - before)) -lt 333 ] || break
            done
            """;

    private final ControlPlane plane;
    private final Guest guest;
    private final GuestPods pods;
    private final Supplier<List<Outcome>> outcomes;
    private int leaks;

    Leaks(ControlPlane plane, Guest guest, GuestPods pods, Supplier<List<Outcome>> outcomes) throws IOException {
        this.plane = plane;
        this.guest = guest;
        this.pods = pods;
        this.outcomes = outcomes;
        start("data", Workload.of(DATABASE, QosClass.GUARANTEED, 500, "0", "serve 100 /data/db 50"));
    }

    /** Ends when the leaker is evicted or killed, or its eviction is refused, or after six minutes. */
    Report leakIn(String namespace, int mebibytesPerSecond) throws IOException {
        String name = "leaker-" + ++leaks;
        start(namespace, Workload.batch(name, "0", "leak 200 3 " + mebibytesPerSecond + " 4000"));
        guest.run(AWAIT_CALM);
        guest.run("dmesg -c >/dev/null; touch /run/lab/go");
        try {
            Tools.await(
                    "the leak's end",
                    Duration.ofMinutes(6),
                    () -> resultsOf(name).stream().anyMatch(ENDINGS::contains) || oomKills() > 0);
        } catch (ConditionTimeoutException e) {
            System.err.println("Nothing ended the leak of " + name);
        }
        if (resultsOf(name).contains(Result.EVICTED)) {
            Tools.await(
                    "the leaker's exit",
                    Duration.ofMinutes(3),
                    () -> pods.exitCode(name).isPresent());
        }
        if (!pods.isRunning(DATABASE)) {
            throw new IOException("the database is gone: " + pods.ending(DATABASE));
        }
        Report report = new Report(resultsOf(name), oomKills());
        pods.remove(List.of(name));
        return report;
    }

    private int oomKills() throws IOException {
        return Integer.parseInt(
                guest.run("sleep 2; dmesg | grep -c oom-kill:constraint").strip());
    }

    private List<Result> resultsOf(String name) {
        return outcomes.get().stream()
                .filter(outcome -> outcome.pod() != null && outcome.pod().name().equals(name))
                .map(Outcome::result)
                .filter(result -> !result.isIntent())
                .distinct()
                .toList();
    }

    private void start(String namespace, Workload workload) throws IOException {
        if (plane.admin().namespaces().withName(namespace).get() == null) {
            plane.namespace(namespace, "privileged");
        }
        Pod pod = workload.pod(namespace, "");
        pod.getMetadata().setOwnerReferences(List.of(ownerOf(pod)));
        pods.create(List.of(pod));
        pods.warm(List.of(workload));
    }

    /** The garbage collector deletes a pod whose owner does not exist. No controller of StatefulSets runs here, so this one replaces nothing. */
    private OwnerReference ownerOf(Pod pod) {
        ObjectMeta own = pod.getMetadata();
        StatefulSet set = plane.admin()
                .resource(new StatefulSetBuilder()
                        .withNewMetadata()
                        .withNamespace(own.getNamespace())
                        .withName(own.getName())
                        .endMetadata()
                        .withNewSpec()
                        .withNewSelector()
                        .withMatchLabels(own.getLabels())
                        .endSelector()
                        .withNewTemplate()
                        .withNewMetadata()
                        .withLabels(own.getLabels())
                        .endMetadata()
                        .withNewSpec()
                        .withContainers(pod.getSpec().getContainers())
                        .withVolumes(pod.getSpec().getVolumes())
                        .endSpec()
                        .endTemplate()
                        .endSpec()
                        .build())
                .create();
        return new OwnerReference(
                set.getApiVersion(),
                false,
                true,
                set.getKind(),
                own.getName(),
                set.getMetadata().getUid());
    }
}
