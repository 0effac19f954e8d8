package dev.spillway.lab.live;

import static dev.spillway.model.Units.MIB;

import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.GuestPods;
import dev.spillway.lab.guest.GuestRig;
import dev.spillway.lab.guest.Readings;
import dev.spillway.lab.guest.Workload;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodRef;
import dev.spillway.model.QosClass;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Annotations;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.events.v1.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One run of a pod that outgrows its own limit of 200 MiB, on a node that has room. */
final class LimitTrial {
    private static final long LIMIT_BYTES = 200 * MIB;
    private static final long CEILING_BYTES = 400 * MIB;
    private static final int CACHE_MEBIBYTES = 300;
    private static final Duration LONGEST = Duration.ofMinutes(4);

    /** The collector reads a calm node's new pods within ten seconds. */
    private static final long NOTICE_MILLIS = 11_000;

    /** An exit is in the API server before the last records of it are in Kafka. */
    private static final long RECORDS_MILLIS = 5_000;

    /** What runs, and what its owner has asked for. */
    enum Case {
        LIMIT_CACHE("memcached", "cache 20 5 " + CACHE_MEBIBYTES),
        LIMIT_LEAK("leaker", "leak 0 0 5 4000"),
        LIMIT_UNASKED("leaker", "leak 0 0 2 4000");

        private final String pod;
        private final String load;

        Case(String pod, String load) {
            this.pod = pod;
            this.load = load;
        }

        String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        private Map<String, String> annotations() {
            return switch (this) {
                case LIMIT_CACHE -> Map.of(Annotations.MEMORY_CEILING, "400Mi");
                case LIMIT_LEAK -> Map.of(Annotations.MEMORY_CEILING, "400Mi", Annotations.AT_LIMIT, "evict");
                case LIMIT_UNASKED -> Map.of();
            };
        }
    }

    /** Whether the target is met, and what was seen. */
    record Verdict(boolean met, String text) {}

    private final GuestRig rig;
    private final GuestPods pods;
    private final Case chosen;
    private final int round;
    private final Span span = new Span(System.currentTimeMillis(), Span.ALL.toMillis(), Set.of());

    LimitTrial(GuestRig rig, Case chosen, int round) {
        this.round = round;
        this.rig = rig;
        this.chosen = chosen;
        pods = rig.pods();
    }

    Verdict run() throws IOException, InterruptedException {
        Workload workload =
                Workload.of(chosen.pod, QosClass.BURSTABLE, 64, "", chosen.load).limitedTo((int) (LIMIT_BYTES / MIB));
        Pod pod = workload.pod(GuestRig.LIMITS_NAMESPACE, "");
        // A workload that was evicted in an earlier round would be backed off.
        pod.getMetadata().getOwnerReferences().get(0).setName(chosen.word() + "-" + round);
        pod.getMetadata().setAnnotations(chosen.annotations());
        try {
            pods.create(List.of(pod));
            pods.warm(List.of(workload));
            Thread.sleep(NOTICE_MILLIS);
            String fenced = "grep -qv max /run/lab/cgroup-" + chosen.pod + "/*.scope/memory.high";
            rig.guest().runChecked(chosen == Case.LIMIT_UNASKED ? "if " + fenced + "; then false; fi" : fenced);
            rig.guest().runChecked(": >/run/lab/go");
            Tools.await(
                    chosen.word() + " to end",
                    LONGEST,
                    () -> pods.exitCode(chosen.pod).isPresent() || isFull());
            Thread.sleep(RECORDS_MILLIS);
            return judge(pods.readings());
        } finally {
            pods.remove(List.of(chosen.pod));
        }
    }

    private boolean isFull() throws IOException {
        return chosen == Case.LIMIT_CACHE
                && pods.readings()
                        .last(chosen.pod, now -> now.work() >= CACHE_MEBIBYTES)
                        .isPresent();
    }

    private Verdict judge(Readings readings) throws IOException {
        String uid = pods.uid(chosen.pod);
        List<Result> results = new ArrayList<>();
        rig.history().outcomes(span, record -> {
            PodRef pod = record.value().pod();
            if (pod != null && pod.uid().equals(uid) && !record.value().result().isIntent()) {
                results.add(record.value().result());
            }
        });
        List<String> kills = new ArrayList<>();
        rig.history().decisions(span, record -> {
            if (record.value().oomKilled().stream().anyMatch(pod -> pod.uid().equals(uid))) {
                kills.add(record.value().summary());
            }
        });
        List<String> events = rig
                .plane()
                .admin()
                .events()
                .v1()
                .events()
                .inNamespace(GuestRig.LIMITS_NAMESPACE)
                .list()
                .getItems()
                .stream()
                .filter(event -> uid.equals(event.getRegarding().getUid())
                        && "spillway.dev/actuator".equals(event.getReportingController()))
                .map(Event::getReason)
                .toList();
        long limitBytes = readings.all().stream()
                .filter(now -> now.pod().equals(chosen.pod))
                .mapToLong(Readings.Reading::wallBytes)
                .max()
                .orElseThrow();
        boolean killed = readings.first(chosen.pod, now -> now.oomKills() > 0).isPresent();
        boolean met = switch (chosen) {
            case LIMIT_CACHE ->
                isFull()
                        && pods.isRunning(chosen.pod)
                        && !killed
                        && limitBytes > CACHE_MEBIBYTES * MIB
                        && limitBytes <= CEILING_BYTES;
            case LIMIT_LEAK ->
                limitBytes == CEILING_BYTES
                        && results.contains(Result.EVICTED)
                        && !killed
                        && pods.exitCode(chosen.pod).equals(Optional.of(0));
            case LIMIT_UNASKED -> events.contains("MemoryLimitAhead") && results.isEmpty() && limitBytes == LIMIT_BYTES;
        };
        return new Verdict(
                met,
                "highest memory.max " + Units.bytes((double) limitBytes) + "; " + pods.ending(chosen.pod)
                        + "; outcomes " + results + "; Events " + events + "; kills " + kills);
    }
}
