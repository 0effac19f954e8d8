package dev.spillway.ranker.engine;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Records the kernel's OOM kills, so that an audit can still tell what followed a decision when the samples are gone. */
final class OomKills {
    private OomKills() {}

    static Optional<Decision> find(Moment moment) {
        Window window = moment.window();
        double kills = window.now().oomKills() - window.previous().oomKills();
        if (!(kills > 0)) {
            return Optional.empty();
        }
        List<PodSample> killed = rose(moment, PodTable.OOM_KILLS);
        boolean atLimit = !killed.isEmpty()
                && rose(moment, PodTable.LIMIT_EVENTS).containsAll(killed)
                && Scope.all(moment).stream().noneMatch(OomKills::wasAtWatermarks);
        List<PodRef> pods = killed.stream().map(pod -> pod.facts().ref()).toList();
        String where =
                pods.isEmpty() ? "" : " in " + pods.stream().map(PodRef::path).collect(Collectors.joining(", "));
        List<Reading> readings =
                new ArrayList<>(List.of(new Reading("processes killed", (long) kills, null, Unit.COUNT)));
        Scope.all(moment).stream()
                .filter(scope -> !scope.isMachine() && !Double.isNaN(scope.headroomBytes(window.previous())))
                .forEach(scope -> readings.add(new Reading(
                        "headroom of NUMA " + scope.numaNode() + " before",
                        (long) scope.headroomBytes(window.previous()),
                        null,
                        Unit.BYTES)));
        Finding.Warning text = new Finding.Warning(
                atLimit ? Rule.OOM_KILL_AT_LIMIT : Rule.OOM_KILL,
                "The kernel's OOM killer struck" + where + (atLimit ? ", at the pod's own limit." : "."),
                List.copyOf(readings),
                List.of());
        return Optional.of(Decisions.notice(moment, Kind.OOM_KILL, null, text, pods, null));
    }

    private static boolean wasAtWatermarks(Scope scope) {
        return scope.isMachine()
                && scope.headroomBytes(scope.moment().window().previous()) <= (double) scope.watermarkHeadroomBytes();
    }

    /** The pods whose counter rose since the previous pod section. */
    private static List<PodSample> rose(Moment moment, int column) {
        List<PodTable> tables = moment.window().tables();
        if (tables.size() < 2) {
            return List.of();
        }
        PodTable now = tables.get(tables.size() - 1);
        PodTable before = tables.get(tables.size() - 2);
        return moment.pods().stream()
                .filter(pod -> now.get(PodRows.key(pod), column) > before.get(PodRows.key(pod), column))
                .sorted(Ranking.BY_IDENTITY)
                .toList();
    }
}
