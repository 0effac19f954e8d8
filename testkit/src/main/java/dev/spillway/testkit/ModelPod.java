package dev.spillway.testkit;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Binding;
import dev.spillway.model.ContainerUsage;
import dev.spillway.model.Growth;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import dev.spillway.model.NumaBinding;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.QosClass;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Requests;
import dev.spillway.model.SpecFacts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A pod on a {@link ModelNode}. By default it is BestEffort, unbound, idle and holds nothing. It has no controller, so it is marked as safe to evict. */
public final class ModelPod {
    private static final int PAGE_BYTES = 4096;

    private final String name;
    private final String uid;
    private final long[] heldBytes;
    private final long[] unplacedBytes;
    private final Map<String, String> labels = new HashMap<>();
    private final Map<String, String> annotations =
            new HashMap<>(Map.of("cluster-autoscaler.kubernetes.io/safe-to-evict", "true"));
    private String namespace = "apps";
    private long requestBytes;
    private long reclaimedBytes;
    private long cacheBytes;
    private long graceSeconds = 30;
    private int priority;
    private int home;
    private QosLevel level = QosLevel.SHARED;
    private Binding binding = Binding.NONE;
    private List<Integer> bound = List.of();
    private @Nullable Long limitBytes;
    private @Nullable String ownerKind;
    private @Nullable String ownerName;
    private @Nullable Long deletionGraceSeconds;
    private @Nullable Long terminatingSinceMillis;
    private long growthBytesPerSecond;
    private long refaultBytesPerSecond;
    private long refaultPages;
    private long swappedBytes;
    private @Nullable Long swapRoomBytes;
    private double stallShare;
    private long stallMicros;
    private long limitEvents;
    private long oomKills;
    private boolean atLimit;
    private boolean readable = true;
    private Growth growth = Growth.UNKNOWN;
    private @Nullable Long fenceBytes;
    private @Nullable Long wallBytes;
    private boolean interleaved;
    private boolean hasPast;
    private double hotShare = 0.5;
    private List<Integer> movedTo = List.of();

    ModelPod(String name, String uid, int numaNodes) {
        this.name = name;
        this.uid = uid;
        heldBytes = new long[numaNodes];
        unplacedBytes = new long[numaNodes];
    }

    /** Also makes that the NUMA node where it grows, refaults and has its cache. */
    public ModelPod holds(int numaNode, long bytes) {
        heldBytes[numaNode] = bytes;
        home = numaNode;
        return this;
    }

    /** Socket or kernel memory, besides what it holds. The node shows it there, but the pod's own readings do not say where it is. */
    public ModelPod buffers(int numaNode, long bytes) {
        unplacedBytes[numaNode] = bytes;
        return this;
    }

    /** Besides what it holds. */
    public ModelPod swapped(long bytes, long roomBytes) {
        swappedBytes = bytes;
        swapRoomBytes = roomBytes;
        return this;
    }

    public ModelPod stalls(double share) {
        stallShare = share;
        return this;
    }

    public void oomKill() {
        oomKills++;
    }

    long swappedBytes() {
        return swappedBytes;
    }

    public ModelPod boundTo(Integer... numaNodes) {
        binding = Binding.MEMORY;
        bound = List.of(numaNodes);
        return this;
    }

    public ModelPod cpusOn(int numaNode) {
        binding = Binding.CPU_ONLY;
        bound = List.of(numaNode);
        return this;
    }

    public ModelPod requests(long bytes) {
        requestBytes = bytes;
        return this;
    }

    public ModelPod guaranteed(long bytes) {
        limitBytes = bytes;
        return requests(bytes);
    }

    public ModelPod reclaimed(long requestedBytes) {
        level = QosLevel.RECLAIMED;
        reclaimedBytes = requestedBytes;
        return this;
    }

    public ModelPod priority(int value) {
        priority = value;
        return this;
    }

    public ModelPod grace(long seconds) {
        graceSeconds = seconds;
        return this;
    }

    public ModelPod caches(long bytes) {
        cacheBytes = bytes;
        return this;
    }

    public ModelPod grows(long bytesPerSecond) {
        growthBytesPerSecond = bytesPerSecond;
        return this;
    }

    public ModelPod refaults(long bytesPerSecond, boolean againstItsLimit) {
        refaultBytesPerSecond = bytesPerSecond;
        atLimit = againstItsLimit;
        return this;
    }

    public ModelPod longTerm(Growth value) {
        hasPast = true;
        growth = value;
        return this;
    }

    /** As {@link #longTerm}, unless that has given it a past. */
    public ModelPod measured(Growth value) {
        growth = hasPast ? growth : value;
        return this;
    }

    public String uid() {
        return uid;
    }

    public ModelPod annotated(String key, String value) {
        annotations.put(key, value);
        return this;
    }

    public ModelPod labelled(String key, String value) {
        labels.put(key, value);
        return this;
    }

    public ModelPod in(String value) {
        namespace = value;
        return this;
    }

    public ModelPod ownedBy(String kind, String owner) {
        ownerKind = kind;
        ownerName = owner;
        return this;
    }

    /** Null lifts it. Past it the pod stalls, and takes a 256 KiB batch every 64 s times the square of the share by which it is over. */
    public ModelPod fenced(@Nullable Long bytes) {
        fenceBytes = bytes;
        return this;
    }

    /** Null takes it down. Past it, the pod is OOM-killed and stops growing. */
    public ModelPod walled(@Nullable Long bytes) {
        wallBytes = bytes;
        return this;
    }

    /** It grows on every NUMA node that it may use, in proportion to what each has left. */
    public ModelPod interleaved() {
        interleaved = true;
        return this;
    }

    /** Cache of which that share is on the kernel's active list. */
    public ModelPod caches(long bytes, double activeShare) {
        hotShare = activeShare;
        return caches(bytes);
    }

    /** Gives back the same share of what it has on each NUMA node. */
    public ModelPod shrinksTo(long bytes) {
        double share = Math.min(1, (double) bytes / (double) Math.max(1, heldBytes()));
        Arrays.setAll(heldBytes, id -> (long) ((double) heldBytes[id] * share));
        Arrays.setAll(unplacedBytes, id -> (long) ((double) unplacedBytes[id] * share));
        return this;
    }

    public long oomKills() {
        return oomKills;
    }

    /** Its memory goes at once to the first of those NUMA nodes. None lifts the move. */
    public ModelPod movedTo(List<Integer> numaNodes) {
        movedTo = numaNodes;
        for (int id = 0; !numaNodes.isEmpty() && id < heldBytes.length; id++) {
            if (!numaNodes.contains(id)) {
                home = numaNodes.get(0);
                heldBytes[home] += heldBytes[id];
                heldBytes[id] = 0;
            }
        }
        return this;
    }

    public boolean isBound() {
        return binding == Binding.MEMORY;
    }

    public ModelPod unreadable() {
        readable = false;
        return this;
    }

    public ModelPod terminating(long seconds) {
        deletionGraceSeconds = seconds;
        terminatingSinceMillis = null;
        return this;
    }

    public long heldBytes() {
        return Arrays.stream(heldBytes).sum() + Arrays.stream(unplacedBytes).sum();
    }

    long heldBytes(int numaNode) {
        return heldBytes[numaNode] + unplacedBytes[numaNode];
    }

    long refaultPages(int numaNode) {
        return numaNode == home ? refaultPages : 0;
    }

    /** An unbound pod spills to the next NUMA node; a bound one stops growing when its own is full. */
    void advance(long millis, IntToLongFunction roomBytes) {
        long wantedBytes = growthBytesPerSecond * millis / 1000;
        if (fenceBytes != null && wantedBytes > 0 && heldBytes() + wantedBytes > fenceBytes) {
            double overBytes = (double) Math.max(0, heldBytes() - fenceBytes);
            double mostOverBytes = Math.cbrt(
                    Math.pow(overBytes, 3) + 3 * 4096 * Math.pow((double) fenceBytes, 2) * (double) millis / 1e3);
            long allowedBytes = Math.min(wantedBytes, fenceBytes + (long) mostOverBytes - heldBytes());
            stallMicros += 1000 * millis * (wantedBytes - allowedBytes) / wantedBytes;
            limitEvents++;
            wantedBytes = allowedBytes;
        }
        if (wallBytes != null && heldBytes() + wantedBytes > wallBytes) {
            shrinksTo(0).grows(0).oomKill();
            return;
        }
        if (interleaved && binding != Binding.MEMORY && wantedBytes > 0) {
            long[] left = IntStream.range(0, heldBytes.length)
                    .mapToLong(id -> Math.max(0, roomBytes.applyAsLong(id)))
                    .toArray();
            double share = Math.min(
                    1,
                    (double) wantedBytes
                            / (double) Math.max(1, Arrays.stream(left).sum()));
            Arrays.setAll(heldBytes, id -> heldBytes[id] + (long) (share * (double) left[id]));
            wantedBytes = 0;
        }
        for (int step = 0;
                wantedBytes > 0 && step < (binding == Binding.MEMORY ? bound.size() : heldBytes.length);
                step++) {
            int numaNode = (home + step) % heldBytes.length;
            long takenBytes = movedTo.isEmpty() || movedTo.contains(numaNode)
                    ? Math.min(wantedBytes, Math.max(0, roomBytes.applyAsLong(numaNode)))
                    : 0;
            heldBytes[numaNode] += takenBytes;
            wantedBytes -= takenBytes;
        }
        refaultPages += refaultBytesPerSecond * millis / 1000 / PAGE_BYTES;
        limitEvents += atLimit ? 1 : 0;
        stallMicros += (long) (stallShare * (double) millis * 1000);
    }

    public PodFacts facts() {
        QosClass qosClass =
                limitBytes != null ? QosClass.GUARANTEED : requestBytes > 0 ? QosClass.BURSTABLE : QosClass.BEST_EFFORT;
        return new PodFacts(
                uid,
                namespace,
                name,
                ownerKind,
                ownerName,
                priority,
                qosClass,
                level,
                new Requests(
                        requestBytes,
                        100,
                        0,
                        reclaimedBytes,
                        0,
                        reclaimedBytes == 0 ? 200 * MIB : reclaimedBytes,
                        100,
                        requestBytes + reclaimedBytes > 0),
                graceSeconds,
                deletionGraceSeconds,
                false,
                Map.copyOf(labels),
                Map.copyOf(annotations),
                false,
                new SpecFacts(null, null, 0, limitBytes != null, ownerKind != null));
    }

    PodSample sample(long uptimeMillis, boolean countsRefaults) {
        if (deletionGraceSeconds != null && terminatingSinceMillis == null) {
            terminatingSinceMillis = uptimeMillis;
        }
        long total = heldBytes();
        PodUsage usage = new PodUsage(
                total + cacheBytes,
                limitBytes,
                total,
                total - total / 8192 * 64,
                (long) ((double) cacheBytes * (1 - hotShare)),
                swappedBytes,
                countsRefaults ? refaultPages : null,
                limitEvents,
                stallMicros,
                oomKills,
                Arrays.stream(unplacedBytes).sum(),
                swapRoomBytes,
                null);
        List<PodNuma> residency = IntStream.range(0, heldBytes.length)
                .mapToObj(id -> new PodNuma(
                        id,
                        heldBytes[id] - heldBytes[id] / 8192 * 64,
                        heldBytes[id],
                        id == home ? cacheBytes : 0,
                        countsRefaults ? refaultPages(id) : null))
                .toList();
        return new PodSample(
                facts(),
                binding,
                bound,
                terminatingSinceMillis,
                readable ? usage : null,
                readable ? residency : List.of(),
                growth,
                annotations.containsKey("spillway.dev/numa-nodes") ? new NumaBinding(Binding.NONE, List.of()) : null,
                fenceBytes,
                movedTo,
                List.of(new ContainerUsage("main", false, requestBytes, limitBytes, null)),
                total > requestBytes
                                && (growthBytesPerSecond > 0 || requireNonNullElse(growth.steadyBytesPerHour(), 0L) > 0)
                        ? new MemorySource("main", MemoryKind.ANONYMOUS)
                        : null,
                null);
    }
}
