package dev.spillway.collector.kernel;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The totals of a PSI file. */
record Pressure(@Nullable Long someMicros, @Nullable Long fullMicros) {
    static Pressure parse(@Nullable String text) {
        Map<String, @Nullable Long> totals = new HashMap<>();
        for (List<String> line : KeyValues.words(text)) {
            line.stream()
                    .filter(word -> word.startsWith("total="))
                    .forEach(word -> totals.put(line.get(0), KeyValues.number(word.substring("total=".length()), 1)));
        }
        return new Pressure(totals.get("some"), totals.get("full"));
    }
}
