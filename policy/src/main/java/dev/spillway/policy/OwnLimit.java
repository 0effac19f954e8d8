package dev.spillway.policy;

import static dev.spillway.model.Units.MIB;
import static dev.spillway.policy.InvalidValueException.require;
import static dev.spillway.policy.InvalidValueException.requireBetween;

import dev.spillway.model.PodFacts;
import dev.spillway.model.SpecFacts;
import dev.spillway.model.Units;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What is done for a container that nears its own memory limit. docs/limits.md explains it.
 *
 * <p>A warning needs nobody's consent. A resize or an eviction needs the owner's annotation, in a namespace that the operator has
 * listed. The collector, the ranker and the actuator each ask for themselves.
 */
public record OwnLimit(
        boolean warn,
        List<String> resizeNamespaces,
        List<String> evictNamespaces,
        Amount step,
        Duration maxHold,
        Budgets budgets) {
    private static final String SIZE = "\\d{1,7}(\\.\\d{1,3})?[MG]i?";
    private static final String NAMED_SIZE = "[-a-z0-9]+=" + SIZE;

    public OwnLimit {
        Protections.requireNamespaces(resizeNamespaces, "resizeNamespaces");
        Protections.requireNamespaces(evictNamespaces, "evictNamespaces");
        require(!step.isZero(), "step", "must be above 0");
        requireBetween(maxHold, "maxHold", "10s", "10m");
    }

    public record Budgets(Budget node, Budget cluster) {}

    public record Budget(int resizes, Duration per) {
        public Budget {
            requireBetween(per, "per", "1s", "24h");
        }
    }

    /** True when its owner has asked for a resize or an eviction, whether or not it may have one. */
    public static boolean isAskedFor(PodFacts pod) {
        return pod.annotations().containsKey(Annotations.MEMORY_CEILING)
                || pod.annotations().containsKey(Annotations.AT_LIMIT);
    }

    /** The next limit of a container that has that one: a step more, in whole MiB, and never past its ceiling. */
    public long nextLimitBytes(PodFacts pod, String container, long limitBytes) {
        long steppedBytes = (limitBytes + step.of(limitBytes) + MIB - 1) / MIB * MIB;
        return Math.max(
                limitBytes, Math.min(steppedBytes, ceilingBytes(pod, container).orElse(0L)));
    }

    /** Why the limit of that container may not be raised, if so. */
    public Optional<String> objectionToResize(
            PodFacts pod, String container, long limitBytes, Protections protections) {
        Long ceilingBytes = ceilingBytes(pod, container).orElse(null);
        if (ceilingBytes == null) {
            return Optional.of("the annotation " + Annotations.MEMORY_CEILING + " gives it no ceiling, as in 2Gi or "
                    + container + "=2Gi");
        }
        if (!resizeNamespaces.contains(pod.namespace())) {
            return Optional.of("its namespace is not in the policy's ownLimit.resizeNamespaces");
        }
        if (limitBytes >= ceilingBytes) {
            return Optional.of("it has reached its ceiling of " + Units.bytes(ceilingBytes.doubleValue()));
        }
        if (pod.annotations().containsKey(Annotations.VPA_CONTAINERS)) {
            return Optional.of("a VerticalPodAutoscaler manages it");
        }
        SpecFacts spec = pod.spec();
        if (spec != null && (spec.podLimitBytes() != null || spec.podRequestBytes() != null)) {
            return Optional.of("its pod has pod-level memory resources");
        }
        return protections.of(pod).filter(Protection::forbidsFences).map(OwnLimit::protectedBy);
    }

    /** Why that pod may not be evicted at a limit, if so. */
    public Optional<String> objectionToEviction(PodFacts pod, Protections protections) {
        if (!pod.annotations().getOrDefault(Annotations.AT_LIMIT, "").strip().equals("evict")) {
            return Optional.of("the annotation " + Annotations.AT_LIMIT + " is not \"evict\"");
        }
        if (!evictNamespaces.contains(pod.namespace())) {
            return Optional.of("its namespace is not in the policy's ownLimit.evictNamespaces");
        }
        return protections.of(pod).map(OwnLimit::protectedBy);
    }

    private static String protectedBy(Protection protection) {
        return "it is protected (" + protection.text() + ")";
    }

    /** The annotation holds one size for every container, or a list of name=size. Anything else gives no ceiling. */
    private static Optional<Long> ceilingBytes(PodFacts pod, String container) {
        String text =
                pod.annotations().getOrDefault(Annotations.MEMORY_CEILING, "").strip();
        // A text of the greatest length may have been cut short.
        List<String> entries = text.length() < Annotations.MAX_CHARS
                ? List.of((text.matches(SIZE) ? container + "=" + text : text).split(" *, *", -1))
                : List.of();
        return entries.stream().allMatch(entry -> entry.matches(NAMED_SIZE))
                ? entries.stream()
                        .filter(entry -> entry.startsWith(container + "="))
                        .map(entry -> bytes(entry.substring(container.length() + 1)))
                        .min(Long::compare)
                : Optional.empty();
    }

    /** The engine asks too, and it loads no Kubernetes library. */
    private static long bytes(String size) {
        double kilo = size.endsWith("i") ? 1024 : 1000;
        return (long)
                (Double.parseDouble(size.replaceFirst("[MG]i?", "")) * kilo * kilo * (size.contains("G") ? kilo : 1));
    }
}
