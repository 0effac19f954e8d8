package dev.spillway.policy.pause;

import dev.spillway.policy.orders.OrderMaps;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The holds that operators have ended by hand, kept as a ConfigMap in Spillway's namespace until {@code spillway resume}. An entry
 * for a pod lasts as long as the pod. An entry for a node, or for all, frees the pods that are held when the node sees it change.
 *
 * @param entries by key, the time at which each was last written
 */
public record Releases(Map<String, String> entries) {
    public static final String NAME = "spillway-released";
    public static final String ALL = "all";
    public static final Releases NONE = new Releases(Map.of());

    private static final int MOST_ENTRIES = 1000;

    public static Releases read(@Nullable ConfigMap map) {
        return map == null || map.getData() == null ? NONE : new Releases(Map.copyOf(map.getData()));
    }

    public static String ofPod(String uid) {
        return "pod." + uid;
    }

    public static String ofNode(String node) {
        return OrderMaps.name(node);
    }

    public boolean names(String uid) {
        return entries.containsKey(ofPod(uid));
    }

    /** True when that node's holds, or everyone's, have been released since then. */
    public boolean freesSince(Releases earlier, String node) {
        return Stream.of(ALL, ofNode(node))
                .anyMatch(key -> entries.containsKey(key) && !entries.get(key).equals(earlier.entries.get(key)));
    }

    /** That map with one more entry. The oldest make way for it. */
    public static ConfigMap with(@Nullable ConfigMap map, String key, Instant now) {
        Map<String, String> data = new HashMap<>();
        read(map).entries.entrySet().stream()
                .sorted(Map.Entry.<String, String>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .limit(MOST_ENTRIES - 1)
                .forEach(entry -> data.put(entry.getKey(), entry.getValue()));
        data.put(key, now.toString());
        return new ConfigMapBuilder()
                .withNewMetadata()
                .withName(NAME)
                .withResourceVersion(map == null ? null : map.getMetadata().getResourceVersion())
                .endMetadata()
                .withData(data)
                .build();
    }
}
