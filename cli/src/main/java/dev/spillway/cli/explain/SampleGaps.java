package dev.spillway.cli.explain;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Finds where one node's samples are missing. */
final class SampleGaps {
    /** A calm collector sends its samples in batches, up to 10 s late. */
    private static final long SILENT_MILLIS = 15_000;

    /** A gap of more than this many usual intervals has room for a sample. */
    private static final double GAP_INTERVALS = 1.75;

    private final List<Logged<Sample>> samples = new ArrayList<>();

    /** Takes the samples in order. */
    void add(Logged<Sample> sample) {
        samples.add(sample);
    }

    /** One sentence for each kind of loss up to that time. */
    List<String> lines(long endMillis) {
        List<String> lines = new ArrayList<>();
        long[] stepsMillis = IntStream.range(1, samples.size())
                .mapToLong(i -> samples.get(i).value().uptimeMillis()
                        - samples.get(i - 1).value().uptimeMillis())
                .filter(stepMillis -> stepMillis > 0)
                .sorted()
                .toArray();
        // A collector quickens under pressure, which must not make its calm pace look like gaps.
        long usualMillis = stepsMillis.length == 0 ? 0 : Math.max(1_000, stepsMillis[stepsMillis.length / 2]);
        if (usualMillis > 0 && stepsMillis[stepsMillis.length - 1] > GAP_INTERVALS * usualMillis) {
            lines.add("Samples are missing: the longest gap between two is "
                    + Units.seconds(stepsMillis[stepsMillis.length - 1] / 1e3) + ".");
        }
        long withoutPods =
                samples.stream().filter(sample -> sample.value().lostItsPods()).count();
        if (withoutPods > 0) {
            lines.add("A sample was lost, so the pods in " + withoutPods
                    + " later ones could not be read, and those triggered nothing.");
        }
        long silentMillis = samples.isEmpty()
                ? 0
                : endMillis - samples.get(samples.size() - 1).timeMillis();
        if (silentMillis > SILENT_MILLIS) {
            lines.add("There is no sample in the last " + Units.seconds(silentMillis / 1e3) + ".");
        }
        return lines;
    }
}
