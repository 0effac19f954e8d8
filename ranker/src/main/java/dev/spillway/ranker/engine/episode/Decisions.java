package dev.spillway.ranker.engine.episode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Builds decision records. */
public final class Decisions {
    private Decisions() {}

    public static String id(Object... parts) {
        return UUID.nameUUIDFromBytes(Arrays.toString(parts).getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(16);
    }

    static String id(WindowedSample current, ScopeId scope, Kind kind) {
        Sample sample = current.sample();
        return id(
                sample.node(),
                String.valueOf(sample.bootId()),
                sample.uptimeMillis(),
                scope.podsLimit() ? "pods" : String.valueOf(scope.numaNode()),
                kind);
    }

    static Decision of(WindowedSample current, Kind kind, Shortage shortage, Episode episode, List<Remedy> holds) {
        boolean urgent = kind == Kind.EVICT && shortage.urgent();
        return new Decision(
                id(current, shortage.scope(), kind),
                kind,
                current.sample().node(),
                shortage.scope().numaNode(),
                shortage.rule(),
                shortage.summary(),
                current.origin(),
                current.logged().timeMillis()
                        + current.policy().freshness().decisionTtl().toMillis(),
                urgent,
                shortage.readings(),
                shortage.bytesToFree(),
                shortage.maxVictims(),
                shortage.graceCapSeconds(),
                shortage.candidates(),
                shortage.passedOver().get(),
                List.of(),
                episode,
                null,
                shortage.scope().podsLimit(),
                holds,
                Causes.of(current, episode, List.of()),
                current.pool(),
                null);
    }

    static Decision warning(Scope scope, Finding.Warning warning) {
        return notice(
                scope.current(),
                Kind.WARN,
                scope.id(),
                warning,
                List.of(),
                Causes.of(scope.current(), null, warning.pods()),
                null);
    }

    static Decision relieved(Scope scope, DecisionHistory.Open open) {
        Episode episode = open.episode();
        long lastedSeconds = scope.current().millisSince(episode.openedUptimeMillis()) / 1000;
        List<Reading> readings = List.of(
                new Reading("headroom", scope.room().headroomBytes(), null, Unit.BYTES),
                new Reading("episode lasted", lastedSeconds, null, Unit.SECONDS));
        String summary = scope.name() + " is no longer short: "
                + Units.bytes((double) scope.room().headroomBytes()) + " of headroom.";
        return notice(
                scope.current(),
                Kind.RELIEVED,
                scope.id(),
                new Finding.Warning(open.rule(), summary, readings, List.of()),
                List.of(),
                Causes.since(scope.current(), open.causes()),
                episode);
    }

    /** A decision that asks for nothing. */
    static Decision notice(
            WindowedSample current,
            Kind kind,
            ScopeId scope,
            Finding.Warning text,
            List<PodRef> oomKilled,
            List<Cause> causes,
            @Nullable Episode episode) {
        return new Decision(
                id(current, scope, kind),
                kind,
                current.sample().node(),
                scope.numaNode(),
                text.rule(),
                text.summary(),
                current.origin(),
                current.logged().timeMillis(),
                false,
                text.readings(),
                0,
                0,
                null,
                text.pods(),
                List.of(),
                oomKilled,
                episode,
                null,
                scope.podsLimit(),
                List.of(),
                causes,
                current.pool(),
                null);
    }
}
