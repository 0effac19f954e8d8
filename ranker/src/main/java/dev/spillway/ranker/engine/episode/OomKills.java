package dev.spillway.ranker.engine.episode;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Decision;
import dev.spillway.model.Hold;
import dev.spillway.model.Kind;
import dev.spillway.model.LimitReport;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.ranker.engine.scope.Ranking;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.window.NumaTable;
import dev.spillway.ranker.engine.window.PodHistories;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import dev.spillway.ranker.engine.window.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Records the kernel's OOM kills, so that an audit can still tell what followed a decision when the samples are gone. */
public final class OomKills {
    private OomKills() {}

    public static Optional<Decision> find(NodePods node) {
        WindowedSample current = node.current();
        Window window = current.window();
        NumaTable before = window.beforeAnyGap();
        double kills = window.now().oomKills() - before.oomKills();
        if (!(kills > 0)) {
            return Optional.empty();
        }
        int sections = sectionsToLookBack(current);
        List<PodSample> killed = rose(current, PodTable.OOM_KILLS, sections);
        List<Scope> scopes = Scope.all(node, List.of());
        Optional<Hold> walled = current.sample().holds().stream()
                .filter(hold -> killed.stream().anyMatch(pod -> isWallOf(pod, hold)))
                .findFirst()
                .filter(any -> killed.stream()
                        .allMatch(pod -> current.sample().holds().stream().anyMatch(hold -> isWallOf(pod, hold))));
        boolean atLimit = !killed.isEmpty()
                && killed.stream().allMatch(OomKills::hasLimit)
                && rose(current, PodTable.LIMIT_EVENTS, sections).containsAll(killed)
                && scopes.stream().noneMatch(OomKills::wasAtWatermarks);
        List<PodRef> pods = killed.stream().map(pod -> pod.facts().ref()).toList();
        String where =
                pods.isEmpty() ? "" : " in " + pods.stream().map(PodRef::path).collect(Collectors.joining(", "));
        List<Reading> readings =
                new ArrayList<>(List.of(new Reading("processes killed", (long) kills, null, Unit.COUNT)));
        scopes.stream()
                .filter(scope -> scope.numaNode() != null && !Double.isNaN(scope.headroomBytes(before)))
                .forEach(scope -> readings.add(new Reading(
                        "headroom of NUMA " + scope.numaNode() + " before",
                        (long) scope.headroomBytes(before),
                        null,
                        Unit.BYTES)));
        Rule rule = walled.isPresent() ? Rule.OOM_KILL_AT_WALL : atLimit ? Rule.OOM_KILL_AT_LIMIT : Rule.OOM_KILL;
        List<LimitReport> reports = rule == Rule.OOM_KILL_AT_LIMIT ? reportsOf(killed, current) : List.of();
        reports.forEach(report -> readings.addAll(OwnLimits.readings(report)));
        Finding.Warning text = new Finding.Warning(
                rule,
                "The kernel's OOM killer struck" + where
                        + walled.map(hold ->
                                        ", at the wall of " + Units.bytes((double) requireNonNull(hold.wallBytes()))
                                                + " that Spillway put up.")
                                .orElse(atLimit ? ", at the pod's own limit." : ".")
                        + reports.stream().map(OomKills::story).collect(Collectors.joining()),
                List.copyOf(readings),
                List.of());
        return Optional.of(Decisions.notice(current, Kind.OOM_KILL, ScopeId.MACHINE, text, pods, List.of(), null));
    }

    private static boolean isWallOf(PodSample pod, Hold hold) {
        return hold.wallBytes() != null && hold.pod().uid().equals(pod.facts().uid());
    }

    private static List<LimitReport> reportsOf(List<PodSample> killed, WindowedSample current) {
        return killed.stream()
                .flatMap(pod -> current.sample().limits().stream()
                        .filter(report -> report.killed()
                                && report.uid().equals(pod.facts().uid())
                                && Plausibility.isPossible(report))
                        .limit(1))
                .toList();
    }

    private static String story(LimitReport report) {
        return " The container " + report.container() + " reached " + Units.bytes((double) report.limitBytes())
                + (report.grownBytes() > 0 ? ": " + report.growthText() : "") + ".";
    }

    /** The count of limit events also rises at a fence. */
    private static boolean hasLimit(PodSample pod) {
        return pod.fenceBytes() == null
                || pod.containers().stream().anyMatch(container -> container.limitBytes() != null);
    }

    private static boolean wasAtWatermarks(Scope scope) {
        return !scope.room().isNuma()
                && scope.headroomBytes(scope.current().window().beforeAnyGap())
                        <= (double) scope.room().slackBytes();
    }

    /** The machine's count is read before the pods', so a kill between the two shows in its pod one sample early. */
    private static int sectionsToLookBack(WindowedSample current) {
        List<PodTable> tables = current.window().podTables();
        int size = tables.size();
        boolean uncounted = size > 2
                && tables.get(size - 2).numa().oomKills()
                        == tables.get(size - 3).numa().oomKills();
        return uncounted && rose(current, PodTable.OOM_KILLS, 1).isEmpty() ? 2 : 1;
    }

    /** The pods whose counter rose within that many pod sections. */
    private static List<PodSample> rose(WindowedSample current, int column, int sections) {
        List<PodTable> tables = current.window().podTables();
        if (tables.size() < 2) {
            return List.of();
        }

        return current.pods().stream()
                .map(new PodHistories(tables)::of)
                .filter(pod -> pod.now(column) > pod.at(tables.size() - 1 - sections, column))
                .map(PodHistory::sample)
                .sorted(Ranking.BY_IDENTITY)
                .toList();
    }
}
