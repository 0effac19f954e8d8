package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.require;
import static dev.spillway.policy.InvalidValueException.requireBetween;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of Katalyst v0.5.3's memory eviction. */
public record KatalystRules(
        int topN,
        NumaWatermark numaWatermark,
        SystemPressure systemPressure,
        RssOveruse rssOveruse,
        ReclaimedOvercommit reclaimedOvercommit) {
    public KatalystRules {
        require(topN >= 1 && topN <= 20, "topN", "must be between 1 and 20");
    }

    public record NumaWatermark(
            boolean enabled, Duration period, int timesThreshold, Share minimumShare, List<RankingKey> ranking) {
        public NumaWatermark {
            requireBetween(period, "period", "500ms", "1m");
            require(timesThreshold >= 1, "timesThreshold", "must be at least 1; 0 would put calm nodes under pressure");
            require(
                    period.toMillis() * timesThreshold <= 600_000,
                    "timesThreshold",
                    "times period must not exceed 10m");
            require(!ranking.isEmpty(), "ranking", "needs at least one key");
        }
    }

    public record SystemPressure(
            boolean enabled,
            Duration period,
            Amount freeMinimum,
            long kswapdPagesPerSecond,
            Duration kswapdDuration,
            Duration coolDown,
            List<RankingKey> ranking) {
        public SystemPressure {
            requireBetween(period, "period", "500ms", "1m");
            require(kswapdPagesPerSecond >= 1, "kswapdPagesPerSecond", "must be at least 1");
            requireBetween(kswapdDuration, "kswapdDuration", "1s", "10m");
            requireBetween(coolDown, "coolDown", "1s", "30m");
            require(!ranking.isEmpty(), "ranking", "needs at least one key");
        }
    }

    public record RssOveruse(boolean enabled, double ratio, Selector selector) {
        public RssOveruse {
            require(ratio > 0, "ratio", "must be above 0");
        }
    }

    public record ReclaimedOvercommit(
            boolean enabled,
            double ratio,
            @Nullable Amount allocatableMemory,
            @Nullable Long allocatableMilliCpu,
            boolean skipZeroAllocatable,
            boolean nonZeroDefaults,
            Duration grace) {
        public ReclaimedOvercommit {
            require(ratio > 0, "ratio", "must be above 0");
            requireBetween(grace, "grace", "1s", "1h");
        }
    }

    public boolean anyEnabled() {
        return numaWatermark.enabled()
                || systemPressure.enabled()
                || rssOveruse.enabled()
                || reclaimedOvercommit.enabled();
    }
}
