package dev.spillway.cli.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.model.Binding;
import dev.spillway.model.Hold;
import dev.spillway.model.Logged;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node's pod sections within one boot, thinned to a bounded number of frames. They may come in any order. Of two neighbours,
 * the one with less headroom stays.
 */
final class Timeline {
    private static final int MAX_FRAMES = 300;

    /** {@code limitBytes} is zero for a pod with no limit. */
    record Point(long usedBytes, long fenceBytes, long requestBytes, long limitBytes) {}

    /** {@code pods} is by path. */
    record Frame(long uptimeMillis, List<ScopeBar> scopes, Map<String, Point> pods) {
        long leastHeadroomBytes() {
            return scopes.stream().mapToLong(ScopeBar::headroomBytes).min().orElse(0);
        }
    }

    /** One pod as last seen. A fence that is not in force is where one would stand. */
    record PodRow(String path, String workload, Point now, boolean fenceInForce, boolean held, List<Integer> boundTo) {}

    private final NavigableMap<Long, Frame> frames = new TreeMap<>();
    private final long keepMillis;
    private long bucketMillis = 250;
    private @Nullable Frame newest;
    private @Nullable String bootId;
    private long newestTimeMillis = Long.MIN_VALUE;
    private List<PodRow> pods = List.of();

    /** It keeps that much before its newest sample. */
    Timeline(long keepMillis) {
        this.keepMillis = keepMillis;
    }

    synchronized void add(Logged<Sample> logged, PolicySet policies) {
        Sample sample = logged.value();
        boolean otherBoot = !Objects.equals(bootId, sample.bootId());
        if (sample.pods() == null || (otherBoot && logged.timeMillis() < newestTimeMillis)) {
            return;
        }
        if (otherBoot) {
            frames.clear();
            bootId = sample.bootId();
        }
        Fences fences = Fences.of(sample, policies.forNode(NodeNow.labelsOf(sample)));
        List<PodRow> rows = fences.byUid().values().stream()
                .map(fence -> row(fence, sample.holds()))
                .toList();
        Frame frame = new Frame(
                sample.uptimeMillis(),
                ScopeBar.of(fences),
                rows.stream().collect(Collectors.toMap(PodRow::path, PodRow::now, (one, other) -> one)));
        if (logged.timeMillis() >= newestTimeMillis) {
            newestTimeMillis = logged.timeMillis();
            newest = frame;
            pods = rows;
            frames.values().removeIf(old -> frame.uptimeMillis() - old.uptimeMillis() > keepMillis);
        }
        keep(frame);
        while (frames.size() > MAX_FRAMES) {
            bucketMillis *= 2;
            List<Frame> all = List.copyOf(frames.values());
            frames.clear();
            all.forEach(this::keep);
        }
    }

    private static PodRow row(Fence fence, List<Hold> holds) {
        PodSample pod = fence.pod();
        Optional<Hold> hold = holds.stream()
                .filter(each -> each.end() == null
                        && each.pod().uid().equals(pod.facts().uid()))
                .findFirst();
        Point now = new Point(
                pod.footprintBytes(),
                hold.map(Hold::fenceBytes).orElse(requireNonNullElse(pod.fenceBytes(), fence.bytes())),
                Fence.owedBytes(pod),
                requireNonNullElse(requireNonNull(pod.usage()).limitBytes(), 0L));
        return new PodRow(
                pod.facts().ref().path(),
                Advisor.keyOf(pod.facts().ref()),
                now,
                pod.fenceBytes() != null,
                hold.isPresent(),
                pod.binding() == Binding.NONE ? List.of() : pod.boundNumaNodes());
    }

    private void keep(Frame frame) {
        frames.merge(
                frame.uptimeMillis() / bucketMillis,
                frame,
                (one, other) -> other.leastHeadroomBytes() < one.leastHeadroomBytes() ? other : one);
    }

    /** In order, ending with the newest. */
    synchronized List<Frame> frames() {
        Frame last = newest;
        return last == null
                ? List.of()
                : Stream.concat(
                                frames.values().stream().filter(frame -> frame.uptimeMillis() < last.uptimeMillis()),
                                Stream.of(last))
                        .toList();
    }

    /** Those that are held, and then by what they have borrowed. */
    synchronized List<PodRow> pods() {
        return pods.stream()
                .sorted(Comparator.comparing((PodRow row) -> !row.held())
                        .thenComparingLong(
                                row -> row.now().requestBytes() - row.now().usedBytes())
                        .thenComparing(PodRow::path))
                .toList();
    }

    /** What to add to an uptime to get a clock time. */
    synchronized long clockOffsetMillis() {
        return newest == null ? 0 : newestTimeMillis - newest.uptimeMillis();
    }

    synchronized boolean isOfBoot(@Nullable String id) {
        return Objects.equals(bootId, id);
    }
}
