package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.MemorySource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Follows each kind of memory in each container of one pod, to tell which of them grew. */
final class GrowthSources {
    /** Less than this is noise, and is not followed until it is reached. */
    private static final long LEAST_BYTES = 4 * MIB;

    private static final int MINUTES = 3;
    private static final int QUARTER_HOURS = 12;

    private static final class Series {
        private final Floors byMinute = new Floors(MINUTES);
        private final Floors byQuarterHour = new Floors(QUARTER_HOURS);
        private long latestBytes;

        void add(long uptimeMillis, long bytes) {
            latestBytes = bytes;
            byMinute.add(uptimeMillis / 60_000, bytes);
            byQuarterHour.add(uptimeMillis / 900_000, bytes);
        }

        long gainedLatelyBytes() {
            return latestBytes - byMinute.lowest(0, MINUTES);
        }

        /** From floor to floor, which leaves out a garbage collector's sawtooth. */
        long gainedInHoursBytes() {
            return byQuarterHour.lowest(0, 2) - byQuarterHour.lowest(0, QUARTER_HOURS);
        }
    }

    private final Map<MemorySource, Series> series = new HashMap<>(4);
    private long lastMillis = -1;
    private @Nullable MemorySource known;

    void add(long uptimeMillis, Map<MemorySource, Long> heldBytes) {
        series.keySet().retainAll(heldBytes.keySet());
        heldBytes.forEach((source, bytes) -> {
            if (bytes >= LEAST_BYTES && !series.containsKey(source)) {
                Series fresh = new Series();
                if (lastMillis >= 0) {
                    fresh.add(lastMillis, 0);
                }
                series.put(source, fresh);
            }
        });
        series.forEach((source, each) -> each.add(uptimeMillis, heldBytes.getOrDefault(source, 0L)));
        lastMillis = uptimeMillis;
    }

    /** A full node stops its cause, so the answer stands until something else grows. A steady rise is judged over hours. */
    @Nullable
    MemorySource leader(boolean risesSteadily) {
        ToLongFunction<Series> gain =
                each -> Math.max(each.gainedLatelyBytes(), risesSteadily ? each.gainedInHoursBytes() : 0);
        series.entrySet().stream()
                .filter(entry -> gain.applyAsLong(entry.getValue()) >= LEAST_BYTES)
                .max(Comparator.comparingLong(
                                (Map.Entry<MemorySource, Series> entry) -> gain.applyAsLong(entry.getValue()))
                        .thenComparing(entry -> entry.getKey().toString()))
                .ifPresent(entry -> known = entry.getKey());
        return known;
    }
}
