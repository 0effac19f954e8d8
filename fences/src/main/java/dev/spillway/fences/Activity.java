package dev.spillway.fences;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Sample;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one pod has been doing over the last seconds: whether it still asks for memory, and how fast it refaults.
 *
 * @param askedMillis when it last grew or stalled
 * @param askedBytes its size then
 * @param counted its counters at the start of the present measurement
 */
record Activity(long askedMillis, long askedBytes, long countedMillis, PodUsage counted, long refaultBytesPerSecond) {
    private static final long SHORTEST_MEASUREMENT_MILLIS = 900;

    static Activity of(PodSample pod, long uptimeMillis) {
        return new Activity(uptimeMillis, pod.footprintBytes(), uptimeMillis, requireNonNull(pod.usage()), 0);
    }

    Activity next(PodSample pod, Sample sample) {
        long nowMillis = sample.uptimeMillis();
        double seconds = (nowMillis - countedMillis) / 1e3;
        if (nowMillis - countedMillis < SHORTEST_MEASUREMENT_MILLIS) {
            return this;
        }
        PodUsage usage = requireNonNull(pod.usage());
        boolean asks = Fence.wantsMore(
                pod,
                pod.footprintBytes() - askedBytes,
                (double) rise(usage, PodUsage::someStallMicros) / 1e6 / seconds);
        // A pod at its own limit or fence refaults however much room there is.
        long refaultPages = rise(usage, PodUsage::limitEvents) > 0 ? 0 : rise(usage, PodUsage::refaultPages);
        return new Activity(
                asks ? nowMillis : askedMillis,
                asks ? pod.footprintBytes() : Math.min(askedBytes, pod.footprintBytes()),
                nowMillis,
                usage,
                Math.round((double) refaultPages / seconds) * sample.pageSizeBytes());
    }

    boolean wasKilledBy(PodUsage usage) {
        return rise(usage, PodUsage::oomKills) > 0;
    }

    private long rise(PodUsage usage, Function<PodUsage, @Nullable Long> counter) {
        Long before = counter.apply(counted);
        Long now = counter.apply(usage);
        return before == null || now == null ? 0 : Math.max(0, now - before);
    }
}
