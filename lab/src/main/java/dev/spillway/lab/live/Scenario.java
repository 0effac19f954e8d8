package dev.spillway.lab.live;

import static dev.spillway.lab.guest.Programs.pod;

import dev.spillway.lab.guest.Programs;
import dev.spillway.lab.guest.Workload;
import dev.spillway.model.QosClass;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What runs in the guest, beside the two neighbours on NUMA node 0.
 *
 * @param seconds the longest that it lasts. It ends sooner when its leakers have ended
 * @param healthy the pod whose speed is compared with its speed without Spillway
 * @param leakers the only pods that may be evicted or killed
 */
record Scenario(
        String name,
        Target target,
        Twist twist,
        int seconds,
        @Nullable Workload healthy,
        List<Workload> leakers) {
    /** What must hold, besides that no pod but a leaker is killed or evicted. {@link Report} has the figures. */
    enum Target {
        NEIGHBOURS_KEEP_SPEED,
        NEIGHBOURS_KEEP_MOST_SPEED,
        KEEPS_OWN_SPEED,
        EXITS_CLEANLY,
        NO_GAP_IN_SAMPLES,
        FENCE_COMES_BACK,
        FENCES_ARE_LIFTED
    }

    /** What the lab does, besides starting the pods. */
    enum Twist {
        NONE,
        /** The leaker starts a few MiB under its fence. So do those of RELOAD and the two signals. */
        NEAR_FENCE,
        BROKER_STOPPED,
        /** The lab waits for Spillway's eviction. */
        EVICTION,
        DELETION,
        PROBE,
        RELOAD,
        COLLECTOR_STOPPED,
        COLLECTOR_KILLED,
        MEMORY_QOS;

        boolean startsNearFence() {
            return List.of(NEAR_FENCE, RELOAD, COLLECTOR_STOPPED, COLLECTOR_KILLED)
                    .contains(this);
        }

        /** True where an eviction would end the hold before the twist had been tried. */
        boolean sparesEviction() {
            return List.of(DELETION, PROBE, RELOAD, COLLECTOR_STOPPED, COLLECTOR_KILLED)
                    .contains(this);
        }
    }

    private static final Workload LEAKER = pod("leaker", "leak 0 0 60 4000");
    private static final Workload SPIKE = pod("leaker", "spike 1 2000 small");
    private static final Workload CREEPER = pod("leaker", "leak 0 0 10 4000");
    private static final Workload SAVER = pod("saver", "saver 100 4000");

    /** Also runs once without Spillway. */
    static final Scenario CONTROL =
            leak("spike", Twist.NONE, 20, Workload.of("leaker", QosClass.BURSTABLE, 300, "0", SPIKE.load()));

    /** These run in every round. */
    static final List<Scenario> REPEATED = List.of(
            leak("leak-60", Twist.NONE, 45, LEAKER),
            leak("leak-1", Twist.NEAR_FENCE, 75, pod("leaker", "leak 0 0 1 4000")),
            CONTROL,
            leak("two-spikes", Twist.NONE, 20, SPIKE, pod("other", SPIKE.load())),
            of("huge-pages", Target.NEIGHBOURS_KEEP_MOST_SPEED, Twist.NONE, 20, pod("leaker", "spike 32 2000 huge")),
            of("saver-evicted", Target.EXITS_CLEANLY, Twist.EVICTION, 100, SAVER),
            of("saver-deleted", Target.EXITS_CLEANLY, Twist.DELETION, 60, SAVER),
            of("saver-probed", Target.EXITS_CLEANLY, Twist.PROBE, 80, SAVER),
            of(
                    "machine",
                    Target.NO_GAP_IN_SAMPLES,
                    Twist.NONE,
                    75,
                    Workload.of("leaker", QosClass.BURSTABLE, 64, "", "leak 0 0 150 4000")),
            leak("no-broker", Twist.BROKER_STOPPED, 20, SPIKE),
            healthy(Programs.MEMCACHED, 15),
            healthy(Programs.JVM, 20),
            healthy(Programs.BATCH_JOBS, 15),
            healthy(Programs.REDIS, 12),
            healthy(pod("swing", "swing 30 130 25"), 20, pod("leaker", "leak 0 6 100 4000")),
            healthy(Programs.STREAM_READ, 12),
            healthy(pod("stream-write", "write /tmp/stream"), 12));

    /** These run in the last round only, unless they are asked for by name. A killed collector takes minutes to replace. */
    static final List<Scenario> ONCE = List.of(
            of("daemon-reload", Target.FENCE_COMES_BACK, Twist.RELOAD, 30, CREEPER),
            leak("memory-qos", Twist.MEMORY_QOS, 45, LEAKER),
            of("collector-stopped", Target.FENCES_ARE_LIFTED, Twist.COLLECTOR_STOPPED, 45, CREEPER),
            of("collector-killed", Target.FENCES_ARE_LIFTED, Twist.COLLECTOR_KILLED, 45, CREEPER));

    static final List<Scenario> ALL =
            Stream.concat(REPEATED.stream(), ONCE.stream()).toList();

    List<Workload> pods() {
        return Stream.concat(Stream.ofNullable(healthy), leakers.stream()).toList();
    }

    /** The healthy pod with no leak beside it, which is how its speed without Spillway is measured. */
    Scenario withoutLeakers() {
        return new Scenario(name, target, twist, seconds, healthy, List.of());
    }

    private static Scenario leak(String name, Twist twist, int seconds, Workload... leakers) {
        return of(name, Target.NEIGHBOURS_KEEP_SPEED, twist, seconds, leakers);
    }

    private static Scenario healthy(Workload pod, int seconds, Workload... leakers) {
        return new Scenario(pod.name(), Target.KEEPS_OWN_SPEED, Twist.NONE, seconds, pod, List.of(leakers));
    }

    private static Scenario of(String name, Target target, Twist twist, int seconds, Workload... leakers) {
        return new Scenario(name, target, twist, seconds, null, List.of(leakers));
    }
}
