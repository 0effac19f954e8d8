package dev.spillway.collector.sampling;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Chooses the ticks that carry the pod section, which is most of the traffic: every ten seconds on a calm node, and
 * every tick from the first sign of trouble. The signs are well ahead of any sensible policy's thresholds.
 */
public final class Cadence {
    private static final long CALM_PERIOD_MILLIS = 10_000;
    private static final long LINGER_MILLIS = 15_000;
    private static final long SLOPE_SPAN_MILLIS = 2_000;
    private static final double LOW_HEADROOM_SHARE = 0.05;
    private static final double FALLING_WITHIN_SECONDS = 180;

    private static final double REFAULT_SHARE_PER_SECOND = 0.0005;

    private final Deque<Sample> recent = new ArrayDeque<>();
    private Map<ScopeId, Long> wakeBelowBytes = Map.of();
    private volatile boolean troubled;
    private long lastSectionMillis = Long.MIN_VALUE / 2;
    private long lastTroubleMillis = Long.MIN_VALUE / 2;

    /** Takes the readings of one boot in order. */
    public boolean wantsPods(Sample now) {
        long nowMillis = now.uptimeMillis();
        Sample previous = recent.peekLast();
        while (recent.size() > 1
                && (recent.size() > 64 || nowMillis - recent.getFirst().uptimeMillis() > SLOPE_SPAN_MILLIS)) {
            recent.removeFirst();
        }
        Sample earlier = requireNonNullElse(recent.peekFirst(), now);
        recent.addLast(now);
        Map<ScopeId, Level> before = levels(earlier);
        double seconds = (nowMillis - earlier.uptimeMillis()) / 1e3;
        boolean killed = previous != null
                && !Objects.equals(previous.machine().oomKills(), now.machine().oomKills());
        if (killed
                || !now.holds().isEmpty()
                || levels(now).entrySet().stream()
                        .anyMatch(scope -> isTroubled(
                                scope.getValue(), before.getOrDefault(scope.getKey(), scope.getValue()), seconds))) {
            lastTroubleMillis = nowMillis;
        }
        troubled = nowMillis - lastTroubleMillis <= LINGER_MILLIS;
        return troubled
                || nowMillis - lastSectionMillis >= CALM_PERIOD_MILLIS - 250
                || levels(now).entrySet().stream()
                        .anyMatch(scope -> scope.getValue().headroomBytes()
                                < wakeBelowBytes.getOrDefault(scope.getKey(), Long.MIN_VALUE));
    }

    /** True while the latest reading, or one shortly before, shows a sign of trouble. */
    public boolean isTroubled() {
        return troubled;
    }

    /** Headroom alone does not show the room, so the pods are read again once a NUMA node has lost half of what any scope had left. */
    public void sentPods(Sample sample, Fences fences) {
        lastSectionMillis = sample.uptimeMillis();
        if (fences.byUid().values().stream().anyMatch(Fence::passed)) {
            lastTroubleMillis = lastSectionMillis;
            troubled = true;
        }
        long stepBytes = fences.byUid().values().stream()
                .mapToLong(fence -> Math.max(fence.room().slackBytes(), fence.roomBytes()) / 2)
                .min()
                .orElse(Long.MAX_VALUE);
        wakeBelowBytes = levels(sample).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, scope -> Math.max(0, scope.getValue().headroomBytes()) - stepBytes));
    }

    private record Level(long sizeBytes, long headroomBytes, double refaultBytes) {}

    private static Map<ScopeId, Level> levels(Sample sample) {
        Map<ScopeId, Level> levels = new HashMap<>();
        double pageBytes = sample.pageSizeBytes();
        for (NumaReading node : sample.numaNodes()) {
            Long headroomBytes = node.headroomBytes();
            if (headroomBytes != null && !node.deviceMemory()) {
                levels.put(
                        new ScopeId(node.id(), false),
                        new Level(
                                node.usableBytes(),
                                headroomBytes,
                                pageBytes * requireNonNullElse(node.refaultPages(), 0L)));
            }
        }
        PodsLimit limit = sample.podsLimit();
        if (limit != null) {
            levels.put(
                    ScopeId.PODS_LIMIT,
                    new Level(
                            limit.limitBytes(),
                            limit.headroomBytes(),
                            pageBytes * requireNonNullElse(limit.refaultPages(), 0L)));
        }
        return levels;
    }

    private static boolean isGoneWithin(double withinSeconds, Level now, Level before, double seconds) {
        return (double) (before.headroomBytes() - now.headroomBytes()) * withinSeconds
                > (double) now.headroomBytes() * seconds;
    }

    private static boolean isTroubled(Level now, Level before, double seconds) {
        return now.headroomBytes() < LOW_HEADROOM_SHARE * now.sizeBytes()
                || isGoneWithin(FALLING_WITHIN_SECONDS, now, before, seconds)
                || now.refaultBytes() - before.refaultBytes() > REFAULT_SHARE_PER_SECOND * now.sizeBytes() * seconds;
    }
}
