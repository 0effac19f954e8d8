package dev.spillway.cli.ui;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.text.Words;
import dev.spillway.model.Decision;
import dev.spillway.model.Reading;
import dev.spillway.model.Support;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What needs a person now: the nodes, worst first, each with the cause, the time left and what Spillway does about it. */
record FleetView(Map<State, Long> counts, int matching, List<Row> rows) {
    static final int MAX_ROWS = 100;
    private static final double TIGHT_SHARE = 0.05;
    private static final long TIGHT_SECONDS = 300;
    private static final long WARNING_HOLDS_MILLIS = 2 * 3_600_000;

    /** The gravest first. */
    enum State {
        /** It is short, and Spillway cannot evict the cause. */
        BLOCKED,
        SHORT,
        SILENT,
        WARNED,
        TIGHT,
        CALM
    }

    record Row(
            String node,
            @Nullable String pool,
            State state,
            @Nullable String cause,
            @Nullable PodUse use,
            @Nullable Long secondsLeft,
            String doing,
            @Nullable String incident,
            List<ScopeBar> scopes,
            long lastMillis) {}

    private record Ranked(NodeNow node, State state, long secondsLeft, double roomShare) {}

    static FleetView of(FleetState fleet, Source source, Query query) {
        List<Ranked> ranked = fleet.nodes().stream()
                .filter(node -> query.takes(
                        node.name(), node.pool(), () -> node.pods().stream().map(PodUse::pod)))
                .map(node -> new Ranked(
                        node,
                        stateOf(node, fleet, source),
                        requireNonNullElse(node.secondsLeft(), Long.MAX_VALUE),
                        node.roomShare()))
                .sorted(Comparator.comparing(Ranked::state)
                        .thenComparingLong(Ranked::secondsLeft)
                        .thenComparingDouble(Ranked::roomShare)
                        .thenComparing(each -> each.node().name()))
                .toList();
        return new FleetView(
                ranked.stream().collect(Collectors.groupingBy(Ranked::state, Collectors.counting())),
                ranked.size(),
                ranked.stream()
                        .limit(MAX_ROWS)
                        .map(each -> row(each.node(), fleet, source))
                        .toList());
    }

    private static Optional<IncidentLog.Entry> open(NodeNow node, FleetState fleet, Source source) {
        return fleet.incidents().on(node.name()).stream()
                .filter(entry -> entry.line().open()
                        && source.nowMillis() - entry.last().origin().timeMillis() < Engine.EPISODE_MEMORY.toMillis())
                .findFirst();
    }

    private static Optional<Decision> warning(NodeNow node, FleetState fleet, Source source) {
        return fleet.incidents().warningOn(node.name(), source.nowMillis() - WARNING_HOLDS_MILLIS);
    }

    private static State stateOf(NodeNow node, FleetState fleet, Source source) {
        if (source.findsSilent(node)) {
            return State.SILENT;
        }
        Optional<IncidentLog.Entry> open = open(node, fleet, source);
        if (open.isPresent() || !node.holds().isEmpty()) {
            return open.filter(entry -> entry.line().obstacle() != null).isPresent() ? State.BLOCKED : State.SHORT;
        }
        if (warning(node, fleet, source).isPresent()) {
            return State.WARNED;
        }
        return node.roomShare() < TIGHT_SHARE || requireNonNullElse(node.secondsLeft(), Long.MAX_VALUE) < TIGHT_SECONDS
                ? State.TIGHT
                : State.CALM;
    }

    static Row row(NodeNow node, FleetState fleet, Source source) {
        State state = stateOf(node, fleet, source);
        Optional<IncidentLog.Entry> open = open(node, fleet, source);
        Optional<Decision> warning = warning(node, fleet, source).filter(latest -> state == State.WARNED);
        String cause = node.holds().stream()
                .map(hold -> hold.pod().path())
                .findFirst()
                .or(() -> open.flatMap(entry -> entry.rows().stream()
                        .flatMap(row -> Words.cause(row.decision()).stream())
                        .reduce((earlier, later) -> later)))
                .or(() -> warning.flatMap(Words::cause))
                .or(() -> state == State.TIGHT ? suspect(node) : Optional.empty())
                .orElse(null);
        Long secondsLeft = warning.stream()
                .flatMap(latest -> latest.readings().stream())
                .filter(reading -> reading.unit() == Unit.SECONDS)
                .map(Reading::value)
                .findFirst()
                .orElse(state == State.SILENT ? null : node.secondsLeft());
        String doing = switch (state) {
            case SILENT -> "Its collector has stopped reporting.";
            case BLOCKED, SHORT -> doing(node, open);
            case WARNED -> "Only warns. " + warning.map(Decision::summary).orElse("");
            case TIGHT ->
                node.fencing() == Support.READY
                        ? "A fence will stop the pod that takes the last of the room."
                        : "No fence is in force: " + unfenced(node) + ".";
            case CALM ->
                node.scopes().isEmpty() ? "Its pods come with its next whole sample, within five minutes." : "";
        };
        return new Row(
                node.name(),
                node.pool(),
                state,
                cause,
                node.pods().stream()
                        .filter(use -> use.pod().path().equals(cause))
                        .findFirst()
                        .orElse(null),
                secondsLeft,
                doing,
                open.map(entry -> entry.line().incident()).orElse(null),
                node.scopes(),
                node.lastMillis());
    }

    /** While headroom falls, the pod that grows most. Otherwise, the one that has borrowed most. */
    private static Optional<String> suspect(NodeNow node) {
        ToLongFunction<PodUse> bytes = node.secondsLeft() == null ? PodUse::borrowedBytes : PodUse::grownBytes;
        return node.pods().stream()
                .filter(use -> bytes.applyAsLong(use) >= MIB)
                .max(Comparator.comparingLong(bytes)
                        .thenComparing(use -> use.pod().uid()))
                .map(use -> use.pod().path());
    }

    private static String unfenced(NodeNow node) {
        return node.fencing() == Support.ASSUMED
                ? "this is a dry run or a recording"
                : node.fencing().text();
    }

    private static String doing(NodeNow node, Optional<IncidentLog.Entry> open) {
        List<String> sentences = new ArrayList<>();
        node.holds().stream()
                .findFirst()
                .ifPresent(hold -> sentences.add(
                        "The pod is being slowed, from " + Units.bytes((double) hold.fenceBytes()) + " on."));
        open.map(IncidentLog.Entry::line).ifPresent(line -> {
            if (!line.victims().isEmpty()) {
                sentences.add((line.dryRun() ? "Would have evicted " : "Evicted ")
                        + line.victims().get(line.victims().size() - 1) + ".");
            }
            String obstacle = line.obstacle();
            if (obstacle != null) {
                sentences.add("Cannot evict: " + Words.obstacle(obstacle) + ".");
            }
        });
        return sentences.isEmpty() ? open.map(entry -> entry.last().summary()).orElse("") : String.join(" ", sentences);
    }
}
