package dev.spillway.ranker.engine.remedy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.scope.Ranking;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Turns a sample into the holds that begin and end with it. The node is the only source of truth about a fence, so where one is
 * in force these only repeat what the node reports. Where one would be, as in a dry run or a recording, a pod that passes its
 * fence has reached it, and the words say "would".
 */
public final class Holds {
    private final WindowedSample current;
    private final Fences fences;
    private final Map<String, Remedy> known = new TreeMap<>();
    private final List<Change> changes = new ArrayList<>();

    private Holds(WindowedSample current, Fences fences, RemedyBook book) {
        this.current = current;
        this.fences = fences;
        book.remedies().stream()
                .filter(remedy -> remedy.kind() == RemedyKind.HOLD)
                .forEach(hold -> known.put(hold.pod().uid(), hold));
    }

    /** In the order in which they happened. Reported holds count whatever the sample, and assumed ones only if it is {@code judged}. */
    public static List<Change> of(WindowedSample current, Fences fences, RemedyBook book, boolean judged) {
        Holds holds = new Holds(current, fences, book);
        current.sample().holds().stream()
                .sorted(Comparator.comparingLong(Hold::sinceUptimeMillis)
                        .thenComparing(hold -> hold.pod().uid()))
                .forEach(holds::report);
        List.copyOf(holds.known.values()).stream()
                .filter(hold -> !hold.released())
                .forEach(hold -> holds.review(hold, judged));
        if (judged) {
            fences.byUid().values().stream()
                    .filter(Fence::passed)
                    .sorted(Comparator.comparing(Fence::pod, Ranking.BY_IDENTITY))
                    .forEach(holds::assume);
        }
        return holds.changes.stream()
                .sorted(Comparator.comparingLong(Change::atUptimeMillis))
                .toList();
    }

    /** A report may come twice, or only after its hold has ended. */
    private void report(Hold hold) {
        Remedy before = known.get(hold.pod().uid());
        if (before == null || !before.reported() || before.sinceUptimeMillis() < hold.sinceUptimeMillis()) {
            if (before != null && !before.released()) {
                end(
                        before,
                        before.reported() ? HoldEnd.FENCE_LOST.text() : "its fence is now in force",
                        hold.sinceUptimeMillis() - 1);
            }
            begin(hold.pod(), hold.scope(), hold.fenceBytes(), hold.sinceUptimeMillis(), true);
        }
        Remedy now = requireNonNull(known.get(hold.pod().uid()));
        if (hold.end() != null && !now.released() && now.sinceUptimeMillis() == hold.sinceUptimeMillis()) {
            end(
                    now,
                    hold.end().text(),
                    Math.max(hold.sinceUptimeMillis(), requireNonNullElse(hold.endedUptimeMillis(), 0L)));
        }
    }

    private void review(Remedy hold, boolean judged) {
        String uid = hold.pod().uid();
        Optional<HoldEnd> why = Optional.empty();
        if (hold.reported()
                && current.sample().holds().stream()
                        .noneMatch(other -> other.pod().uid().equals(uid))) {
            why = Optional.of(HoldEnd.FENCE_LOST);
        } else if (!hold.reported() && judged) {
            why = fences.of(uid)
                    .map(fence -> current.couldFence(fence.pod().facts())
                            ? fence.endOfHoldAt(hold.bytes())
                            : Optional.of(HoldEnd.NOT_ALLOWED))
                    .orElse(Optional.of(HoldEnd.GONE));
        }
        why.ifPresent(end -> end(hold, end.text(), current.sample().uptimeMillis()));
    }

    private void assume(Fence fence) {
        PodSample pod = fence.pod();
        Remedy before = known.get(pod.facts().uid());
        boolean free = before == null
                || (before.released()
                        && before.decidedUptimeMillis() < current.sample().uptimeMillis());
        if (free && pod.fenceBytes() == null && current.couldFence(pod.facts())) {
            begin(
                    pod.facts().ref(),
                    fence.room().idFor(pod),
                    fence.heldAtBytes(),
                    current.sample().uptimeMillis(),
                    false);
        }
    }

    private void begin(PodRef pod, ScopeId scope, long fenceBytes, long sinceMillis, boolean reported) {
        Remedy hold = new Remedy(
                pod,
                RemedyKind.HOLD,
                scope.numaNode(),
                scope.podsLimit(),
                Rule.AT_FENCE,
                fenceBytes,
                List.of(),
                sinceMillis,
                current.sample().uptimeMillis(),
                sinceMillis,
                false,
                reported);
        String fence = "its fence of " + Units.bytes((double) fenceBytes);
        add(
                hold,
                reported
                        ? "reached " + fence + ", and the kernel slows it down"
                        : "would be slowed down at " + fence + ", but no fence is in force",
                sinceMillis);
    }

    private void end(Remedy hold, String why, long atMillis) {
        add(
                hold.decidedAt(current.sample().uptimeMillis(), true),
                (hold.reported() ? "is released: " : "would be released: ") + why,
                atMillis);
    }

    private void add(Remedy hold, String words, long atMillis) {
        known.put(hold.pod().uid(), hold);
        Optional<Fence> fence = fences.of(hold.pod().uid());
        long lateMillis = current.millisSince(atMillis);
        boolean late = lateMillis > current.policy().freshness().lateAfter().toMillis();
        changes.add(new Change(
                hold,
                Change.candidate(
                        hold,
                        fence.map(Fence::pod).orElse(null),
                        words + (late ? " (" + Units.seconds(lateMillis / 1e3) + " before this report)" : "")),
                atMillis,
                fence.filter(present -> !late)
                        .map(present -> Scope.readings(present.room()))
                        .orElse(List.of()),
                null,
                false));
    }
}
