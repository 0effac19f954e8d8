package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.requireBetween;

import dev.spillway.model.RemedyKind;
import java.time.Duration;

/** The settings of the steps that come before an eviction. docs/remedies.md explains each. */
public record Remedies(Hold hold, Move move, Duration timeToLive, Budgets budgets) {
    public Remedies {
        requireBetween(timeToLive, "timeToLive", "30s", "30m");
    }

    public record Hold(boolean enabled, Duration patience, Duration maxDuration) {

        public Hold {

            requireBetween(patience, "patience", "2s", "40s");
            requireBetween(maxDuration, "maxDuration", "1m", "24h");
        }
    }

    public record Move(boolean enabled, Amount maxSize, Duration timeout, Duration maxDuration) {
        public Move {
            requireBetween(timeout, "timeout", "2s", "10m");
            requireBetween(maxDuration, "maxDuration", "1m", "24h");
        }
    }

    public record Budgets(Budget node, Budget cluster) {}

    /** For moves. Their renewals cost nothing, and a node holds pods without asking. */
    public record Budget(int remedies, Duration per) {
        public Budget {
            requireBetween(per, "per", "1s", "24h");
        }
    }

    public boolean enables(RemedyKind kind) {
        return kind == RemedyKind.HOLD ? hold.enabled() : move.enabled();
    }
}
