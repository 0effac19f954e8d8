package dev.spillway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.HostCgroup;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A crude model of a machine. On each NUMA node, what pods and the host hold is taken first, page cache fills what is
 * left down to the high watermark, and the rest is free. Watermarks are 0.2%, 0.3% and 0.4% of a node.
 */
public final class ModelNode {
    private final String name;
    private final long numaBytes;
    private final long[] hostBytes;
    private final long[] wantedCacheBytes;
    private final List<ModelPod> pods = new ArrayList<>();
    private long slabBytes;
    private long hugePagesBytes;
    private long minWatermarkBytes;
    private long uptimeMillis = 600_000;
    private long kswapdPagesPerSecond;
    private long kswapdPages;
    private long oomKills;
    private long stallMicros;
    private int boots;
    private long swapBytes;
    private @Nullable Long podsLimitBytes;
    private List<HostCgroup> hostCgroups = List.of();
    private int podsMade;
    private boolean countsPodRefaults = true;
    private NodeFacts facts = NodeFacts.NONE;
    private RemedySupport remedies = RemedySupport.SWITCHED_OFF;

    public ModelNode(String name, int numaNodes, long numaBytes) {
        this.name = name;
        this.numaBytes = numaBytes;
        hostBytes = new long[numaNodes];
        wantedCacheBytes = new long[numaNodes];
        minWatermarkBytes = numaBytes / 500;
    }

    public String name() {
        return name;
    }

    public ModelPod pod(String podName) {
        return pod(
                podName,
                UUID.nameUUIDFromBytes((name + "/" + podsMade++).getBytes(UTF_8))
                        .toString());
    }

    public ModelPod pod(String podName, String uid) {
        ModelPod pod = new ModelPod(podName, uid, hostBytes.length);
        pods.add(pod);
        return pod;
    }

    /** The live list: remove a pod from it to end that pod. */
    public List<ModelPod> pods() {
        return pods;
    }

    public ModelNode hostHolds(int numaNode, long bytes) {
        hostBytes[numaNode] = bytes;
        return this;
    }

    public ModelNode cache(int numaNode, long bytes) {
        wantedCacheBytes[numaNode] = bytes;
        return this;
    }

    /** Dentries and inodes on each NUMA node. They give way to what pods hold, after the page cache has. */
    public ModelNode reclaimableSlab(long bytes) {
        slabBytes = bytes;
        return this;
    }

    public ModelNode hugePages(long bytesPerNumaNode) {
        hugePagesBytes = bytesPerNumaNode;
        return this;
    }

    public ModelNode minWatermark(long bytes) {
        minWatermarkBytes = bytes;
        return this;
    }

    public ModelNode kswapd(long pagesPerSecond) {
        kswapdPagesPerSecond = pagesPerSecond;
        return this;
    }

    public ModelNode swap(long bytes) {
        swapBytes = bytes;
        return this;
    }

    public ModelNode podsLimit(long bytes) {
        podsLimitBytes = bytes;
        return this;
    }

    /** What the samples say of them. Their memory is part of what the host holds. */
    public ModelNode hostCgroups(HostCgroup... cgroups) {
        hostCgroups = List.of(cgroups);
        return this;
    }

    public ModelNode remedies(RemedySupport support) {
        remedies = support;
        return this;
    }

    public ModelNode oldKernel() {
        countsPodRefaults = false;
        return this;
    }

    public ModelNode facts(NodeFacts value) {
        facts = value;
        return this;
    }

    public void oomKill() {
        oomKills++;
    }

    public void stall(long micros) {
        stallMicros += micros;
    }

    public void reboot() {
        boots++;
        uptimeMillis = 20_000;
        oomKills = 0;
        kswapdPages = 0;
    }

    public long uptimeMillis() {
        return uptimeMillis;
    }

    public void advance(long millis) {
        uptimeMillis += millis;
        kswapdPages += kswapdPagesPerSecond * millis / 1000;
        for (ModelPod pod : pods) {
            long killsBefore = pod.oomKills();
            pod.advance(millis, numaNode -> unheldBytes(numaNode) - minWatermarkBytes);
            oomKills += pod.oomKills() - killsBefore;
        }
    }

    private long unheldBytes(int numaNode) {
        long bytes = numaBytes - hugePagesBytes - hostBytes[numaNode];
        for (ModelPod pod : pods) {
            bytes -= pod.heldBytes(numaNode);
        }
        return bytes;
    }

    private NumaReading numaReading(int id) {
        long unheld = Math.max(0, unheldBytes(id));
        long slab = Math.max(0, Math.min(slabBytes, unheld - 2 * minWatermarkBytes));
        long cache = Math.max(0, Math.min(wantedCacheBytes[id], unheld - slab - 2 * minWatermarkBytes));
        return new NumaReading(
                id,
                false,
                numaBytes,
                unheld - cache - slab,
                hugePagesBytes,
                cache,
                slab,
                numaBytes - hugePagesBytes - unheld,
                0L,
                minWatermarkBytes,
                minWatermarkBytes * 3 / 2,
                2 * minWatermarkBytes,
                0L,
                pods.stream().mapToLong(pod -> pod.refaultPages(id)).sum(),
                null,
                null);
    }

    public Sample sample(boolean withPods) {
        List<NumaReading> numaNodes =
                IntStream.range(0, hostBytes.length).mapToObj(this::numaReading).toList();
        long freeBytes = numaNodes.stream().mapToLong(NumaReading::freeBytes).sum();
        long swappedBytes = pods.stream().mapToLong(ModelPod::swappedBytes).sum();
        MachineReading machine = new MachineReading(
                numaBytes * hostBytes.length,
                freeBytes,
                freeBytes,
                swappedBytes,
                10L,
                kswapdPages,
                kswapdPages,
                0L,
                0L,
                oomKills,
                stallMicros,
                stallMicros,
                swapBytes - swappedBytes,
                null);
        return new Sample(
                name,
                name + "-boot-" + boots,
                uptimeMillis,
                0,
                4096,
                machine,
                numaNodes,
                withPods
                        ? pods.stream()
                                .map(pod -> pod.sample(uptimeMillis, countsPodRefaults))
                                .toList()
                        : null,
                withPods ? facts : null,
                podsLimitBytes == null
                        ? null
                        : new PodsLimit(
                                podsLimitBytes,
                                pods.stream().mapToLong(ModelPod::heldBytes).sum(),
                                0,
                                0,
                                0L,
                                null),
                withPods ? hostCgroups : List.of(),
                withPods ? remedies : null,
                null,
                List.of(),
                List.of());
    }
}
