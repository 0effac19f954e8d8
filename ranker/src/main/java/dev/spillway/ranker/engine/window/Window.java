package dev.spillway.ranker.engine.window;

import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.model.SampleInterval;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last minute of one node, oldest first, unbroken by a reboot, a change of topology, or a gap that began while it had room. After two seconds pod tables are thinned to the first of each second, and after 13 seconds to the first of each ten, both counted in uptime. What is kept
 * therefore does not depend on when the ranker started.
 */
public record Window(
        @Nullable String bootId, List<Integer> numaIds, List<NumaTable> numaTables, List<PodTable> podTables) {
    public static final long SPAN_MILLIS = 60_000;
    public static final Window EMPTY = new Window(null, List.of(), List.of(), List.of());

    private static final long MAX_GAP_MILLIS = 15_000;
    private static final double STARVING_SHARE = 0.1;
    private static final long UNTHINNED_MILLIS = 2_000;
    private static final long FINE_MILLIS = 1_000;

    /** Two steps of the trend by which a usual peak is judged, also when the ticks are late. */
    private static final long FINE_KEPT_MILLIS = 13_000;

    private static final long COARSE_MILLIS = 10_000;
    private static final int MAX_SAMPLES = SampleInterval.SAMPLES_KEPT;

    /** With no boot id, an earlier uptime may be a reboot, so it starts a new window instead. */
    public boolean hasSeen(Logged<Sample> logged) {
        Sample sample = logged.value();
        if (numaTables.isEmpty()
                || !Objects.equals(bootId, sample.bootId())
                || logged.timeMillis() - now().timeMillis() > SPAN_MILLIS) {
            return false;
        }
        return sample.uptimeMillis() == now().uptimeMillis()
                || (bootId != null && sample.uptimeMillis() < now().uptimeMillis());
    }

    public Window with(Logged<Sample> logged) {
        Sample sample = logged.value();
        NumaTable numa = new NumaTable(logged);
        boolean unbroken = continuesWith(sample);
        List<NumaTable> keptNuma = new ArrayList<>(numaTables.size() + 1);
        List<PodTable> keptPods = new ArrayList<>(podTables.size() + 1);
        if (unbroken) {
            // Nothing is known of a gap, so the node's own trends begin again. Only what its pods held before is kept.
            int first = sample.uptimeMillis() - now().uptimeMillis() > MAX_GAP_MILLIS
                    ? numaTables.size()
                    : Math.max(0, numaTables.size() + 1 - MAX_SAMPLES);
            while (first < numaTables.size() && !isRecent(numaTables.get(first), numa)) {
                first++;
            }
            keptNuma.addAll(numaTables.subList(first, numaTables.size()));
            for (PodTable table : podTables) {
                if (isRecent(table, numa) && numa.uptimeMillis() - table.uptimeMillis() <= table.keptMillis()) {
                    keptPods.add(table);
                }
            }
        }
        keptNuma.add(numa);
        List<PodSample> pods = sample.pods();
        if (pods != null) {
            keptPods.add(new PodTable(sample, numa, pods, unbroken ? keptMillis(numa) : SPAN_MILLIS, lastTable()));
        }
        return unbroken
                ? new Window(bootId, numaIds, keptNuma, keptPods)
                : new Window(
                        sample.bootId(),
                        sample.numaNodes().stream().map(NumaReading::id).toList(),
                        keptNuma,
                        keptPods);
    }

    private boolean continuesWith(Sample sample) {
        if (numaTables.isEmpty()
                || !Objects.equals(bootId, sample.bootId())
                || numaIds.size() != sample.numaNodes().size()) {
            return false;
        }
        for (int i = 0; i < numaIds.size(); i++) {
            if (numaIds.get(i) != sample.numaNodes().get(i).id()) {
                return false;
            }
        }
        long stepMillis = sample.uptimeMillis() - now().uptimeMillis();
        return stepMillis > 0 && (stepMillis <= MAX_GAP_MILLIS || (stepMillis < SPAN_MILLIS && wasStarving(sample)));
    }

    /** A starving node stalls its own collector, and what led up to that is the evidence against its cause. */
    private boolean wasStarving(Sample sample) {
        for (int i = 0; i < numaIds.size(); i++) {
            NumaReading numa = sample.numaNodes().get(i);
            if (!numa.deviceMemory()
                    && now().get(NumaTable.HEADROOM_BYTES, i) < STARVING_SHARE * (double) numa.usableBytes()) {
                return true;
            }
        }
        PodsLimit limit = sample.podsLimit();
        return limit != null
                && now().get(NumaTable.HEADROOM_BYTES, NumaTable.PODS_LIMIT)
                        < STARVING_SHARE * (double) limit.limitBytes();
    }

    /** Settled on arrival, from the table just before, which is never older than the warm-up's margin. */
    private long keptMillis(NumaTable now) {
        PodTable last = lastTable();
        if (last == null
                || now.timeMillis() - last.timeMillis() > MAX_GAP_MILLIS
                || last.uptimeMillis() / COARSE_MILLIS != now.uptimeMillis() / COARSE_MILLIS) {
            return SPAN_MILLIS;
        }
        return last.uptimeMillis() / FINE_MILLIS != now.uptimeMillis() / FINE_MILLIS
                ? FINE_KEPT_MILLIS
                : UNTHINNED_MILLIS;
    }

    private @Nullable PodTable lastTable() {
        return podTables.isEmpty() ? null : podTables.get(podTables.size() - 1);
    }

    private static boolean isRecent(Timestamped entry, NumaTable now) {
        return now.uptimeMillis() - entry.uptimeMillis() <= SPAN_MILLIS
                && now.timeMillis() - entry.timeMillis() <= SPAN_MILLIS;
    }

    public NumaTable now() {
        return numaTables.get(numaTables.size() - 1);
    }

    /** The table before the newest; the newest itself where there is no other. */
    public NumaTable previous() {
        return numaTables.get(Math.max(0, numaTables.size() - 2));
    }

    /** As {@link #previous}, but right after a starving node's gap it is what was last known. For counts, never for rates. */
    public NumaTable beforeAnyGap() {
        return numaTables.size() > 1
                ? previous()
                : podTables.stream()
                        .map(PodTable::numa)
                        .filter(numa -> numa.uptimeMillis() < now().uptimeMillis())
                        .reduce((earlier, later) -> later)
                        .orElse(now());
    }

    /** How far back from the newest sample it reaches without a gap. */
    public long millisWithoutGap() {
        return now().uptimeMillis() - numaTables.get(0).uptimeMillis();
    }

    /** How much longer the newest sample took to reach the broker than the quickest in the window. */
    public long latenessMillis() {
        long quickest = Long.MAX_VALUE;
        for (NumaTable numa : numaTables) {
            quickest = Math.min(quickest, numa.timeMillis() - numa.uptimeMillis());
        }
        return now().timeMillis() - now().uptimeMillis() - quickest;
    }
}
