package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.require;
import static dev.spillway.policy.InvalidValueException.requireBetween;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings that bound what the actuator does. */
public final class Guards {
    /** No guard looks further back than this. */
    public static final Duration LONGEST_MEMORY = Duration.ofHours(24);

    private Guards() {}

    public record Budget(int evictions, Duration per) {
        public Budget {
            requireBetween(per, "per", "1s", "24h");
        }
    }

    public record Budgets(Budget node, Budget workload, Budget namespace, Budget cluster) {}

    public record WorkloadBackoff(Duration initial, int giveUpAfter, Duration forgetAfter) {
        public WorkloadBackoff {
            requireBetween(initial, "initial", "0s", "24h");
            require(giveUpAfter >= 1 && giveUpAfter <= 30, "giveUpAfter", "must be between 1 and 30");
            requireBetween(forgetAfter, "forgetAfter", "1s", "24h");
        }
    }

    public record Breaker(Share share, int minNodes, Duration window) {
        public Breaker {
            require(minNodes >= 2, "minNodes", "must be at least 2");
            requireBetween(window, "window", "1s", "24h");
        }
    }

    /** Where Spillway may act. Everything else stays in dry-run. A key that is left out, and so null, is no limit; an empty one is nowhere. */
    public record Enforcement(
            boolean enabled,
            @Nullable List<String> namespaces,
            @Nullable Selector nodeSelector) {
        public Enforcement {
            Protections.requireNamespaces(requireNonNullElse(namespaces, List.of()), "namespaces");
        }

        public boolean covers(String namespace, Map<String, String> nodeLabels) {
            return coversNode(nodeLabels) && (namespaces == null || namespaces.contains(namespace));
        }

        /** True when it covers some namespace on that node. */
        public boolean coversNode(Map<String, String> nodeLabels) {
            return !isNowhere() && (nodeSelector == null || nodeSelector.matches(nodeLabels));
        }

        public boolean isNowhere() {
            return !enabled || emptyKey().isPresent();
        }

        /** The key that is written with no entries, if one is. */
        public Optional<String> emptyKey() {
            if (namespaces != null && namespaces.isEmpty()) {
                return Optional.of("namespaces");
            }
            return nodeSelector != null && nodeSelector.isEmpty() ? Optional.of("nodeSelector") : Optional.empty();
        }
    }

    public record Tainting(boolean enabled, Duration duration, Share maxShare) {
        public Tainting {
            requireBetween(duration, "duration", "1s", "1h");
        }
    }

    /** What placement means for an eviction. */
    public enum NodeFit implements Spelled {
        RECORD,
        REQUIRE,
        OFF;

        @Override
        public String spelling() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
