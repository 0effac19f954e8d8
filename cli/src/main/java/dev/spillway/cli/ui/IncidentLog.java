package dev.spillway.cli.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.audit.EpisodeSummary;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The latest decisions with their outcomes, folded into incidents. The two may arrive in either order. When it is full, the
 * oldest decisions go, and {@link #droppedUntilMillis} says so.
 */
final class IncidentLog {
    /** A decision weighs ten, and one more for each pod that it names. This is about 60 MiB. */
    static final int MAX_WEIGHT = 200_000;

    private static final int MAX_OUTCOMES_OF_A_DECISION = 50;
    private static final int MAX_EARLY_OUTCOMES = 20_000;

    /** One incident, with its decisions in order. */
    record Entry(EpisodeSummary.Line line, List<AuditRow> rows) {
        Decision first() {
            return rows.get(0).decision();
        }

        Decision last() {
            return rows.get(rows.size() - 1).decision();
        }

        /** Its causes, and the pods that went. */
        Stream<PodRef> pods() {
            return Stream.concat(rows.stream().flatMap(AuditRow::causes), line.pods().stream())
                    .distinct();
        }
    }

    private final Predicate<AuditRow> selected;
    private final Map<String, Decision> decisions = new LinkedHashMap<>();
    private final Map<String, List<Logged<Outcome>>> outcomes = new HashMap<>();
    private final Map<String, List<Logged<Outcome>>> earlyOutcomes = new LinkedHashMap<>();
    private final Map<String, Deque<Decision>> byNode = new HashMap<>();
    private final Map<String, List<Entry>> folded = new HashMap<>();
    private long weight;
    private long droppedUntilMillis;

    /** It reports the incidents in which some row is {@code selected}. */
    IncidentLog(Predicate<AuditRow> selected) {
        this.selected = selected;
    }

    void addDecision(Decision decision) {
        if (decisions.putIfAbsent(decision.id(), decision) != null) {
            return;
        }
        outcomes.put(decision.id(), requireNonNullElse(earlyOutcomes.remove(decision.id()), new ArrayList<>(1)));
        byNode.computeIfAbsent(decision.node(), node -> new ArrayDeque<>()).add(decision);
        folded.remove(decision.node());
        weight += weightOf(decision);
        while (weight > MAX_WEIGHT) {
            Decision oldest = decisions.values().iterator().next();
            decisions.remove(oldest.id());
            outcomes.remove(oldest.id());
            byNode.computeIfPresent(oldest.node(), (node, kept) -> {
                kept.removeFirst();
                return kept.isEmpty() ? null : kept;
            });
            folded.remove(oldest.node());
            weight -= weightOf(oldest);
            droppedUntilMillis = oldest.origin().timeMillis();
        }
    }

    private static int weightOf(Decision decision) {
        return 10
                + decision.candidates().size()
                + decision.passedOver().size()
                + decision.causes().size()
                + decision.remedies().size();
    }

    void addOutcome(Logged<Outcome> outcome) {
        if (outcome.value().result().isIntent()) {
            return;
        }
        String id = outcome.value().decisionId();
        Decision decision = decisions.get(id);
        List<Logged<Outcome>> known =
                (decision == null ? earlyOutcomes : outcomes).computeIfAbsent(id, first -> new ArrayList<>(1));
        if (known.size() == MAX_OUTCOMES_OF_A_DECISION) {
            known.remove(known.size() - 1);
        }
        known.add(outcome);
        if (decision != null) {
            folded.remove(decision.node());
        } else if (earlyOutcomes.size() > MAX_EARLY_OUTCOMES) {
            earlyOutcomes.remove(earlyOutcomes.keySet().iterator().next());
        }
    }

    /** That node's incidents, the latest first. */
    List<Entry> on(String node) {
        return byNode.containsKey(node) ? folded.computeIfAbsent(node, this::fold) : List.of();
    }

    private List<Entry> fold(String node) {
        EpisodeSummary summary = new EpisodeSummary();
        Map<String, List<AuditRow>> rows = new HashMap<>();
        for (Decision decision : decisionsOn(node)) {
            AuditRow row = new AuditRow(decision, List.copyOf(outcomes.getOrDefault(decision.id(), List.of())));
            summary.add(row, selected.test(row))
                    .ifPresent(id ->
                            rows.computeIfAbsent(id, first -> new ArrayList<>()).add(row));
        }
        Map<String, Entry> entries = new HashMap<>();
        summary.lines()
                .forEach(line -> entries.putIfAbsent(
                        line.incident(), new Entry(line, requireNonNull(rows.get(line.incident())))));
        return latestFirst(entries.values().stream());
    }

    /** Every incident, the latest first. */
    List<Entry> all() {
        return latestFirst(byNode.keySet().stream().flatMap(node -> on(node).stream()));
    }

    private static List<Entry> latestFirst(Stream<Entry> entries) {
        return entries.sorted(Comparator.comparingLong(
                                (Entry entry) -> -entry.first().origin().timeMillis())
                        .thenComparing(entry -> entry.line().incident()))
                .toList();
    }

    /** The incident that has the decision of that id. */
    Optional<Entry> find(String decisionId) {
        return Optional.ofNullable(decisions.get(decisionId)).stream()
                .flatMap(decision -> on(decision.node()).stream())
                .filter(entry -> entry.rows().stream()
                        .anyMatch(row -> row.decision().id().equals(decisionId)))
                .findFirst();
    }

    /** The node's latest warning, if it came after that time. */
    Optional<Decision> warningOn(String node, long sinceMillis) {
        return decisionsOn(node).stream()
                .filter(decision ->
                        decision.kind() == Kind.WARN && decision.origin().timeMillis() >= sinceMillis)
                .reduce((earlier, later) -> later);
    }

    Collection<Decision> decisionsOn(String node) {
        Deque<Decision> kept = byNode.get(node);
        return kept == null ? List.of() : kept;
    }

    /** Zero while nothing was dropped. */
    long droppedUntilMillis() {
        return droppedUntilMillis;
    }
}
