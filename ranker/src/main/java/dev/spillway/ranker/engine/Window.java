package dev.spillway.ranker.engine;

import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last minute of one node, oldest first, unbroken by a reboot, a gap or a change of topology. Pod tables are thinned
 * to the first of each second, and after ten seconds to the first of each ten, both counted in uptime. What is kept
 * therefore does not depend on when the ranker started.
 */
record Window(@Nullable String bootId, List<Integer> numaIds, List<Point> points, List<PodTable> tables) {
    static final long SPAN_MILLIS = 60_000;
    static final Window EMPTY = new Window(null, List.of(), List.of(), List.of());

    private static final long MAX_GAP_MILLIS = 15_000;
    private static final long FINE_MILLIS = 1_000;
    private static final long COARSE_MILLIS = 10_000;
    private static final int MAX_POINTS = 256;

    /** With no boot id, an earlier uptime may be a reboot, so it starts a new window instead. */
    boolean hasSeen(Logged<Sample> logged) {
        Sample sample = logged.value();
        if (points.isEmpty()
                || !Objects.equals(bootId, sample.bootId())
                || logged.timeMillis() - now().timeMillis() > SPAN_MILLIS) {
            return false;
        }
        return sample.uptimeMillis() == now().uptimeMillis()
                || (bootId != null && sample.uptimeMillis() < now().uptimeMillis());
    }

    Window with(Logged<Sample> logged) {
        Sample sample = logged.value();
        Point point = new Point(logged);
        boolean unbroken = continuesWith(sample);
        List<Point> keptPoints = new ArrayList<>(points.size() + 1);
        List<PodTable> keptTables = new ArrayList<>(tables.size() + 1);
        if (unbroken) {
            int first = Math.max(0, points.size() + 1 - MAX_POINTS);
            while (first < points.size() && !isRecent(points.get(first), point)) {
                first++;
            }
            keptPoints.addAll(points.subList(first, points.size()));
            for (PodTable table : tables) {
                if (isRecent(table, point) && point.uptimeMillis() - table.uptimeMillis() <= table.keptMillis()) {
                    keptTables.add(table);
                }
            }
        }
        keptPoints.add(point);
        List<PodSample> pods = sample.pods();
        if (pods != null) {
            keptTables.add(new PodTable(logged, pods, unbroken ? keptMillis(point) : SPAN_MILLIS, lastTable()));
        }
        return unbroken
                ? new Window(bootId, numaIds, keptPoints, keptTables)
                : new Window(
                        sample.bootId(),
                        sample.numaNodes().stream().map(NumaReading::id).toList(),
                        keptPoints,
                        keptTables);
    }

    private boolean continuesWith(Sample sample) {
        if (points.isEmpty()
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
        return stepMillis > 0 && stepMillis <= MAX_GAP_MILLIS;
    }

    /** Settled on arrival, from the table just before, which is never older than the warm-up's margin. */
    private long keptMillis(Point now) {
        PodTable last = lastTable();
        if (last == null
                || now.timeMillis() - last.timeMillis() > MAX_GAP_MILLIS
                || last.uptimeMillis() / COARSE_MILLIS != now.uptimeMillis() / COARSE_MILLIS) {
            return SPAN_MILLIS;
        }
        return last.uptimeMillis() / FINE_MILLIS != now.uptimeMillis() / FINE_MILLIS ? COARSE_MILLIS : 0;
    }

    private @Nullable PodTable lastTable() {
        return tables.isEmpty() ? null : tables.get(tables.size() - 1);
    }

    private static boolean isRecent(Timed entry, Point now) {
        return now.uptimeMillis() - entry.uptimeMillis() <= SPAN_MILLIS
                && now.timeMillis() - entry.timeMillis() <= SPAN_MILLIS;
    }

    Point now() {
        return points.get(points.size() - 1);
    }

    /** The point before the newest; the newest itself where there is no other. */
    Point previous() {
        return points.get(Math.max(0, points.size() - 2));
    }

    /** How much longer the newest sample took to reach the broker than the quickest in the window. */
    long latenessMillis() {
        long quickest = Long.MAX_VALUE;
        for (Point point : points) {
            quickest = Math.min(quickest, point.timeMillis() - point.uptimeMillis());
        }
        return now().timeMillis() - now().uptimeMillis() - quickest;
    }
}
