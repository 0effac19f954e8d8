package dev.spillway.ranker.engine.remedy;

import dev.spillway.model.Order;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.ranker.engine.scope.WindowedSample;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One node's remedies, by kind and UID. Every decision on a remedy carries them all, so the latest such decision restores them. */
public record RemedyBook(List<Remedy> remedies) {
    public static final RemedyBook EMPTY = new RemedyBook(List.of());

    /** For this long a moved pod is not moved again. */
    private static final long BAR_MILLIS = 3_600_000;

    /** Not released, and for a move, not left without a renewal until its order died. */
    public List<Remedy> inForce(RemedyKind kind, WindowedSample current) {
        return remedies.stream()
                .filter(remedy -> remedy.kind() == kind && isInForce(remedy, current))
                .toList();
    }

    /** True when that pod has not been moved lately, and the book has room for one more. */
    boolean admitsMove(String uid, WindowedSample current) {
        List<Remedy> moves = remedies.stream()
                .filter(remedy -> remedy.kind() == RemedyKind.MOVE && matters(remedy, current))
                .toList();
        return moves.size() < Remedy.MAX_PER_NODE
                && moves.stream().noneMatch(move -> move.pod().uid().equals(uid));
    }

    /** With those in place of their earlier states, and without what no longer matters. */
    public RemedyBook with(List<Remedy> changed, WindowedSample current) {
        Map<String, Remedy> byKey = new TreeMap<>();
        Stream.concat(remedies.stream().filter(remedy -> matters(remedy, current)), changed.stream())
                .forEach(remedy ->
                        byKey.put(Order.key(remedy.kind(), remedy.pod().uid()), remedy));
        return new RemedyBook(List.copyOf(byKey.values()));
    }

    static boolean isDueForRenewal(Remedy remedy, WindowedSample current) {
        return current.millisSince(remedy.decidedUptimeMillis())
                >= current.policy().remedies().timeToLive().toMillis() / 2;
    }

    /** A hold needs no order, so it lasts until a sample ends it. */
    private static boolean isInForce(Remedy remedy, WindowedSample current) {
        return !remedy.released()
                && (remedy.kind() == RemedyKind.HOLD
                        || current.millisSince(remedy.decidedUptimeMillis())
                                < current.policy().remedies().timeToLive().toMillis());
    }

    /** An ended hold is kept while the node still reports it, so that it is not recorded twice. */
    private static boolean matters(Remedy remedy, WindowedSample current) {
        return isInForce(remedy, current)
                || (remedy.kind() == RemedyKind.MOVE
                        ? current.millisSince(remedy.decidedUptimeMillis()) < BAR_MILLIS
                        : current.sample().holds().stream()
                                .anyMatch(hold ->
                                        hold.pod().uid().equals(remedy.pod().uid())));
    }
}
