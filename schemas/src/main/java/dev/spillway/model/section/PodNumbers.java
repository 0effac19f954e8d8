package dev.spillway.model.section;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.Growth;
import dev.spillway.model.Habits;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.QosClass;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Requests;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pod as its facts, its form and a row of numbers. Its form is the pod with no facts and every number zero, which says
 * which are null. A total is kept as what its parts leave, so that one change of memory is one change in the row.
 *
 * <p>The row has four columns for each NUMA node, one for each container, then those below. The last six are there only for a pod that has one of them. It is part of the wire format.
 */
final class PodNumbers {
    private static final int USAGE = 0;
    private static final int HELD = 1;
    private static final int INACTIVE_FILE = 2;
    private static final int PEAK = 3;
    private static final int TEN_MINUTES = 4;
    private static final int ONE_HOUR = 5;
    private static final int SIX_HOURS = 6;
    private static final int STALL = 7;
    private static final int UNPLACED = 8;
    private static final int ANON = 9;
    private static final int REFAULTS = 10;
    private static final int LIMIT_EVENTS = 11;
    private static final int SWAP = 12;
    private static final int SWAP_ROOM = 13;
    private static final int STEADY = 14;
    private static final int STEADY_MINUTES = 15;
    private static final int GREW = 16;
    private static final int OOM_KILLS = 17;
    private static final int LIMIT = 18;
    private static final int FENCE = 19;
    private static final int MAPPED = 20;
    private static final int USUAL_PEAK = 21;
    private static final int SEEN_PEAK = 22;
    private static final int CREST = 23;
    private static final int KEPT = 24;
    private static final int REFAULT_RATE = 25;

    /** Their number is part of the wire format. A pod with any other kind is sent whole. */
    private static final List<MemoryKind> KINDS = List.of(MemoryKind.values()).subList(0, 5);

    private static final PodUsage NO_USAGE =
            new PodUsage(0, null, 0, 0, null, null, null, null, null, null, null, null, null);
    private static final PodFacts NO_FACTS = new PodFacts(
            "",
            "",
            "",
            null,
            null,
            null,
            QosClass.BEST_EFFORT,
            QosLevel.SHARED,
            new Requests(0, 0, 0, 0, 0, 0, 0, false),
            0,
            null,
            false,
            Map.of(),
            Map.of(),
            false,
            null);

    private PodNumbers() {}

    static int width(PodSample pod) {
        boolean full =
                pod.habits() != null || (pod.usage() != null && pod.usage().mappedCacheBytes() != null);
        return ownColumn(pod) + (full ? REFAULT_RATE : FENCE) + 1;
    }

    private static int ownColumn(PodSample pod) {
        return 4 * pod.numa().size() + pod.containers().size();
    }

    static PodSample formOf(PodSample pod) {
        return build(NO_FACTS, pod, new long[width(pod)]);
    }

    static long[] of(PodSample pod) {
        long[] row = new long[width(pod)];
        PodUsage usage = pod.usage() == null ? NO_USAGE : pod.usage();
        int own = ownColumn(pod);
        int column = 0;
        for (PodNuma numa : pod.numa()) {
            row[column++] = numa.anonBytes();
            row[column++] = numa.heldBytes() - numa.anonBytes();
            row[column++] = numa.cacheBytes();
            row[column++] = orZero(numa.refaultPages());
            row[own + ANON] -= numa.anonBytes();
            row[own + HELD] -= numa.heldBytes();
            row[own + USAGE] -= numa.cacheBytes();
            row[own + REFAULTS] -= orZero(numa.refaultPages());
        }
        if (!pod.containers().isEmpty() && pod.containers().get(0).heldBytes() != null) {
            row[column] = -usage.heldBytes();
            for (int i = 0; i < pod.containers().size(); i++) {
                long heldBytes = orZero(pod.containers().get(i).heldBytes());
                row[column] += heldBytes;
                row[column + i] += i == 0 ? 0 : heldBytes;
            }
        }
        row[own + USAGE] += usage.usageBytes() - usage.heldBytes();
        row[own + HELD] += usage.heldBytes() - orZero(usage.unplacedBytes());
        row[own + ANON] += usage.anonBytes();
        row[own + REFAULTS] += orZero(usage.refaultPages());
        row[own + INACTIVE_FILE] = orZero(usage.inactiveFileBytes());
        row[own + STALL] = orZero(usage.someStallMicros());
        row[own + UNPLACED] = orZero(usage.unplacedBytes());
        row[own + LIMIT_EVENTS] = orZero(usage.limitEvents());
        row[own + SWAP] = orZero(usage.swapBytes());
        row[own + SWAP_ROOM] = orZero(usage.swapRoomBytes());
        row[own + OOM_KILLS] = orZero(usage.oomKills());
        row[own + LIMIT] = orZero(usage.limitBytes());
        row[own + PEAK] = orZero(pod.growth().peakBytes());
        row[own + TEN_MINUTES] = orZero(pod.growth().tenMinutesBytes());
        row[own + ONE_HOUR] = orZero(pod.growth().oneHourBytes());
        row[own + SIX_HOURS] = orZero(pod.growth().sixHoursBytes());
        row[own + STEADY] = orZero(pod.growth().steadyBytesPerHour());
        row[own + STEADY_MINUTES] = orZero(pod.growth().steadyMinutes());
        row[own + FENCE] = orZero(pod.fenceBytes());
        row[own + GREW] = code(pod.grew(), pod.containers());
        if (row.length > own + MAPPED) {
            Habits habits = requireNonNullElse(pod.habits(), Habits.NONE);
            row[own + MAPPED] = orZero(usage.mappedCacheBytes());
            row[own + USUAL_PEAK] = habits.usualPeakBytes();
            row[own + SEEN_PEAK] = habits.seenPeakBytes();
            row[own + CREST] = habits.crestBytes();
            row[own + KEPT] = habits.keptBytes();
            row[own + REFAULT_RATE] = habits.refaultBytesPerSecond();
        }
        return row;
    }

    static PodSample build(PodFacts facts, PodSample form, long[] row) {
        int own = ownColumn(form);
        PodNuma[] numa = new PodNuma[form.numa().size()];
        long anonBytes = row[own + ANON];
        long heldBytes = row[own + HELD] + row[own + UNPLACED];
        long usageBytes = row[own + USAGE];
        long refaultPages = row[own + REFAULTS];
        for (int i = 0; i < numa.length; i++) {
            PodNuma like = form.numa().get(i);
            numa[i] = new PodNuma(
                    like.id(),
                    row[4 * i],
                    row[4 * i] + row[4 * i + 1],
                    row[4 * i + 2],
                    as(like.refaultPages(), row[4 * i + 3]));
            anonBytes += numa[i].anonBytes();
            heldBytes += numa[i].heldBytes();
            usageBytes += numa[i].cacheBytes();
            refaultPages += row[4 * i + 3];
        }
        PodUsage like = form.usage();
        PodUsage usage = like == null
                ? null
                : new PodUsage(
                        usageBytes + heldBytes,
                        as(like.limitBytes(), row[own + LIMIT]),
                        heldBytes,
                        anonBytes,
                        as(like.inactiveFileBytes(), row[own + INACTIVE_FILE]),
                        as(like.swapBytes(), row[own + SWAP]),
                        as(like.refaultPages(), refaultPages),
                        as(like.limitEvents(), row[own + LIMIT_EVENTS]),
                        as(like.someStallMicros(), row[own + STALL]),
                        as(like.oomKills(), row[own + OOM_KILLS]),
                        as(like.unplacedBytes(), row[own + UNPLACED]),
                        as(like.swapRoomBytes(), row[own + SWAP_ROOM]),
                        like.mappedCacheBytes() == null ? null : row[own + MAPPED]);
        return new PodSample(
                facts,
                form.binding(),
                form.boundNumaNodes(),
                form.terminatingSinceUptimeMillis(),
                usage,
                List.of(numa),
                growth(form.growth(), row, own),
                form.unannotated(),
                as(form.fenceBytes(), row[own + FENCE]),
                form.movedTo(),
                containers(form.containers(), row, 4 * numa.length, heldBytes),
                source(row[own + GREW], form.containers()),
                form.habits() == null
                        ? null
                        : new Habits(
                                row[own + USUAL_PEAK],
                                row[own + SEEN_PEAK],
                                row[own + CREST],
                                row[own + KEPT],
                                row[own + REFAULT_RATE]));
    }

    private static Growth growth(Growth like, long[] row, int own) {
        return new Growth(
                as(like.tenMinutesBytes(), row[own + TEN_MINUTES]),
                as(like.oneHourBytes(), row[own + ONE_HOUR]),
                as(like.sixHoursBytes(), row[own + SIX_HOURS]),
                as(like.peakBytes(), row[own + PEAK]),
                as(like.steadyBytesPerHour(), row[own + STEADY]),
                as(like.steadyMinutes(), row[own + STEADY_MINUTES]));
    }

    private static List<ContainerUsage> containers(
            List<ContainerUsage> like, long[] row, int column, long podHeldBytes) {
        if (like.isEmpty() || like.get(0).heldBytes() == null) {
            return like;
        }
        ContainerUsage[] containers = new ContainerUsage[like.size()];
        long firstBytes = podHeldBytes + row[column];
        for (int i = 1; i < containers.length; i++) {
            containers[i] = like.get(i).holding(as(like.get(i).heldBytes(), row[column + i]));
            firstBytes -= row[column + i];
        }
        containers[0] = like.get(0).holding(firstBytes);
        return List.of(containers);
    }

    private static long code(@Nullable MemorySource source, List<ContainerUsage> containers) {
        return source == null
                ? 0
                : 1
                        + KINDS.indexOf(source.kind())
                        + KINDS.size()
                                * (1L
                                        + containers.stream()
                                                .map(ContainerUsage::name)
                                                .toList()
                                                .lastIndexOf(String.valueOf(source.container())));
    }

    private static @Nullable MemorySource source(long code, List<ContainerUsage> containers) {
        if (code == 0) {
            return null;
        }
        int container = (int) (code - 1) / KINDS.size() - 1;
        return new MemorySource(
                container < 0 ? null : containers.get(container).name(), KINDS.get((int) (code - 1) % KINDS.size()));
    }

    private static long orZero(@Nullable Long value) {
        return value == null ? 0 : value;
    }

    private static @Nullable Long as(@Nullable Long like, long value) {
        return like == null ? null : value;
    }
}
