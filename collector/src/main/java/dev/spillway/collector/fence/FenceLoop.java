package dev.spillway.collector.fence;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.fences.Fence;
import dev.spillway.fences.FenceKeeper;
import dev.spillway.fences.Fences;
import dev.spillway.fences.LimitFences;
import dev.spillway.fences.Permit;
import dev.spillway.fences.PodLimits;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.pause.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's fences, one tick at a time. It never waits for Kafka or the API server.
 *
 * <p>Most ticks only glance at a few counters. Every pod is read when those have moved enough to shift a fence, and at least every
 * twelve seconds. Ticks quicken from one a second to ten as the room goes. Each tick that has fences in order writes a heartbeat, and
 * when those stop the fences are lifted: by this class if it still runs, and else by the chart's lift-fences.sh.
 */
public final class FenceLoop {
    private static final Duration QUICKEST = Duration.ofMillis(100);
    private static final Duration SLOWEST = Duration.ofSeconds(1);

    /** Ticks are close enough that a pod which grows this fast is seen before it has taken the room. */
    private static final long FASTEST_BYTES_PER_MILLI = 2 * MIB;

    /** Longer than the ten seconds between a calm node's samples of its pods, so that those serve the fences too. */
    private static final long CALM_MILLIS = 12_000;

    private static final long SHORT_MILLIS = 1_000;
    private static final long HOLDING_MILLIS = 250;
    private static final long BLIND_MILLIS = 15_000;
    private static final int ROOM_PART = 8;

    /** The switches that operators have set, as last seen. */
    public record Switches(boolean paused, Releases releases) {
        public static final Switches NONE = new Switches(false, Releases.NONE);
    }

    /** What the last whole reading saw, and how far that may move until the next. */
    private record Seen(
            long dueMillis,
            Switches switches,
            long availableBytes,
            long stepBytes,
            Map<String, Long> usageBytes,
            Map<String, PodLimits> limits,
            Duration pause) {}

    private final Path root;
    private final Path heartbeat;
    private final PodFences fences;
    private final HoldReports reports;
    private final Set<String> released = new HashSet<>();
    private FenceKeeper keeper = FenceKeeper.EMPTY;
    private volatile @Nullable Seen seen;
    private long beatMillis = -1;
    private boolean closed;

    public FenceLoop(Path root, Path remedyFolder, PodFences fences, HoldReports reports) {
        this.root = root;
        this.fences = fences;
        this.reports = reports;
        heartbeat = remedyFolder.resolve("heartbeat");
    }

    /** The time until the next tick. */
    public Duration pause() {
        Seen last = seen;
        return last == null ? SLOWEST : last.pause();
    }

    /** {@code switches} is null until they have been read once. Returns true if a hold began or ended. */
    public synchronized boolean tick(Sampler sampler, @Nullable Switches switches) throws IOException {
        KernelFiles files = new KernelFiles(root);
        long nowMillis = requireNonNull(HostReader.uptimeMillis(files), "proc/uptime cannot be read");
        beatMillis = beatMillis < 0 ? nowMillis - 1000 : beatMillis;
        if (closed) {
            return false;
        }
        boolean news = false;
        if (nowMillis - beatMillis > BLIND_MILLIS) {
            fences.restoreAll();
            news = reports.update(keeper.holds(), List.of(), fences, nowMillis);
            seen = null;
        }
        if (switches != null) {
            Optional<Sampler.Whole> whole =
                    isStale(files, switches, nowMillis) ? sampler.whole(files) : sampler.takeSampled();
            if (whole.isPresent()) {
                beat(nowMillis);
                news |= keep(whole.get(), files, switches);
            }
        }
        if (seen != null) {
            beat(nowMillis);
        }
        return news;
    }

    private void beat(long nowMillis) throws IOException {
        if (nowMillis / 1000 != beatMillis / 1000) {
            Files.writeString(heartbeat, nowMillis / 1000 + "\n");
            beatMillis = nowMillis;
        }
    }

    private boolean isStale(KernelFiles files, Switches switches, long nowMillis) {
        Seen last = seen;
        return last == null
                || nowMillis >= last.dueMillis()
                || !switches.equals(last.switches())
                || Math.abs(HostReader.availableBytes(files) - last.availableBytes()) > last.stepBytes()
                || last.limits().entrySet().stream()
                        .anyMatch(pod -> fences.of(pod.getKey())
                                .filter(fence -> Math.abs(fence.usageBytes()
                                                - last.usageBytes().getOrDefault(pod.getKey(), 0L))
                                        > 2 * pod.getValue().toleranceBytes())
                                .isPresent());
    }

    private boolean keep(Sampler.Whole whole, KernelFiles files, Switches switches) {
        Sample sample = whole.sample();
        noteReleases(switches.releases(), sample.node(), whole.fences());
        Support support = requireNonNull(sample.remedies()).hold();
        Permit permit = new Permit(
                requireNonNull(sample.nodeFacts()).labels(),
                switches.paused(),
                uid -> released.contains(uid) || switches.releases().names(uid));
        FenceKeeper.Step step = keeper.next(
                support == Support.READY || support == Support.PAUSED
                        ? whole.fences()
                        : new Fences(List.of(), Map.of()),
                whole.policy(),
                permit,
                sample.uptimeMillis());
        Map<String, Long> underLimits =
                support == Support.READY ? LimitFences.of(sample, whole.policy(), permit) : Map.of();
        boolean holdsChanged =
                !step.keeper().heldByUid().keySet().equals(keeper.heldByUid().keySet());
        keeper = step.keeper();
        fences.keep(step.limits(), underLimits, whole.folders());

        Collection<Fence> all = whole.fences().byUid().values();
        long leastBytes = all.stream()
                .mapToLong(fence -> Math.max(fence.room().slackBytes(), fence.roomBytes()))
                .min()
                .orElse(Long.MAX_VALUE);
        long restMillis = holdsChanged
                ? 0
                : !keeper.heldByUid().isEmpty()
                        ? HOLDING_MILLIS
                        : !underLimits.isEmpty() || all.stream().anyMatch(Fence::isShort) ? SHORT_MILLIS : CALM_MILLIS;
        seen = new Seen(
                sample.uptimeMillis() + restMillis,
                switches,
                requireNonNullElse(sample.machine().availableBytes(), HostReader.availableBytes(files)),
                leastBytes / ROOM_PART,
                all.stream()
                        .collect(Collectors.toMap(
                                fence -> fence.pod().facts().uid(),
                                fence -> requireNonNull(fence.pod().usage()).usageBytes())),
                step.limits(),
                Duration.ofMillis(Math.max(
                        QUICKEST.toMillis(), Math.min(SLOWEST.toMillis(), leastBytes / FASTEST_BYTES_PER_MILLI))));
        return reports.update(keeper.holds(), step.ended(), fences, sample.uptimeMillis());
    }

    private void noteReleases(Releases releases, String node, Fences now) {
        released.retainAll(releases.entries().isEmpty() ? Set.of() : now.byUid().keySet());
        if (seen != null && releases.freesSince(seen.switches().releases(), node)) {
            released.addAll(keeper.heldByUid().keySet());
        }
    }

    /** No tick writes anything from now on. */
    public synchronized void close() {
        closed = true;
    }
}
