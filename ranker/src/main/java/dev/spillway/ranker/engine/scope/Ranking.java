package dev.spillway.ranker.engine.scope;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Requests;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.RankingKey;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Orders pods by a chain of keys, first to be evicted first. Identity breaks every tie, so the order is total. */
public final class Ranking {
    public static final Comparator<PodSample> BY_IDENTITY = Ranking::compareIdentities;

    /** Stands for an unknown size. Larger goes first, so it ranks last. */
    private static final long UNKNOWN = -1;

    /**
     * A pod with the figures that depend on the scope.
     *
     * @param grownBytes what it has lately taken past its request
     * @param overOwedBytes what it holds beyond what it is owed
     */
    public record Entry(PodSample pod, @Nullable Integer numaNode, long grownBytes, long overOwedBytes) {}

    private Ranking() {}

    public static Comparator<Entry> of(List<RankingKey> keys) {
        return keys.stream()
                .flatMap(key -> figures(key).stream())
                .map(Comparator::comparingLong)
                .reduce(Comparator::thenComparing)
                .map(order -> order.thenComparing(Entry::pod, BY_IDENTITY))
                .orElse(Comparator.comparing(Entry::pod, BY_IDENTITY));
    }

    @SuppressWarnings("EnumOrdinal") // The classes are declared in the order in which they are evicted.
    private static List<ToLongFunction<Entry>> figures(RankingKey key) {
        ToLongFunction<Entry> priority = entry -> priority(entry.pod());
        ToLongFunction<Entry> qosClass = entry -> entry.pod().facts().qosClass().ordinal();
        return switch (key) {
            case GROWTH -> List.of(entry -> largerFirst(entry.grownBytes()));
            case OVER_OWED -> List.of(entry -> largerFirst(entry.overOwedBytes()));
            case QOS_CLASS -> List.of(qosClass);
            case QOS_LEVEL -> List.of(entry -> firstIf(entry.pod().facts().qosLevel() == QosLevel.RECLAIMED));
            case PRIORITY -> List.of(priority);
            case USAGE -> List.of(entry -> largerFirst(reading(entry.pod(), PodUsage::usageBytes)));
            case RSS -> List.of(entry -> largerFirst(reading(entry.pod(), PodUsage::anonBytes)));
            case NUMA_TOTAL -> List.of(entry -> largerFirst(totalBytes(entry.pod(), entry.numaNode())));
            case DESCHEDULER ->
                List.of(
                        entry -> firstIf(entry.pod().facts().priority() == null),
                        priority,
                        qosClass,
                        entry -> firstIf(!prefersToStay(entry.pod())));
            // The kubelet puts unmeasured pods first. No rule lets one reach a ranking.
            case KUBELET ->
                List.of(
                        entry -> firstIf(workingSetPastRequestBytes(entry.pod()) == Long.MAX_VALUE),
                        entry -> firstIf(workingSetPastRequestBytes(entry.pod()) > 0),
                        priority,
                        entry -> largerFirst(workingSetPastRequestBytes(entry.pod())));
        };
    }

    private static int compareIdentities(PodSample one, PodSample other) {
        int order = one.facts().namespace().compareTo(other.facts().namespace());
        order = order != 0 ? order : one.facts().name().compareTo(other.facts().name());
        return order != 0 ? order : one.facts().uid().compareTo(other.facts().uid());
    }

    public static int priority(PodSample pod) {
        return requireNonNullElse(pod.facts().priority(), 0);
    }

    public static boolean prefersToStay(PodSample pod) {
        return pod.facts().annotations().containsKey(Annotations.PREFER_NO_EVICTION);
    }

    /** Held memory and page cache on that NUMA node, or on the machine; negative when unknown. */
    public static long totalBytes(PodSample pod, @Nullable Integer numaNode) {
        if (numaNode == null) {
            return reading(pod, PodUsage::usageBytes);
        }
        PodNuma residency = pod.on(numaNode);
        return residency == null ? UNKNOWN : residency.heldBytes() + residency.cacheBytes();
    }

    private static long workingSetPastRequestBytes(PodSample pod) {
        PodUsage usage = pod.usage();
        if (usage == null) {
            return Long.MAX_VALUE;
        }
        Requests requests = pod.facts().requests();
        long requestBytes = requests.memoryBytes() == requests.overheadMemoryBytes() ? 0 : requests.memoryBytes();
        return Math.max(0, usage.usageBytes() - requireNonNullElse(usage.inactiveFileBytes(), 0L)) - requestBytes;
    }

    private static long reading(PodSample pod, ToLongFunction<PodUsage> field) {
        return pod.usage() == null ? UNKNOWN : field.applyAsLong(pod.usage());
    }

    /** Unlike negation, this cannot overflow. */
    private static long largerFirst(long size) {
        return ~size;
    }

    private static long firstIf(boolean condition) {
        return condition ? 0 : 1;
    }
}
