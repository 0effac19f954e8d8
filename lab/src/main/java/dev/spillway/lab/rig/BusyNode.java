package dev.spillway.lab.rig;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.collector.sampling.Cadence;
import dev.spillway.collector.sampling.Outgoing;
import dev.spillway.fences.Fences;
import dev.spillway.fences.Learner;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A modelled node as a real fleet has them: two NUMA nodes of 192 GiB, whose pods are drawn from 2,000 workloads, never
 * stand still, and are replaced about once in six hours each. The real cadence chooses its pod sections.
 */
public final class BusyNode {
    private static final Policy POLICY = PolicyFiles.load("default").base();
    private static final long NUMA_BYTES = 192 * GIB;
    private static final int WORKLOADS = 2_000;
    private static final int POD_LIFE_SECONDS = 6 * 3600;
    private static final int RUNS_OUT_IN_SECONDS = 30;
    private static final List<String> DAEMONS = List.of("containerd", "kubelet", "systemd-journald", "node-agent");

    private final ModelNode model;
    private final Random random;
    private final long meanBytes;
    private final int podCount;
    private final Cadence cadence = new Cadence();
    private Learner learner = Learner.EMPTY;
    private final Outgoing outgoing = new Outgoing(true);
    private final Map<String, Movement> movements = new HashMap<>();
    private final long[] drifts = new long[8 + DAEMONS.size()];
    private @Nullable ModelPod runningOut;

    /** Pods hold about 55% of it. A pressed node thrashes for good, since nothing here reacts to an eviction. */
    public BusyNode(String name, int pods, boolean pressed) {
        random = new Random(name.hashCode());
        podCount = pods;
        meanBytes = NUMA_BYTES * 11 / 10 / pods;
        model = new ModelNode(name, 2, NUMA_BYTES)
                .cache(0, NUMA_BYTES)
                .cache(1, NUMA_BYTES)
                .kswapd(2_000)
                .facts(new NodeFacts(
                        Map.of(
                                "kubernetes.io/hostname",
                                name,
                                "kubernetes.io/os",
                                "linux",
                                "kubernetes.io/arch",
                                "amd64",
                                "node.kubernetes.io/instance-type",
                                "memory-96",
                                "topology.kubernetes.io/region",
                                "region-1",
                                "topology.kubernetes.io/zone",
                                "zone-" + random.nextInt(3)),
                        null,
                        null));
        model.advance(random.nextInt(600) * 1000L);
        IntStream.range(0, pods).forEach(this::addPod);
        model.pods().get(0).boundTo(0).refaults(pressed ? GIB : 0, false);
        // Collectors do not all start in the same second.
        cadence.sentPods(model.sample(false), new Fences(List.of(), Map.of()));
        model.advance(random.nextInt(10) * 1000L);
    }

    private void addPod(int place) {
        Random workload = new Random(random.nextInt(WORKLOADS) * 0x9E3779B97F4A7C15L);
        String app = "service-" + Integer.toString(workload.nextInt(50_000_000), 36);
        String hash = Long.toString(workload.nextLong(1L << 48), 32);
        boolean stateful = workload.nextInt(10) == 0;
        String name = app + "-"
                + (stateful ? "" + random.nextInt(100) : hash + "-" + Integer.toString(random.nextInt(1 << 25), 32));
        ModelPod pod = model.pod(name)
                .in("team-" + workload.nextInt(60))
                .ownedBy(stateful ? "StatefulSet" : "Deployment", app)
                .labelled("app.kubernetes.io/name", app)
                .labelled(stateful ? "statefulset.kubernetes.io/pod-name" : "pod-template-hash", stateful ? name : hash)
                .holds(place % 2, random.nextLong(meanBytes * 3 / 4, meanBytes * 5 / 4) / 4096 * 4096)
                .caches(random.nextInt(50_000) * 4096L)
                .requests(workload.nextInt(10) == 0 ? 0 : meanBytes * 3 / MIB * MIB)
                .refaults(workload.nextInt(10) == 0 ? random.nextInt(20_000) : 0, false);
        Stream.of("instance", "version", "component", "part-of", "managed-by")
                .limit(workload.nextInt(6))
                .forEach(key -> pod.labelled(
                        "app.kubernetes.io/" + key, key.charAt(0) + Integer.toString(workload.nextInt(2_000), 36)));
        movements.put(pod.facts().uid(), new Movement(workload.nextInt(4) == 0));
    }

    /** One that is not the first, which a test may have set up. */
    public void replaceAPod() {
        int place = 1 + random.nextInt(podCount - 1);
        ModelPod old = model.pods().get(place);
        movements.remove(old.facts().uid());
        addPod(place);
        model.pods().set(place, model.pods().remove(model.pods().size() - 1));
    }

    public ModelNode model() {
        return model;
    }

    /** The sample of the next second, whole. */
    public Sample next() {
        Sample sample = read();
        if (sample.pods() == null) {
            return sample;
        }
        Learner.Step step = learner.next(sample, POLICY);
        learner = step.learner();
        cadence.sentPods(sample, step.fences());
        return step.sample();
    }

    private Sample read() {
        if (random.nextInt(POD_LIFE_SECONDS) < podCount - 1) {
            replaceAPod();
        }
        if (runningOut != null) {
            runningOut.grows(headroomBytes() / RUNS_OUT_IN_SECONDS);
        }
        model.advance(1000);
        Sample bare = moved(model.sample(false));
        if (!cadence.wantsPods(bare)) {
            return bare;
        }

        Sample still = model.sample(true);
        List<PodSample> pods = requireNonNull(still.pods()).stream()
                .map(pod -> movements
                        .computeIfAbsent(pod.facts().uid(), uid -> new Movement(false))
                        .over(pod, bare.uptimeMillis() / 1000, random))
                .sorted(Comparator.comparing((PodSample pod) -> pod.facts().namespace())
                        .thenComparing(pod -> pod.facts().name()))
                .toList();
        List<HostCgroup> daemons = IntStream.range(0, DAEMONS.size())
                .mapToObj(i -> new HostCgroup(
                        "system.slice/" + DAEMONS.get(i) + ".service",
                        200 * MIB + drift(8 + i),
                        Math.abs(drifts[8 + i]) * 4096,
                        30 * MIB + drifts[8 + i] * 4096))
                .toList();
        return new Sample(
                bare.node(),
                bare.bootId(),
                bare.uptimeMillis(),
                bare.wallClockMillis(),
                bare.pageSizeBytes(),
                bare.machine(),
                bare.numaNodes(),
                pods,
                still.nodeFacts(),
                bare.podsLimit(),
                daemons,
                still.remedies(),
                null,
                List.of(),
                List.of());
    }

    /** What its collector would send on reading that. */
    public List<Sample> batchFor(Sample sample) {
        return outgoing.add(sample, cadence.isTroubled(), true);
    }

    public Outgoing outgoing() {
        return outgoing;
    }

    private Sample moved(Sample still) {
        List<NumaReading> numaNodes = still.numaNodes().stream()
                .map(numa -> {
                    long anonBytes = drift(3 * numa.id());
                    long cacheBytes = drift(3 * numa.id() + 1);
                    return new NumaReading(
                            numa.id(),
                            false,
                            numa.totalBytes(),
                            Math.max(0, numa.freeBytes() - anonBytes - cacheBytes),
                            0,
                            Math.max(0, requireNonNull(numa.cacheBytes()) + cacheBytes),
                            64 * MIB + drift(3 * numa.id() + 2) / 4096 / 16 * 4096,
                            requireNonNull(numa.anonBytes()) + anonBytes,
                            numa.shmemBytes(),
                            numa.minWatermarkBytes(),
                            numa.lowWatermarkBytes(),
                            numa.highWatermarkBytes(),
                            numa.lowmemReserveBytes(),
                            numa.refaultPages(),
                            null,
                            0L);
                })
                .toList();
        long freeBytes = numaNodes.stream().mapToLong(NumaReading::freeBytes).sum();
        long cacheBytes = numaNodes.stream()
                .mapToLong(numa -> requireNonNull(numa.cacheBytes()))
                .sum();
        MachineReading was = still.machine();
        return new Sample(
                still.node(),
                still.bootId(),
                still.uptimeMillis(),
                1_770_000_000_000L + still.uptimeMillis() + random.nextInt(3),
                still.pageSizeBytes(),
                new MachineReading(
                        was.totalBytes(),
                        freeBytes,
                        freeBytes + cacheBytes,
                        0L,
                        10L,
                        was.kswapdStealPages(),
                        was.kswapdScanPages(),
                        0L,
                        0L,
                        was.oomKills(),
                        was.someStallMicros(),
                        was.fullStallMicros(),
                        0L,
                        null),
                numaNodes,
                null,
                null,
                new PodsLimit(
                        was.totalBytes() - GIB / 4,
                        was.totalBytes() - 2 * GIB - freeBytes + drift(6),
                        Math.max(0, cacheBytes + drift(7)),
                        0,
                        0L,
                        null),
                List.of(),
                null,
                null,
                List.of(),
                List.of());
    }

    private long drift(int figure) {
        drifts[figure] = Movement.wander(drifts[figure], 1024, random);
        return 4096 * drifts[figure];
    }

    /** Adds a bound pod that takes the last of NUMA node 0's memory in five seconds. */
    public ModelPod leak(String name, String uid) {
        long heldBytes = headroomBytes() - 10 * GIB;
        return model.pod(name, uid)
                .boundTo(0)
                .holds(0, heldBytes)
                .grows(2 * GIB)
                .refaults(100 * MIB, false);
    }

    private long headroomBytes() {
        return requireNonNull(model.sample(false).numaNodes().get(0).headroomBytes());
    }

    /** For about two minutes from now, NUMA node 0 is inside its reserve, and always has half a minute left. */
    public BusyNode runningOut() {
        long heldBytes = headroomBytes() - GIB;
        runningOut = model.pod("leaker", model.name() + "-leaker").boundTo(0).holds(0, heldBytes);
        return this;
    }

    /** Every tenth is running out, or with {@code calm}, none is. */
    public static List<BusyNode> fleet(int nodes, int pods, boolean calm) {
        return IntStream.range(0, nodes)
                .mapToObj(i -> {
                    BusyNode node = new BusyNode("node-" + i, pods, false);
                    return calm || i % 10 != 0 ? node : node.runningOut();
                })
                .toList();
    }
}
