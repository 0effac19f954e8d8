package dev.spillway.collector.sampling;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.fences.LimitFences;
import dev.spillway.model.LimitReport;
import dev.spillway.model.MemoryKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows those containers of one pod that have a memory limit, and reports the ones that are close to it or were killed. */
public final class LimitWatch {
    /** A kill is reported for this long, since the reading that sees it may be for the fences alone. */
    private static final long KILL_KEPT_MILLIS = 20_000;

    /** A container that has been away from its limit for this long comes near it anew. */
    private static final long AWAY_MILLIS = 600_000;

    private static final long NEWS_MILLIS = 60_000;

    /**
     * One container, as read just now.
     *
     * @param id changes when it restarts
     */
    public record Usage(
            String container,
            String id,
            long limitBytes,
            long heldBytes,
            @Nullable MemoryKind grew) {}

    private final String uid;
    private final Map<String, Followed> byName = new TreeMap<>();
    private @Nullable Long oomKills;
    private @Nullable LimitReport kill;
    private long killMillis;
    private boolean urgent;

    public LimitWatch(String uid) {
        this.uid = uid;
    }

    /** Takes the pod's readings in order. {@code optedIn} is true when its owner has asked for more than a warning. */
    public List<LimitReport> next(long uptimeMillis, List<Usage> containers, long podOomKills, boolean optedIn) {
        if (oomKills != null && podOomKills > oomKills) {
            noteKill(uptimeMillis, containers);
        }
        oomKills = podOomKills;
        urgent = false;
        List<LimitReport> reports = new ArrayList<>();
        if (kill != null && uptimeMillis - killMillis <= KILL_KEPT_MILLIS) {
            reports.add(kill);
        }
        for (Usage usage : containers) {
            Followed followed = byName.get(usage.container());
            if (followed == null || !followed.usage.id().equals(usage.id())) {
                followed = new Followed(usage);
                byName.put(usage.container(), followed);
            }
            followed.next(uptimeMillis, usage, optedIn).ifPresent(reports::add);
        }
        return reports;
    }

    /** True when the next reading should not wait for the usual ten seconds. */
    public boolean isUrgent() {
        return urgent;
    }

    /** The kernel counts kills for the whole pod. The victim is taken to be the container that has lost most, and was nearest to its limit. */
    private void noteKill(long uptimeMillis, List<Usage> containers) {
        Map<String, Usage> now =
                containers.stream().collect(Collectors.toMap(Usage::id, usage -> usage, (first, again) -> first));
        byName.values().stream()
                .map(followed -> followed.usage)
                .max(Comparator.comparingDouble(before -> {
                    Usage after = now.get(before.id());
                    return (double) (2 * before.heldBytes() - (after == null ? 0 : after.heldBytes()))
                            / (double) before.limitBytes();
                }))
                .ifPresent(victim -> {
                    kill = requireNonNull(byName.remove(victim.container())).killedAt(uptimeMillis);
                    killMillis = uptimeMillis;
                });
    }

    /** One life of one container. */
    private final class Followed {
        private final Course course = new Course();
        private Usage usage;
        private @Nullable Long nearSinceMillis;
        private long lastNearMillis;
        private @Nullable Long fencedSinceMillis;

        Followed(Usage usage) {
            this.usage = usage;
        }

        Optional<LimitReport> next(long nowMillis, Usage now, boolean optedIn) {
            if (now.limitBytes() != usage.limitBytes() || nowMillis - lastNearMillis > AWAY_MILLIS) {
                nearSinceMillis = null;
                fencedSinceMillis = null;
            }
            usage = now;
            course.add(nowMillis, now.heldBytes());
            Long nearMillis = optedIn ? nearMillis(nowMillis) : null;
            Long fencedMillis = optedIn ? fencedMillis(nowMillis) : null;
            // No rise is trusted for further than it has come.
            Optional<Course.Rise> steady =
                    2 * now.heldBytes() < now.limitBytes() ? Optional.empty() : course.steadyRise(now.limitBytes());
            double leftMillis = steady.map(rise -> rise.millisToGain(now.limitBytes() - now.heldBytes()))
                    .orElse(Double.POSITIVE_INFINITY);
            boolean onCourse =
                    steady.filter(rise -> leftMillis <= rise.reachMillis()).isPresent();
            urgent |= leftMillis <= Course.SOON_MILLIS || isNews(nearMillis) || isNews(fencedMillis);
            if (!onCourse && nearMillis == null) {
                return Optional.empty();
            }
            Course.Rise rise = steady.orElseGet(() -> course.recentRise(now.heldBytes(), nowMillis));
            return Optional.of(new LimitReport(
                    uid,
                    now.container(),
                    now.limitBytes(),
                    now.heldBytes(),
                    rise.bytes(),
                    rise.millis(),
                    now.grew(),
                    onCourse,
                    false,
                    nearMillis,
                    fencedMillis));
        }

        private @Nullable Long nearMillis(long nowMillis) {
            if (!LimitFences.isNear(usage.heldBytes(), usage.limitBytes())) {
                return null;
            }
            long sinceMillis = requireNonNullElse(nearSinceMillis, nowMillis);
            nearSinceMillis = sinceMillis;
            lastNearMillis = nowMillis;
            return nowMillis - sinceMillis;
        }

        private @Nullable Long fencedMillis(long nowMillis) {
            if (!LimitFences.isAtFence(usage.heldBytes(), usage.limitBytes())) {
                fencedSinceMillis = null;
                return null;
            }
            long sinceMillis = requireNonNullElse(fencedSinceMillis, nowMillis);
            fencedSinceMillis = sinceMillis;
            return nowMillis - sinceMillis;
        }

        private static boolean isNews(@Nullable Long ageMillis) {
            return ageMillis != null && ageMillis < NEWS_MILLIS;
        }

        /** A steady rise explains a kill only if it had all but reached the limit. Else the last of the way was a jump. */
        LimitReport killedAt(long nowMillis) {
            long limitBytes = usage.limitBytes();
            Course.Rise rise = course.steadyRise(limitBytes)
                    .filter(steady -> steady.millisToGain(limitBytes - course.heldBytes()) <= steady.reachMillis())
                    .orElseGet(() -> course.recentRise(limitBytes, nowMillis));
            return new LimitReport(
                    uid,
                    usage.container(),
                    limitBytes,
                    limitBytes,
                    Math.min(rise.bytes(), limitBytes),
                    rise.millis(),
                    usage.grew(),
                    false,
                    true,
                    null,
                    null);
        }
    }
}
