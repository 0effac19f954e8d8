package dev.spillway.cli.ui;

import dev.spillway.cli.advise.Advisor;
import dev.spillway.model.PodRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each workload's requests against its use. Those with incidents come first, and then those furthest from their requests. */
record WorkloadsView(int matching, List<Row> rows) {
    static final int MAX_ROWS = 200;

    /** The request and the use are of its pod that uses most. What is borrowed and never used is summed over its pods. */
    record Row(
            String id,
            int pods,
            long requestBytes,
            long usedBytes,
            long borrowedBytes,
            long neverUsedBytes,
            int incidents) {
        static Row of(PodUse use) {
            return new Row(
                    Advisor.keyOf(use.pod()),
                    1,
                    use.requestBytes(),
                    use.usedBytes(),
                    use.borrowedBytes(),
                    use.neverUsedBytes(),
                    0);
        }

        Row plus(Row other) {
            Row larger = other.usedBytes > usedBytes ? other : this;
            return new Row(
                    id,
                    pods + other.pods,
                    larger.requestBytes,
                    larger.usedBytes,
                    borrowedBytes + other.borrowedBytes,
                    neverUsedBytes + other.neverUsedBytes,
                    incidents + other.incidents);
        }
    }

    /** One workload, for its owner. */
    record One(
            Row row,
            Advisor.@Nullable Suggestion advice,
            boolean pending,
            String problem,
            List<Placed> pods,
            List<IncidentsView.Row> incidents) {}

    record Placed(String node, PodUse use) {}

    static WorkloadsView of(FleetState fleet, Query query) {
        Map<String, Row> rows = rows(fleet, query, pod -> query.takesNamespace(pod) && query.finds(pod));
        return new WorkloadsView(
                rows.size(),
                rows.values().stream()
                        .sorted(Comparator.comparingInt((Row row) -> -row.incidents())
                                .thenComparingLong(row -> -row.borrowedBytes() - row.neverUsedBytes())
                                .thenComparing(Row::id))
                        .limit(MAX_ROWS)
                        .toList());
    }

    private static Map<String, Row> rows(FleetState fleet, Query query, Predicate<PodRef> takes) {
        Map<String, Row> rows = new HashMap<>();
        fleet.nodes().stream()
                .filter(node -> query.takesPool(node.pool()))
                .flatMap(node -> node.pods().stream())
                .filter(use -> takes.test(use.pod()))
                .map(Row::of)
                .forEach(row -> rows.merge(row.id(), row, Row::plus));
        fleet.incidents().all().stream()
                .filter(entry -> query.takesPool(entry.line().pool()))
                .flatMap(entry -> entry.pods().filter(takes).map(Advisor::keyOf).distinct())
                .forEach(id -> rows.merge(id, new Row(id, 0, 0, 0, 0, 0, 1), Row::plus));
        return rows;
    }

    static Optional<One> one(FleetState fleet, String id, Details details) {
        Predicate<PodRef> own =
                pod -> id.endsWith(pod.workload()) && Advisor.keyOf(pod).equals(id);
        Row row = rows(fleet, Query.of("workload", id), own).get(id);
        if (row == null) {
            return Optional.empty();
        }
        List<Placed> pods = fleet.nodes().stream()
                .flatMap(node -> node.pods().stream()
                        .filter(use -> own.test(use.pod()))
                        .map(use -> new Placed(node.name(), use)))
                .sorted(Comparator.comparingLong(
                                (Placed placed) -> -placed.use().usedBytes())
                        .thenComparing(placed -> placed.use().pod().uid()))
                .limit(MAX_ROWS)
                .toList();
        IncidentsView incidents = IncidentsView.of(
                fleet.incidents().all().stream().filter(entry -> entry.pods().anyMatch(own)));
        Details.Found<Advisor.Suggestion> advice = details.adviceFor(
                id,
                Stream.concat(
                                incidents.rows().stream().limit(2).map(IncidentsView.Row::node),
                                pods.stream().map(Placed::node))
                        .distinct()
                        .flatMap(node -> fleet.node(node).stream())
                        .toList());
        return Optional.of(
                new One(row, advice.value().orElse(null), advice.pending(), advice.problem(), pods, incidents.rows()));
    }
}
