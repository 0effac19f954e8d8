package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.MIB;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What one container has held since it started, and whether that is taking it to its limit.
 *
 * <p>A rise counts when its low points lie on a line and it is still setting new highs. A flat heap sets none, a warm-up bends away from
 * the line, and a sawtooth only returns to where it has been. But a first tooth or a straight warm-up looks like a leak until it ends,
 * and most end soon. So a rise is trusted only a little way ahead, and further as it gets older.
 */
final class Course {
    /** A rise that would reach the limit within this time has to be read more often, or its warning would come too late. */
    static final long SOON_MILLIS = 25_000;

    private static final long FINEST_MILLIS = 4_000;
    private static final long KEPT_MILLIS = 3 * 86_400_000L;

    /** A stretch covers at most this part of its age, so three days take about a hundred. */
    private static final int AGE_PART = 8;

    private static final long SHORTEST_RISE_MILLIS = 28_000;
    private static final long RECENT_MILLIS = 60_000;
    private static final int PARTS = 4;

    /** No low point is further from the line than this share of the whole rise. */
    private static final double UNEVEN_SHARE = 0.08;

    /** In its latest part, a rise passes its earlier high by at least this share of what the line gains. */
    private static final double STILL_RISING_SHARE = 0.75;

    /** A quick sawtooth climbs for nearly this long, and readings ten seconds apart can miss its earlier peaks. */
    private static final long SHORTEST_TRUSTED_MILLIS = 45_000;

    private static final double LEAST_REACH_MILLIS = 8_000;
    private static final double YOUNG_REACH_SHARE = 0.08;

    /** A rise this old is projected as far again. */
    private static final double TRUSTED_MILLIS = 3 * 86_400_000.0;

    /** The lowest and the highest of the readings from that time on. */
    private record Stretch(long startMillis, long lowMillis, long lowBytes, long highBytes) {
        Stretch and(Stretch later) {
            Stretch lower = later.lowBytes < lowBytes ? later : this;
            return new Stretch(startMillis, lower.lowMillis, lower.lowBytes, Math.max(highBytes, later.highBytes));
        }
    }

    /** That much was gained in that time. */
    record Rise(long bytes, long millis) {
        double millisToGain(long moreBytes) {
            return (double) moreBytes * (double) millis / (double) bytes;
        }

        /** How far ahead it is trusted. */
        double reachMillis() {
            if (millis < SHORTEST_TRUSTED_MILLIS) {
                return 0;
            }
            double share = Math.max(YOUNG_REACH_SHARE, Math.min(1, (double) millis / TRUSTED_MILLIS));
            return Math.max(LEAST_REACH_MILLIS, share * (double) millis);
        }
    }

    private final List<Stretch> stretches = new ArrayList<>();
    private long nowMillis;
    private long heldBytes;

    void add(long uptimeMillis, long bytes) {
        nowMillis = uptimeMillis;
        heldBytes = bytes;
        Stretch reading = new Stretch(uptimeMillis, uptimeMillis, bytes, bytes);
        int last = stretches.size() - 1;
        if (last >= 0 && uptimeMillis - stretches.get(last).startMillis() < FINEST_MILLIS) {
            stretches.set(last, stretches.get(last).and(reading));
            return;
        }
        stretches.add(reading);
        for (int i = stretches.size() - 3; i >= 0; i--) {
            long endMillis =
                    stretches.get(Math.min(i + 2, stretches.size() - 1)).startMillis();
            if (AGE_PART * (endMillis - stretches.get(i).startMillis()) <= nowMillis - endMillis) {
                stretches.set(i, stretches.get(i).and(stretches.remove(i + 1)));
            }
        }
        stretches.removeIf(stretch -> nowMillis - stretch.startMillis() > KEPT_MILLIS);
    }

    long heldBytes() {
        return heldBytes;
    }

    /** Of its steady rises, the one that says most surely that it will reach that limit. Nothing if none comes near to saying so. */
    Optional<Rise> steadyRise(long limitBytes) {
        long leftBytes = Math.max(1, limitBytes - heldBytes);
        List<Rise> rises = new ArrayList<>();
        long highBytes = 0;
        for (int first = stretches.size() - 1; first >= 0; first--) {
            Stretch start = stretches.get(first);
            highBytes = Math.max(highBytes, start.highBytes());
            // Most are ruled out by the most that they could have gained.
            Rise most = new Rise(highBytes - start.lowBytes(), nowMillis - start.startMillis());
            if (most.millisToGain(leftBytes) <= Math.max(SOON_MILLIS, most.reachMillis())) {
                riseFrom(first).ifPresent(rises::add);
            }
        }
        return rises.stream()
                .min(Comparator.comparingDouble(rise -> rise.millisToGain(leftBytes) / rise.reachMillis()));
    }

    /** From its lowest in the minute before its latest reading, to that size at that time. */
    Rise recentRise(long bytes, long uptimeMillis) {
        Stretch lowest = new Stretch(nowMillis, nowMillis, heldBytes, heldBytes);
        for (int i = stretches.size() - 1;
                i >= 0 && nowMillis - stretches.get(i).lowMillis() <= RECENT_MILLIS;
                i--) {
            // Of a flat stretch before the rise, only the end counts.
            if (stretches.get(i).lowBytes() < lowest.lowBytes() - MIB) {
                lowest = stretches.get(i);
            }
        }
        return new Rise(Math.max(0, bytes - lowest.lowBytes()), uptimeMillis - lowest.lowMillis());
    }

    private Optional<Rise> riseFrom(int first) {
        long startMillis = stretches.get(first).startMillis();
        long millis = nowMillis - startMillis;
        if (millis < SHORTEST_RISE_MILLIS) {
            return Optional.empty();
        }
        List<Stretch> parts = new ArrayList<>(PARTS);
        for (Stretch stretch : stretches.subList(first, stretches.size())) {
            int part = (int) Math.min(PARTS - 1, PARTS * (stretch.startMillis() - startMillis) / millis);
            if (part > parts.size()) {
                return Optional.empty();
            } else if (part == parts.size()) {
                parts.add(stretch);
            } else {
                parts.set(part, parts.get(part).and(stretch));
            }
        }
        if (parts.size() < PARTS) {
            return Optional.empty();
        }
        Stretch from = parts.get(0);
        Stretch to = parts.get(PARTS - 1);
        double slope = (double) (to.lowBytes() - from.lowBytes()) / (double) (to.lowMillis() - from.lowMillis());
        double bytes = slope * (double) millis;
        boolean even = parts.stream()
                .allMatch(part -> Math.abs((double) (part.lowBytes() - from.lowBytes())
                                - slope * (double) (part.lowMillis() - from.lowMillis()))
                        <= UNEVEN_SHARE * bytes);
        return bytes >= (double) MIB
                        && even
                        && (double) (to.highBytes() - highBefore(to.startMillis()))
                                >= STILL_RISING_SHARE * bytes / PARTS
                ? Optional.of(new Rise((long) bytes, millis))
                : Optional.empty();
    }

    private long highBefore(long uptimeMillis) {
        return stretches.stream()
                .filter(stretch -> stretch.startMillis() < uptimeMillis)
                .mapToLong(Stretch::highBytes)
                .max()
                .orElse(0);
    }
}
