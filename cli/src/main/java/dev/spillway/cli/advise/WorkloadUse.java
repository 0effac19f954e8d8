package dev.spillway.cli.advise;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.MemorySource;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one workload's pods were seen to use. Its requests are those of its latest pod. */
final class WorkloadUse {
    private static final class Life {
        private final Curve curve = new Curve();
        private long firstKills = -1;
        private boolean killed;
        private boolean risesSteadily;
        private long peakBytes;

        Shape shape() {
            return risesSteadily ? Shape.LEAK : curve.shape(killed);
        }
    }

    private final Map<String, Life> lives = new HashMap<>(2);
    private final Map<String, Long> containerPeakBytes = new HashMap<>(2);
    private final Workload workload;
    private PodSample latest;
    private long latestMillis;
    private long peakUsageBytes;
    private @Nullable MemorySource grew;

    WorkloadUse(Workload workload, PodSample first) {
        this.workload = workload;
        latest = first;
    }

    /** Returns true for a pod that is new to it. */
    boolean add(long timeMillis, PodSample pod, PodUsage usage, boolean cramped) {
        int before = lives.size();
        Life life = lives.computeIfAbsent(pod.facts().uid(), uid -> new Life());
        long kills = requireNonNullElse(usage.oomKills(), 0L);
        life.firstKills = life.firstKills < 0 ? kills : life.firstKills;
        life.killed |= kills > life.firstKills;
        life.risesSteadily = requireNonNullElse(pod.growth().steadyBytesPerHour(), 0L) > 0;
        life.peakBytes = Math.max(life.peakBytes, pod.footprintBytes());
        life.curve.add(timeMillis, pod.footprintBytes(), cramped);
        peakUsageBytes = Math.max(peakUsageBytes, usage.usageBytes());
        for (ContainerUsage container : pod.containers()) {
            Long bytes = container.heldBytes();
            if (bytes != null) {
                containerPeakBytes.merge(container.name(), bytes, Math::max);
            }
        }
        grew = pod.grew() == null ? grew : pod.grew();
        if (timeMillis >= latestMillis) {
            latest = pod;
            latestMillis = timeMillis;
        }
        return lives.size() > before;
    }

    Workload workload() {
        return workload;
    }

    PodFacts facts() {
        return latest.facts();
    }

    List<ContainerUsage> containers() {
        return latest.containers();
    }

    /** Zero for a pod's only container, and where unknown. */
    long peakBytes(ContainerUsage container) {
        return containerPeakBytes.getOrDefault(container.name(), 0L);
    }

    long peakBytes() {
        return lives.values().stream().mapToLong(life -> life.peakBytes).max().orElse(0);
    }

    /** With its page cache. */
    long peakUsageBytes() {
        return peakUsageBytes;
    }

    long longestSeenMillis() {
        return lives.values().stream()
                .mapToLong(life -> life.curve.spanMillis())
                .max()
                .orElse(0);
    }

    int pods() {
        return lives.size();
    }

    @Nullable
    MemorySource grew() {
        return grew;
    }

    /** A pod that rises under the level at which another has settled is only warming up. */
    Shape shape() {
        long settledBytes = lives.values().stream()
                .filter(life -> life.shape() == Shape.PLATEAU)
                .mapToLong(life -> life.peakBytes)
                .max()
                .orElse(0);
        return lives.values().stream()
                .filter(life -> life.shape() != Shape.LEAK || life.risesSteadily || life.peakBytes > settledBytes)
                .map(Life::shape)
                .max(Comparator.naturalOrder())
                .orElse(Shape.UNKNOWN);
    }

    boolean wasKilled() {
        return lives.values().stream().anyMatch(life -> life.killed);
    }

    boolean risesSteadily() {
        return lives.values().stream().anyMatch(life -> life.risesSteadily);
    }
}
