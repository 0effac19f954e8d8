package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.require;
import static dev.spillway.policy.InvalidValueException.requireBetween;

import java.time.Duration;
import java.util.List;

/** The settings of Spillway's own rules. Upper limits on durations keep every rule inside the ranker's window. */
public final class Rules {
    private Rules() {}

    public record Freshness(Duration lateAfter, Duration decisionTtl) {
        public Freshness {
            requireBetween(lateAfter, "lateAfter", "1s", "30s");
            requireBetween(decisionTtl, "decisionTtl", "1s", "5m");
        }
    }

    public record Stuck(boolean enabled) {}

    public record RunningOut(boolean enabled, Duration trend, Duration minGrace, Duration maxGrace) {
        public RunningOut {
            requireBetween(trend, "trend", "2s", "30s");
            requireBetween(maxGrace, "maxGrace", "0s", "10m");
            require(minGrace.compareTo(maxGrace) <= 0, "minGrace", "must not be above maxGrace");
        }
    }

    public record Thrashing(
            boolean enabled, Amount refaultsPerSecond, Share stall, Amount headroomBelow, Duration sustain) {
        public Thrashing {
            require(!refaultsPerSecond.isZero(), "refaultsPerSecond", "must be above 0");
            require(stall.fraction() > 0, "stall", "must be above 0");
            requireBetween(sustain, "sustain", "2s", "40s");
        }
    }

    public record SlowLeak(boolean enabled, Duration warnWithin) {}

    public record Victims(List<RankingKey> ranking, Duration backoff, Duration maxBackoff) {
        public Victims {

            require(!ranking.isEmpty(), "ranking", "needs at least one key");
            requireBetween(backoff, "backoff", "1s", "30m");
            requireBetween(maxBackoff, "maxBackoff", "1s", "30m");
            require(backoff.compareTo(maxBackoff) <= 0, "backoff", "must not be above maxBackoff");
        }
    }
}
