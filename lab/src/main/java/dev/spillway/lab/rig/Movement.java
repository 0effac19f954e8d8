package dev.spillway.lab.rig;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.Growth;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The restlessness of one pod, laid over a model's steady figures. The chances are those of the real programs in the
 * recordings, given here to every pod: in a second, its charge moves 8 times in 10, its anonymous memory 7, its page
 * tables 6, its slab once, and its page cache once in 25.
 */
final class Movement {
    private static final long PAGE_BYTES = 4096;
    private static final long FLOOR_PAGES = 4096;

    private final boolean hasSidecar;
    private final long[] anonPages = new long[2];
    private long tablePages;
    private long slabBytes;
    private long cachePages;
    private long stockPages;
    private long sidecarPages;
    private long lastSecond = -1;
    private Growth growth = Growth.UNKNOWN;

    Movement(boolean hasSidecar) {
        this.hasSidecar = hasSidecar;
    }

    PodSample over(PodSample pod, long second, Random random) {
        PodUsage usage = pod.usage();
        if (usage == null) {
            return pod;
        }
        int home = pod.numa().get(0).heldBytes() >= pod.numa().get(1).heldBytes() ? 0 : 1;
        move(second, home, pod, random);
        List<PodNuma> numa = new ArrayList<>(2);
        for (PodNuma node : pod.numa()) {
            boolean own = node.id() == home;
            long anonBytes = PAGE_BYTES
                    * (node.anonBytes() / PAGE_BYTES
                            + (own || pod.boundNumaNodes().isEmpty() ? FLOOR_PAGES + anonPages[node.id()] : 0));
            numa.add(new PodNuma(
                    node.id(),
                    anonBytes,
                    anonBytes + (own ? PAGE_BYTES * (FLOOR_PAGES + tablePages) + slabBytes : 0),
                    node.cacheBytes() + (own ? PAGE_BYTES * (FLOOR_PAGES + cachePages) : 0),
                    node.refaultPages()));
        }
        long heldBytes = numa.get(0).heldBytes() + numa.get(1).heldBytes();
        long cacheBytes = numa.get(0).cacheBytes() + numa.get(1).cacheBytes();
        if (lastSecond < 0 || second / 60 != lastSecond / 60) {
            growth = new Growth(
                    pages(random, 300),
                    pages(random, 900),
                    pages(random, 3000),
                    heldBytes + PAGE_BYTES * random.nextInt(3000),
                    0L,
                    0L);
        }
        lastSecond = second;
        long sidecarBytes = PAGE_BYTES * (FLOOR_PAGES + sidecarPages);
        return new PodSample(
                pod.facts(),
                pod.binding(),
                pod.boundNumaNodes(),
                pod.terminatingSinceUptimeMillis(),
                new PodUsage(
                        PAGE_BYTES * ((heldBytes + cacheBytes) / PAGE_BYTES + stockPages),
                        usage.limitBytes(),
                        heldBytes,
                        numa.get(0).anonBytes() + numa.get(1).anonBytes(),
                        PAGE_BYTES * (cacheBytes / PAGE_BYTES / 2),
                        usage.swapBytes(),
                        usage.refaultPages(),
                        usage.limitEvents(),
                        usage.someStallMicros(),
                        usage.oomKills(),
                        0L,
                        null,
                        null),
                List.copyOf(numa),
                growth,
                null,
                pod.fenceBytes(),
                pod.movedTo(),
                hasSidecar
                        ? List.of(
                                pod.containers().get(0).holding(heldBytes - sidecarBytes),
                                new ContainerUsage("proxy", true, 0, null, sidecarBytes))
                        : pod.containers(),
                pod.grew(),
                null);
    }

    private void move(long second, int home, PodSample pod, Random random) {
        for (long step = lastSecond < 0 ? 10 : Math.min(10, second - lastSecond); step > 0; step--) {
            if (random.nextInt(10) < 7) {
                int numaNode = pod.boundNumaNodes().isEmpty() && random.nextInt(4) == 0 ? 1 - home : home;
                anonPages[numaNode] = wander(anonPages[numaNode], 256, random);
                sidecarPages = random.nextInt(4) == 0 ? wander(sidecarPages, 16, random) : sidecarPages;
            }
            tablePages = random.nextInt(10) < 6 ? wander(tablePages, 2, random) : tablePages;
            slabBytes = random.nextInt(10) == 0 ? 8 * wander(slabBytes / 8, 512, random) : slabBytes;
            cachePages = random.nextInt(25) == 0 ? wander(cachePages, 256, random) : cachePages;
            stockPages = random.nextInt(10) < 8 ? random.nextInt(64) : stockPages;
        }
    }

    /** A step either way, which stays within eight of them from zero. */
    static long wander(long value, int step, Random random) {
        long next = value + random.nextInt(2 * step + 1) - step;
        return Math.abs(next) > 8L * step ? 2 * value - next : next;
    }

    private static long pages(Random random, int most) {
        return PAGE_BYTES * (random.nextInt(2 * most) - most);
    }
}
