package dev.spillway.cli.advise;

import static dev.spillway.model.Units.MIB;

import java.util.stream.IntStream;

/** One pod's memory over time, in a fixed number of buckets that widen as it goes on. */
final class Curve {
    private static final int BUCKETS = 32;
    private static final int LEAST_BUCKETS = 4;

    /** A rise of less than this share of the peak, or than a few MiB, is noise. */
    private static final double NOISE_SHARE = 0.01;

    private static final double NOISE_BYTES = 2 * MIB;

    /** A steady rise has a quarter of itself in its last quarter. A warm-up that is ending has less than this. */
    private static final double GOING_ON_SHARE = 0.1;

    private final float[] lows = new float[BUCKETS];
    private final float[] highs = new float[BUCKETS];
    private long seen;
    private long cramped;
    private long firstMillis;
    private long lastMillis;
    private long widthMillis = 1_000;

    /** A pod is cramped when its node is full or it is at its limit or fence. It is flat then whatever it wants. */
    void add(long timeMillis, long bytes, boolean isCramped) {
        firstMillis = seen == 0 ? timeMillis : firstMillis;
        lastMillis = Math.max(lastMillis, timeMillis);
        while ((lastMillis - firstMillis) / widthMillis >= BUCKETS) {
            widen();
        }
        put((int) ((lastMillis - firstMillis) / widthMillis), (float) bytes, (float) bytes, isCramped);
    }

    private void put(int bucket, float low, float high, boolean isCramped) {
        lows[bucket] = has(seen, bucket) ? Math.min(lows[bucket], low) : low;
        highs[bucket] = has(seen, bucket) ? Math.max(highs[bucket], high) : high;
        seen |= 1L << bucket;
        cramped |= isCramped ? 1L << bucket : 0;
    }

    private void widen() {
        long wasSeen = seen;
        long wasCramped = cramped;
        seen = 0;
        cramped = 0;
        widthMillis *= 2;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            if (has(wasSeen, bucket)) {
                put(bucket / 2, lows[bucket], highs[bucket], has(wasCramped, bucket));
            }
        }
    }

    private static boolean has(long bits, int bucket) {
        return (bits & 1L << bucket) != 0;
    }

    long spanMillis() {
        return lastMillis - firstMillis;
    }

    /** Where it peaked for want of room, or was killed, only the way up says what it wants. */
    Shape shape(boolean killed) {
        int peak = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            peak = has(seen, bucket) && highs[bucket] > highs[peak] ? bucket : peak;
        }
        int end = killed || has(cramped, peak) ? peak + 1 : BUCKETS;
        int[] free = IntStream.range(0, end)
                .filter(bucket -> has(seen & ~cramped, bucket))
                .toArray();
        if (free.length < LEAST_BUCKETS) {
            return Shape.UNKNOWN;
        }
        return rises(free) ? Shape.LEAK : killed ? Shape.UNKNOWN : Shape.PLATEAU;
    }

    /** It ends above all that it had before its last quarter, or, under a sawtooth, its floor rose in every quarter. */
    private boolean rises(int[] buckets) {
        int count = buckets.length;
        double earlierPeak = IntStream.range(0, count * 3 / 4)
                .mapToDouble(i -> highs[buckets[i]])
                .max()
                .orElseThrow();
        double[] floors = IntStream.range(0, 4)
                .mapToDouble(quarter -> IntStream.range(count * quarter / 4, count * (quarter + 1) / 4)
                        .mapToDouble(i -> lows[buckets[i]])
                        .min()
                        .orElseThrow())
                .toArray();
        double lastLow = lows[buckets[count - 1]];
        double least =
                Math.max(Math.max(NOISE_BYTES, NOISE_SHARE * earlierPeak), GOING_ON_SHARE * (lastLow - floors[0]));
        double lastPeak = IntStream.range(count * 3 / 4, count)
                .mapToDouble(i -> highs[buckets[i]])
                .max()
                .orElseThrow();
        return lastLow - earlierPeak >= least
                || (lastPeak - earlierPeak >= least
                        && IntStream.range(1, 4).allMatch(quarter -> floors[quarter] - floors[quarter - 1] >= least));
    }
}
