package dev.spillway.ranker.engine.scope;

import dev.spillway.fences.Room;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.Reading;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.window.NumaTable;
import dev.spillway.ranker.engine.window.PodTable;
import dev.spillway.ranker.engine.window.Window;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Memory in a scope that no pod holds, such as a host daemon's or the kernel's. No eviction ends its growth.
 *
 * @param cgroup the cgroup outside the pods that took it; empty when none shows it
 * @param finding what took the memory, as a sentence
 */
public record Outside(String cgroup, String finding) {
    /** A host and its kernel take far less than a third of the memory, unless they are what is wrong. */
    private static final int USUAL_PART = 3;

    /**
     * The outside cause of a scope's shortage, if it took more than those pods did.
     *
     * @param earlier the cgroup that the episode has named. A full scope stops the host's growth too, so that finding stands.
     */
    public static Optional<Outside> of(Scope scope, List<ScopedPod> suspects, @Nullable String earlier) {
        Room room = scope.room();
        long unattributedBytes = unattributedBytes(scope);
        long borrowedBytes =
                suspects.stream().mapToLong(ScopedPod::borrowedBytes).sum();
        long takenBytes = suspects.stream().mapToLong(ScopedPod::takenBytes).sum();
        long takenInHoursBytes = suspects.stream()
                .mapToLong(pod -> pod.sample().growth().sixHoursBytes() == null && pod.atFence() != null
                        ? pod.borrowedBytes()
                        : Math.max(
                                pod.takenBytes(), Math.min(pod.borrowedBytes(), PodMeter.longRiseBytes(pod.sample()))))
                .sum();
        List<HostCgroup> cgroups =
                room.id().podsLimit() ? List.of() : scope.current().sample().hostCgroups();
        long inHoursBytes = Math.min(
                unattributedBytes,
                cgroups.stream().mapToLong(HostCgroup::gainedInHoursBytes).max().orElse(0));
        Window window = scope.current().window();
        long hugeBytes = (long) window.now().sum(NumaTable.HUGE_PAGES_BYTES, scope.positions());
        boolean isCause = gainedBytes(scope) > Math.max(takenBytes, room.slackBytes())
                || inHoursBytes > Math.max(takenInHoursBytes, room.reserveBytes())
                || ((earlier != null || unattributedBytes > room.sizeBytes() / USUAL_PART)
                        && unattributedBytes + (earlier == null ? 0 : hugeBytes) > borrowedBytes
                        && takenBytes < room.reserveBytes());
        if (!isCause) {
            return Optional.empty();
        }
        double hugeGainBytes = (double) hugeBytes
                - window.podTables().get(0).numa().sum(NumaTable.HUGE_PAGES_BYTES, scope.positions());
        if (hugeGainBytes > (double) room.slackBytes()) {
            return Optional.of(new Outside(
                    "", "The pool of hugepages grew by " + Units.bytes(hugeGainBytes) + " in the last minute."));
        }
        return named(cgroups, HostCgroup::gainedLatelyBytes, room.slackBytes(), "grew by %s in the last two minutes")
                .or(() -> named(
                        cgroups, HostCgroup::gainedInHoursBytes, room.slackBytes(), "grew by %s in the last six hours"))
                .or(() -> named(cgroups, HostCgroup::heldBytes, unattributedBytes / 2, "uses %s"))
                .or(() -> Optional.ofNullable(earlier)
                        .filter(path -> !path.isEmpty())
                        .map(path -> inCgroup(path, "grew earlier")))
                .or(
                        () -> Optional.of(
                                new Outside(
                                        "",
                                        "The cause is outside them, in memory that no cgroup shows, such as the kernel's or a driver's.")));
    }

    private static Outside inCgroup(String path, String deed) {
        return new Outside(path, "The cause is outside them: the cgroup " + path + ", which " + deed + ".");
    }

    public String text() {
        return "Pods do not account for it. " + finding;
    }

    public static Reading reading(Scope scope) {
        return new Reading(
                "unattributed", unattributedBytes(scope), scope.room().sizeBytes() / USUAL_PART, Unit.BYTES);
    }

    /** Memory that is neither free, droppable, reserved nor held by a measured pod. */
    private static long unattributedBytes(Scope scope) {
        return Math.max(
                0,
                scope.room().sizeBytes()
                        - (long) scope.unheldBytes(scope.current().window().now())
                        - scope.pods().stream().mapToLong(ScopedPod::heldBytes).sum());
    }

    /** Within the window. What the pods have swapped out counts as theirs, since zram keeps it in memory that no cgroup shows. */
    private static long gainedBytes(Scope scope) {
        List<PodTable> tables = scope.current().window().podTables();
        PodTable then = tables.get(0);
        PodTable now = tables.get(tables.size() - 1);
        double podsBytes = now.sum(PodTable.FOOTPRINT_BYTES) - then.sum(PodTable.FOOTPRINT_BYTES);
        if (scope.room().isNuma()) {
            podsBytes = Math.max(0, now.sum(PodTable.UNPLACED_BYTES) - then.sum(PodTable.UNPLACED_BYTES))
                    + Math.max(0, now.sum(PodTable.SWAP_BYTES) - then.sum(PodTable.SWAP_BYTES));
            for (int position : scope.positions()) {
                podsBytes += now.sum(PodTable.heldOn(position)) - then.sum(PodTable.heldOn(position));
            }
        }
        return (long) (scope.unheldBytes(then.numa()) - scope.unheldBytes(now.numa()) - podsBytes);
    }

    private static Optional<Outside> named(
            List<HostCgroup> cgroups, ToLongFunction<HostCgroup> figure, long leastBytes, String wording) {
        return cgroups.stream()
                .filter(cgroup -> figure.applyAsLong(cgroup) >= Math.max(1, leastBytes))
                .max(Comparator.comparingLong(figure).thenComparing(HostCgroup::path))
                .map(cgroup -> inCgroup(
                        cgroup.path(), wording.replace("%s", Units.bytes((double) figure.applyAsLong(cgroup)))));
    }
}
