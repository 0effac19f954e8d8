package dev.spillway.ranker.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Builds decision records. */
final class Decisions {
    private Decisions() {}

    static String id(Object... parts) {
        return UUID.nameUUIDFromBytes(Arrays.toString(parts).getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(16);
    }

    static String id(Moment moment, @Nullable Integer numaNode, Kind kind) {
        Sample sample = moment.sample();
        return id(
                sample.node(), String.valueOf(sample.bootId()), sample.uptimeMillis(), String.valueOf(numaNode), kind);
    }

    static Decision of(Moment moment, Kind kind, Shortage shortage, Episode episode) {
        boolean urgent = kind == Kind.EVICT && (shortage.rule() == Rule.LAST_RESORT || shortage.shortensGrace());
        return new Decision(
                id(moment, shortage.numaNode(), kind),
                kind,
                moment.sample().node(),
                shortage.numaNode(),
                shortage.rule(),
                shortage.summary(),
                origin(moment),
                moment.logged().timeMillis()
                        + moment.policy().freshness().decisionTtl().toMillis(),
                urgent,
                shortage.readings(),
                shortage.bytesToFree(),
                shortage.maxVictims(),
                shortage.graceCapSeconds(),
                shortage.candidates(),
                shortage.passedOver().get(),
                List.of(),
                episode,
                null);
    }

    static Decision warning(Scope scope, Finding.Warning warning) {
        return notice(scope.moment(), Kind.WARN, scope.numaNode(), warning, List.of(), null);
    }

    static Decision relieved(Scope scope, Memory.Entry open) {
        Episode episode = requireNonNull(open.episode());
        long lastedSeconds = scope.moment().millisSince(episode.openedUptimeMillis()) / 1000;
        List<Reading> readings = List.of(
                new Reading("headroom", (long) scope.headroomBytes(), null, Unit.BYTES),
                new Reading("episode lasted", lastedSeconds, null, Unit.SECONDS));
        String summary = scope.name() + " is no longer short: " + Units.bytes(scope.headroomBytes()) + " of headroom.";
        return notice(
                scope.moment(),
                Kind.RELIEVED,
                scope.numaNode(),
                new Finding.Warning(open.rule(), summary, readings, List.of()),
                List.of(),
                episode);
    }

    /** A decision that asks for nothing. */
    static Decision notice(
            Moment moment,
            Kind kind,
            @Nullable Integer numaNode,
            Finding.Warning text,
            List<PodRef> oomKilled,
            @Nullable Episode episode) {
        return new Decision(
                id(moment, numaNode, kind),
                kind,
                moment.sample().node(),
                numaNode,
                text.rule(),
                text.summary(),
                origin(moment),
                moment.logged().timeMillis(),
                false,
                text.readings(),
                0,
                0,
                null,
                text.pods(),
                List.of(),
                oomKilled,
                episode,
                null);
    }

    private static Origin origin(Moment moment) {
        Logged<Sample> logged = moment.logged();
        return new Origin(
                logged.partition(),
                logged.offset(),
                logged.timeMillis(),
                logged.value().bootId(),
                logged.value().uptimeMillis(),
                Engine.VERSION,
                moment.policyHash());
    }
}
