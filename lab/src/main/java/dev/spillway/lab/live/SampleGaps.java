package dev.spillway.lab.live;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.Tools;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The gaps between a collector's samples. Times are the guest's uptime, in seconds. */
final class SampleGaps {
    private SampleGaps() {}

    /** Waits for a sample from after the end, since calm ones are sent in batches, and a stall can outlast the run. */
    static double awaitLongestSeconds(KafkaHistory history, long sinceMillis, double start, double end) {
        NavigableSet<Double> uptimes = new TreeSet<>();
        Tools.await("a sample from after the run", Duration.ofMinutes(5), () -> {
            history.samples(
                    new Span(sinceMillis, Span.ALL.toMillis(), Set.of()),
                    sample -> uptimes.add(sample.value().uptimeMillis() / 1e3));
            return uptimes.ceiling(end) != null;
        });
        return longestSeconds(uptimes, start, end);
    }

    /** A gap that outlasts the end counts in full. One from before the start counts from the start. */
    static double longestSeconds(NavigableSet<Double> uptimes, double start, double end) {
        NavigableSet<Double> ticks = new TreeSet<>(uptimes.subSet(start, end));
        ticks.add(start);
        return ticks.stream()
                .mapToDouble(tick -> requireNonNullElse(uptimes.higher(tick), end) - tick)
                .max()
                .orElseThrow();
    }
}
