package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.require;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.PodFacts;
import dev.spillway.model.QosLevel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which pods may never be evicted. The ranker asks with a sample's facts, and the actuator again with the live pod's.
 * Only the actuator checks {@code minPodAge}, since the engine has no wall clock.
 */
public record Protections(
        List<String> namespaces,
        List<Selector> selectors,
        boolean daemonSets,
        boolean kafka,
        boolean safeToEvictFalse,
        boolean doNotDisrupt,
        boolean ownerless,
        boolean localStorage,
        Duration minPodAge) {
    private static final List<Protection> ALL = List.of(Protection.values());
    private static final int SYSTEM_CRITICAL_PRIORITY = 2_000_000_000;

    public Protections {
        requireNamespaces(namespaces, "namespaces");
        require(
                selectors.stream().noneMatch(Selector::isEmpty),
                "selectors",
                "holds an empty selector, which would protect every pod");
    }

    /** A name that no namespace can have, such as "prod-*" or "a, b", would silently match nothing. */
    static void requireNamespaces(List<String> names, String key) {
        names.forEach(name -> require(
                name.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"),
                key,
                "holds '" + name + "', which is not a namespace's name; list exact lower-case names, one to an item"));
    }

    /** The first protection that applies. */
    public Optional<Protection> of(PodFacts pod) {
        for (Protection protection : ALL) {
            if (applies(protection, pod)) {
                return Optional.of(protection);
            }
        }
        return Optional.empty();
    }

    private boolean applies(Protection protection, PodFacts pod) {
        Map<String, String> annotations = pod.annotations();
        return switch (protection) {
            case CRITICAL -> requireNonNullElse(pod.priority(), 0) >= SYSTEM_CRITICAL_PRIORITY;
            case STATIC ->
                annotations.containsKey(Annotations.CONFIG_MIRROR)
                        || !annotations
                                .getOrDefault(Annotations.CONFIG_SOURCE, "api")
                                .equals("api");
            case SYSTEM_CORES -> pod.qosLevel() == QosLevel.SYSTEM;
            case SPILLWAY -> "spillway".equals(pod.labels().get("app.kubernetes.io/name"));
            case OPT_OUT -> !isFalse(annotations.getOrDefault(Annotations.PROTECT, "false"));
            case DAEMON_SET -> daemonSets && "DaemonSet".equals(pod.ownerKind());
            case KAFKA -> kafka && "Kafka".equals(pod.labels().get("strimzi.io/kind"));
            case NAMESPACE -> namespaces.contains(pod.namespace());
            case SELECTOR ->
                !selectors.isEmpty() && selectors.stream().anyMatch(selector -> selector.matches(pod.labels()));
            case SAFE_TO_EVICT -> safeToEvictFalse && isFalse(annotations.getOrDefault(Annotations.SAFE_TO_EVICT, ""));
            case DO_NOT_DISRUPT ->
                doNotDisrupt && !isFalse(annotations.getOrDefault(Annotations.DO_NOT_DISRUPT, "false"));
            case OWNERLESS -> ownerless && pod.ownerKind() == null && !isSafeToEvict(pod);
            case LOCAL_STORAGE -> localStorage && pod.localStorage() && !isSafeToEvict(pod);
        };
    }

    private static boolean isSafeToEvict(PodFacts pod) {
        return pod.annotations()
                .getOrDefault(Annotations.SAFE_TO_EVICT, "")
                .strip()
                .equalsIgnoreCase("true");
    }

    private static boolean isFalse(String value) {
        return value.strip().equalsIgnoreCase("false");
    }
}
