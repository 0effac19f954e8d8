package dev.spillway.collector.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A NUMA node's watermarks from /proc/zoneinfo, in pages, summed over its populated zones and without their boost. */
record Watermarks(long minPages, long lowPages, long highPages, long reservePages) {
    private static final Set<String> KEYS = Set.of("min", "low", "high", "boost", "managed");

    /** By node id. A node with a zone that is cut short is left out. */
    static Map<Integer, Watermarks> parse(@Nullable String zoneinfo) {
        Map<Integer, List<Map<String, Long>>> zonesByNode = new HashMap<>();
        Map<String, Long> zone = new HashMap<>();
        for (List<String> line : KeyValues.words(zoneinfo)) {
            String key = line.get(0);
            if (key.equals("Node") && line.size() > 1) {
                zone = new HashMap<>();
                Long id = KeyValues.number(line.get(1).replace(",", ""), 1);
                zonesByNode
                        .computeIfAbsent(id == null ? -1 : id.intValue(), unused -> new ArrayList<>())
                        .add(zone);
            } else if (key.equals("protection:") || KEYS.contains(key)) {
                // The per-CPU "high:" lines carry a colon, so they are not among the keys.
                for (String word : line.subList(1, line.size())) {
                    Long pages = KeyValues.number(
                            word.replace("(", "").replace(",", "").replace(")", ""), 1);
                    if (pages != null && pages < 1L << 36) {
                        zone.merge(key, pages, Math::max);
                    }
                }
            }
        }
        Map<Integer, Watermarks> byNode = new HashMap<>();
        zonesByNode.forEach((id, zones) -> {
            List<KeyValues> populated = zones.stream()
                    .filter(each -> each.getOrDefault("managed", 1L) > 0)
                    .map(KeyValues::new)
                    .toList();
            if (!populated.isEmpty()
                    && populated.stream()
                            .allMatch(each -> each.values().keySet().containsAll(List.of("min", "low", "high")))) {
                byNode.put(
                        id,
                        new Watermarks(
                                resting(populated, "min"),
                                resting(populated, "low"),
                                resting(populated, "high"),
                                populated.stream()
                                        .mapToLong(each -> Math.min(each.orZero("managed"), each.orZero("protection:")))
                                        .sum()));
            }
        });
        return byNode;
    }

    private static long resting(List<KeyValues> zones, String mark) {
        return zones.stream()
                .mapToLong(zone -> Math.max(0, zone.orZero(mark) - zone.orZero("boost")))
                .sum();
    }
}
