package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Binding;
import dev.spillway.model.NumaReading;
import dev.spillway.model.Rule;
import dev.spillway.policy.Amount;
import dev.spillway.policy.Policy;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A NUMA node, or the machine as the sum of them, at one moment. It works out its residents only when a rule asks. */
final class Scope {
    /** A second, longer trend catches a leak that comes in steps. */
    static final long LONG_TREND_MILLIS = 45_000;

    private final Moment moment;
    private final @Nullable Integer numaNode;
    private final List<Integer> positions;
    private long usableBytes;
    private long highWatermarkBytes;
    private long lowWatermarkBytes;
    private final Map<Rule, List<Suspect>> rankings = new EnumMap<>(Rule.class);
    private @Nullable List<Resident> residents;

    private Scope(Moment moment, @Nullable Integer numaNode, List<Integer> positions) {
        this.moment = moment;
        this.numaNode = numaNode;
        this.positions = positions;
        for (int position : positions) {
            NumaReading node = moment.sample().numaNodes().get(position);
            usableBytes += node.usableBytes();
            lowWatermarkBytes += requireNonNullElse(node.lowWatermarkBytes(), 0L);
            highWatermarkBytes += requireNonNullElse(node.highWatermarkBytes(), 0L);
        }
    }

    /** Each NUMA node that counts, then the machine. */
    static List<Scope> all(Moment moment) {
        List<Scope> scopes = new ArrayList<>();
        List<Integer> counted = new ArrayList<>();
        List<NumaReading> nodes = moment.sample().numaNodes();
        for (int position = 0; position < nodes.size(); position++) {
            NumaReading node = nodes.get(position);
            if (counts(node, moment)) {
                scopes.add(new Scope(moment, node.id(), List.of(position)));
                counted.add(position);
            }
        }
        if (!counted.isEmpty()) {
            scopes.add(new Scope(moment, null, counted));
        }
        return scopes;
    }

    private static boolean counts(NumaReading node, Moment moment) {
        return node.usableBytes() > 0
                && (!node.deviceMemory() || moment.policy().includeDeviceMemory());
    }

    Moment moment() {
        return moment;
    }

    Policy policy() {
        return moment.policy();
    }

    @Nullable
    Integer numaNode() {
        return numaNode;
    }

    boolean isMachine() {
        return numaNode == null;
    }

    /** Of a NUMA scope: its place in the sample. */
    int position() {
        return positions.get(0);
    }

    String name() {
        return numaNode == null ? "The machine" : "NUMA node " + numaNode;
    }

    long usableBytes() {
        return usableBytes;
    }

    long machineBytes() {
        return moment.sample().numaNodes().stream()
                .filter(node -> counts(node, moment))
                .mapToLong(NumaReading::usableBytes)
                .sum();
    }

    long bytes(Amount amount) {
        return amount.of(usableBytes);
    }

    long marginBytes() {
        return bytes(policy().victims().margin());
    }

    /** The headroom of a node whose free memory and cache together reach only the high watermark. */
    long watermarkHeadroomBytes() {
        return highWatermarkBytes - lowWatermarkBytes;
    }

    /** kswapd keeps a full node near its high watermark, and a boost can raise that to two and a half times. */
    boolean isFull(Point point) {
        return point.sum(Point.FREE_BYTES, positions) <= (double) Math.max(3 * highWatermarkBytes, usableBytes / 50);
    }

    /** NaN when unknown, so that every comparison with it is false. */
    double headroomBytes(Point point) {
        return point.sum(Point.HEADROOM_BYTES, positions);
    }

    double headroomBytes() {
        return headroomBytes(moment.window().now());
    }

    double refaultBytes(Point point) {
        return point.sum(Point.REFAULT_BYTES, positions);
    }

    /** How fast headroom has been falling. A short trend counts only while it is still going on. */
    double fallBytesPerSecond() {
        Window window = moment.window();
        ToDoubleFunction<Point> used = point -> -headroomBytes(point);
        double recent = Timed.steadyRise(
                Timed.chain(window.points(), policy().runningOut().trend().toMillis()), used);
        boolean goingOn = Timed.rise(window.previous(), window.now(), used) >= recent / 10;
        return Math.max(goingOn ? recent : 0, Timed.steadyRise(Timed.chain(window.points(), LONG_TREND_MILLIS), used));
    }

    /** How long headroom lasts at that rate; infinite when it is not falling. */
    double secondsLeft() {
        double fall = fallBytesPerSecond();
        return fall < (double) bytes(policy().need().growthPerSecond())
                ? Double.POSITIVE_INFINITY
                : Math.max(0, headroomBytes()) / fall;
    }

    /** Every pod, by namespace, name and UID, so that no sum or choice depends on the order in the sample. */
    List<Resident> residents() {
        if (residents == null) {
            residents = new Census(this).residents();
        }
        return residents;
    }

    /** Every resident, in the order in which that rule would evict them. */
    List<Suspect> ranked(Rule rule) {
        return rankings.computeIfAbsent(rule, key -> Suspect.ranked(this, key));
    }

    /** The machine has nowhere to spill to. A NUMA node matters only to a pod that is confined to it. */
    boolean matters() {
        return isMachine()
                || (moment.pods().stream()
                                .anyMatch(pod -> pod.binding() == Binding.MEMORY
                                        && pod.boundNumaNodes().contains(numaNode))
                        && residents().stream().anyMatch(resident -> resident.confined() && resident.needsMore()));
    }

    /** Memory that is neither free, droppable, reserved nor held by a measured pod: the host's, or ZFS's. */
    long unattributedBytes() {
        return Math.max(
                0,
                usableBytes
                        - lowWatermarkBytes
                        - (long) headroomBytes()
                        - residents().stream().mapToLong(Resident::heldBytes).sum());
    }

    /** False when a third of the memory, or most of what was lost within the window, went to something other than pods. */
    boolean podsAccountForShortage() {
        return isFallDueToPods() && unattributedBytes() <= mostUnattributedBytes();
    }

    long mostUnattributedBytes() {
        return usableBytes / 3;
    }

    boolean isFallDueToPods() {
        List<PodTable> tables = moment.window().tables();
        PodTable oldest = tables.get(0);
        int column = isMachine() ? PodTable.FOOTPRINT_BYTES : PodTable.heldOn(position());
        double gainedBytes = tables.get(tables.size() - 1).sum(column) - oldest.sum(column);
        double lostBytes = moment.window().points().stream()
                        .filter(point -> point.uptimeMillis() >= oldest.uptimeMillis())
                        .mapToDouble(this::headroomBytes)
                        .findFirst()
                        .orElse(0)
                - headroomBytes();
        return !(lostBytes > (double) marginBytes() && gainedBytes < lostBytes / 2);
    }
}
