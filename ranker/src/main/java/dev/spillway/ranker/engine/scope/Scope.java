package dev.spillway.ranker.engine.scope;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Room;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Unit;
import dev.spillway.policy.Amount;
import dev.spillway.policy.Policy;
import dev.spillway.ranker.engine.window.NumaTable;
import dev.spillway.ranker.engine.window.Timestamped;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One scope at one moment: its room, its past in the window, and its pods, which it measures only when a rule asks. */
public final class Scope {
    /** A second, longer trend catches growth that comes in steps. */
    public static final long LONG_TREND_MILLIS = 45_000;

    private final NodePods node;
    private final Room room;
    private final List<Remedy> holds;
    private final List<Integer> positions;
    private @Nullable List<ScopedPod> pods;

    private Scope(NodePods node, Room room, List<Remedy> holds) {
        this.node = node;
        this.room = room;
        this.holds = holds;
        List<Integer> ids = node.current().window().numaIds();
        positions = room.id().podsLimit()
                ? List.of(NumaTable.PODS_LIMIT)
                : room.numaNodes().stream().map(ids::indexOf).toList();
    }

    /** {@code holds} are those in force on the node. */
    public static List<Scope> all(NodePods node, List<Remedy> holds) {
        return node.fences().rooms().stream()
                .map(room -> new Scope(node, room, holds))
                .toList();
    }

    public WindowedSample current() {
        return node.current();
    }

    public Policy policy() {
        return current().policy();
    }

    public Room room() {
        return room;
    }

    public ScopeId id() {
        return room.id();
    }

    /** Null unless it is exactly one NUMA node. */
    public @Nullable Integer numaNode() {
        return isSeveralNumaNodes() ? null : id().numaNode();
    }

    public boolean isSeveralNumaNodes() {
        return room.isNuma() && positions.size() > 1;
    }

    public boolean isMachine() {
        return id().equals(ScopeId.MACHINE);
    }

    /** Of one NUMA node: its place in the sample. */
    public int position() {
        return positions.get(0);
    }

    List<Integer> positions() {
        return positions;
    }

    public String name() {
        return isSeveralNumaNodes() ? "The set of NUMA nodes " + room.numaNodes() : id().subject();
    }

    public long bytes(Amount amount) {
        return amount.of(room.sizeBytes());
    }

    /** NaN when unknown, so that every comparison with it is false. */
    public double headroomBytes(NumaTable table) {
        return table.sum(NumaTable.HEADROOM_BYTES, positions);
    }

    public boolean isFull(NumaTable table) {
        return room.isFull(table.sum(NumaTable.FREE_BYTES, positions));
    }

    public double refaultBytes(NumaTable table) {
        return table.sum(NumaTable.REFAULT_BYTES, positions);
    }

    /** Headroom, and what it leaves out though nobody holds it: the watermarks, and half of the reclaimable slab. */
    double unheldBytes(NumaTable table) {
        return headroomBytes(table)
                + table.sum(NumaTable.WATERMARK_BYTES, positions)
                + table.sum(NumaTable.SLAB_BYTES, positions);
    }

    /** How fast headroom has been falling at every step of a trend. What goes into swap is part of the fall. */
    public double fallBytesPerSecond() {
        List<NumaTable> tables = current().window().numaTables();
        ToDoubleFunction<NumaTable> used = table -> table.swapUsedBytes() - unheldBytes(table);
        return Math.max(
                Timestamped.steadyRise(
                        Timestamped.chain(tables, policy().runningOut().trend().toMillis()), used),
                Timestamped.steadyRise(Timestamped.chain(tables, LONG_TREND_MILLIS), used));
    }

    /** How long headroom and swap last at that rate; infinite when they are not falling. */
    public double secondsLeft() {
        return (double) Math.max(1, room.headroomBytes() + room.claims().swapBytes()) / fallBytesPerSecond();
    }

    /** A NUMA node matters only to a pod that cannot spill over. */
    public boolean confinesAnyPod() {
        return !room.isNuma() || current().pods().stream().anyMatch(room::confines);
    }

    /** The fences that this scope sets, of pods that are held or have passed them. */
    public boolean hasPodAtFence() {
        return node.fences().byUid().values().stream().anyMatch(this::isAtFence);
    }

    boolean isAtFence(Fence fence) {
        return fence.room().equals(room) && (fence.passed() || (fence.overBytes() > 0 && holdOf(fence.pod()) != null));
    }

    /** A collector that wakes from a stall may still report a hold whose fence was lifted meanwhile. The kernel's reading decides. */
    @Nullable
    Remedy holdOf(PodSample pod) {
        for (Remedy hold : holds) {
            if (hold.pod().uid().equals(pod.facts().uid()) && (!hold.reported() || pod.fenceBytes() != null)) {
                return hold;
            }
        }
        return null;
    }

    /** Every pod, by namespace, name and UID. */
    public List<ScopedPod> pods() {
        if (pods == null) {
            pods = node.pods().stream().map(new PodMeter(this, node)::measure).toList();
        }
        return pods;
    }

    /** True when some pod of the node has waited for memory for that share of the time, for whatever reason. */
    public boolean anyPodStalls(double share) {
        PodMeter meter = new PodMeter(this, node);
        return node.pods().stream().anyMatch(pod -> meter.stallShare(pod) >= share);
    }

    public Optional<ScopedPod> pod(String uid) {
        return pods().stream().filter(pod -> pod.facts().uid().equals(uid)).findFirst();
    }

    /** Headroom beside the reserve, and what the pods claim of it. */
    public List<Reading> readings() {
        return readings(room);
    }

    public static List<Reading> readings(Room room) {
        return List.of(
                new Reading("headroom", room.headroomBytes(), null, Unit.BYTES),
                new Reading("reserve", room.reserveBytes(), null, Unit.BYTES),
                new Reading("cache that pods keep hot", room.claims().hotCacheBytes(), null, Unit.BYTES),
                new Reading(
                        "kept for the usual peaks of pods",
                        Math.max(0, room.claims().swingBytes()),
                        null,
                        Unit.BYTES),
                new Reading(
                        room.claims().refaulting()
                                ? "pods already re-read their files, so what is left to lend is"
                                : "left to lend",
                        Math.max(0, room.bytes()),
                        null,
                        Unit.BYTES));
    }
}
