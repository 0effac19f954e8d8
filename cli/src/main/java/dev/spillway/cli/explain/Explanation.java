package dev.spillway.cli.explain;

import dev.spillway.cli.audit.Assessment;
import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.Units;
import dev.spillway.ranker.engine.Engine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One decision, from its own record, its outcomes and the decisions around it on its node. No samples are needed.
 *
 * @param earlier the latest holds, moves and releases of an eviction's candidates
 * @param later the first decision of each kind that says what came of it, or of several to evict, the one that was carried out
 * @param recording true for a trace, on which nothing acted
 * @param caused the latest episodes in which the pod asked about was a cause and no candidate, oldest first
 */
public record Explanation(
        AuditRow row, List<Decision> earlier, List<AuditRow> later, boolean recording, List<Caused> caused) {
    private static final int MAX_STEPS = 5;
    private static final int MAX_CAUSED = 20;

    /** One episode, with the reason why its cause was not taken. */
    public record Caused(String episodeId, String time, String node, String scope, String sparedBecause) {}

    /** How much a decision has to do with a pod, least first. */
    private enum Bearing {
        NONE,
        CONSIDERED,
        NAMED,
        REMEDY_BEGAN,
        KILLED_AT_LIMIT,
        CAUSED,
        CHOSEN,
        OUTCOME_MISSING,
        EVICTED_IN_DRY_RUN,
        PERHAPS_EVICTED,
        EVICTED
    }

    /** Finds a decision by its id or the start of it, or the one that says most about a pod: its eviction, else the start of its latest remedy, else its latest mention. */
    public static Optional<Explanation> find(History history, Span span, String subject) {
        Map<String, List<Logged<Outcome>>> outcomes = history.outcomesByDecision(span);
        AtomicReference<@Nullable AuditRow> best = new AtomicReference<>();
        Map<String, Caused> caused = new LinkedHashMap<>();
        history.decisions(span, record -> {
            AuditRow row = new AuditRow(
                    record.value(), outcomes.getOrDefault(record.value().id(), List.of()));
            Decision decision = row.decision();
            sparedCause(row, subject)
                    .ifPresent(passed -> caused.putIfAbsent(
                            decision.episodeId(),
                            new Caused(
                                    decision.episodeId(),
                                    Times.format(decision.origin().timeMillis()),
                                    decision.node(),
                                    decision.scope(),
                                    Words.reason(passed))));
            AuditRow rival = best.get();
            if (!subject.contains("/") && record.value().id().startsWith(subject)) {
                if (rival != null) {
                    throw new BadInputException("several decisions begin with " + subject + "; give more of the id");
                }
                best.set(row);
            } else if (bearing(row, subject) != Bearing.NONE
                    && (rival == null || bearing(row, subject).compareTo(bearing(rival, subject)) >= 0)) {
                best.set(row);
            }
        });
        return Optional.ofNullable(best.get())
                .map(row -> around(
                        row,
                        history,
                        outcomes,
                        caused.values().stream()
                                .skip(Math.max(0, caused.size() - MAX_CAUSED))
                                .toList()));
    }

    private static Optional<PassedOver> sparedCause(AuditRow row, String path) {
        return row.decision().passedOver().stream()
                .filter(passed -> passed.pod().path().equals(path)
                        && passed.reason() != PassReason.TERMINATING
                        && row.causes().anyMatch(passed.pod()::equals))
                .findFirst();
    }

    private static Explanation around(
            AuditRow row, History history, Map<String, List<Logged<Outcome>>> outcomes, List<Caused> caused) {
        Origin origin = row.decision().origin();
        Span span = new Span(
                        origin.timeMillis(),
                        origin.timeMillis(),
                        Set.of(row.decision().node()))
                .widened(Engine.EPISODE_MEMORY, Engine.EPISODE_MEMORY);
        Deque<Decision> earlier = new ArrayDeque<>();
        Map<Kind, AuditRow> later = new LinkedHashMap<>();
        history.decisions(span, record -> {
            Decision other = record.value();
            if (other.origin().offset() < origin.offset() && isGentlerStep(other, row.decision())) {
                earlier.add(other);
                if (earlier.size() > MAX_STEPS) {
                    earlier.remove();
                }
            } else if (other.origin().offset() > origin.offset()
                    && other.origin().timeMillis() >= origin.timeMillis()
                    && isSequel(other, row.decision())) {
                later.merge(
                        other.kind(),
                        new AuditRow(other, outcomes.getOrDefault(other.id(), List.of())),
                        (first, next) -> hasEviction(next) && !hasEviction(first) ? next : first);
            }
        });
        return new Explanation(
                row, List.copyOf(earlier), List.copyOf(later.values()), history instanceof TraceHistory, caused);
    }

    private static boolean hasEviction(AuditRow row) {
        return row.outcomes().stream().anyMatch(outcome -> outcome.value().result() == Result.EVICTED);
    }

    private static boolean isGentlerStep(Decision step, Decision decision) {
        return decision.kind() == Kind.EVICT && step.kind().isRemedy() && shareAPod(step, decision);
    }

    /** An OOM kill, or the end of that remedy or of that episode. */
    private static boolean isSequel(Decision next, Decision decision) {
        return next.rule() == Rule.OOM_KILL
                || (decision.kind().isRemedy()
                        ? ((next.kind() == Kind.RELEASE || next.kind() == Kind.EVICT) && shareAPod(next, decision))
                                || decision.candidates().stream()
                                        .map(Candidate::pod)
                                        .anyMatch(next.oomKilled()::contains)
                        : next.kind() == Kind.RELIEVED && next.episodeId().equals(decision.episodeId()));
    }

    private static boolean shareAPod(Decision one, Decision other) {
        return one.candidates().stream()
                .map(Candidate::pod)
                .anyMatch(pod -> other.candidates().stream().map(Candidate::pod).anyMatch(pod::equals));
    }

    private static Bearing bearing(AuditRow row, String path) {
        List<Outcome> own = row.outcomes().stream()
                .map(Logged::value)
                .filter(outcome -> outcome.pod() != null && outcome.pod().path().equals(path))
                .toList();
        Optional<Outcome> eviction = own.stream()
                .filter(outcome -> outcome.result() == Result.EVICTED)
                .findFirst();
        if (eviction.isPresent()) {
            return eviction.get().dryRun() ? Bearing.EVICTED_IN_DRY_RUN : Bearing.EVICTED;
        }
        if (row.decision().kind() == Kind.EVICT && (own.isEmpty() ? awaitsOutcome(row, path) : isUnanswered(own))) {
            return own.isEmpty() ? Bearing.OUTCOME_MISSING : Bearing.PERHAPS_EVICTED;
        }
        if (sparedCause(row, path).isPresent()) {
            return Bearing.CAUSED;
        }
        if (row.pods().anyMatch(pod -> pod.path().equals(path))) {
            if (row.decision().rule() == Rule.OOM_KILL_AT_LIMIT) {
                return Bearing.KILLED_AT_LIMIT;
            }
            return row.decision().kind() == Kind.EVICT
                    ? Bearing.CHOSEN
                    : begins(row.decision(), path) ? Bearing.REMEDY_BEGAN : Bearing.NAMED;
        }
        return Stream.concat(
                                row.decision().candidates().stream().map(Candidate::pod),
                                row.decision().passedOver().stream().map(PassedOver::pod))
                        .anyMatch(pod -> pod.path().equals(path))
                ? Bearing.CONSIDERED
                : Bearing.NONE;
    }

    private static boolean awaitsOutcome(AuditRow row, String path) {
        return row.outcomes().stream().noneMatch(outcome -> outcome.value().last())
                && row.decision().candidates().stream()
                        .anyMatch(candidate -> candidate.pod().path().equals(path));
    }

    /** A redelivered decision can find the pod gone after its eviction was presumed, which settles nothing. */
    private static boolean isUnanswered(List<Outcome> own) {
        Outcome latest = own.get(own.size() - 1);
        return (!latest.dryRun() && latest.result() == Result.UNKNOWN)
                || own.stream().anyMatch(outcome -> outcome.result() == Result.PRESUMED_EVICTED);
    }

    private static boolean begins(Decision decision, String path) {
        return decision.orders().stream()
                .anyMatch(remedy -> remedy.pod().path().equals(path)
                        && (remedy.rule() == Rule.AT_FENCE
                                ? !remedy.released()
                                : remedy.sinceUptimeMillis() == remedy.decidedUptimeMillis()));
    }

    /** The short answer for one pod. */
    public String verdictOn(String path) {
        return switch (bearing(row, path)) {
            case EVICTED -> path + " was evicted by this decision.";
            case EVICTED_IN_DRY_RUN -> path + " would have been evicted by this decision, but for dry-run.";
            case PERHAPS_EVICTED, OUTCOME_MISSING ->
                path
                        + (recording
                                ? " is a candidate in this decision. Nothing acts on a recording."
                                : " may have been evicted by this decision: the record does not show whether it was.");
            case KILLED_AT_LIMIT -> path + " was OOMKilled at its own memory limit. Spillway did not evict it.";
            case CAUSED ->
                path + " caused this shortage, and was not evicted: "
                        + Words.reason(sparedCause(row, path).orElseThrow()) + ".";
            default ->
                path + " was not evicted by Spillway in the range read. "
                        + row.decision().passedOver().stream()
                                .filter(passed -> passed.pod().path().equals(path))
                                .findFirst()
                                .map(passed -> "This decision passed it over: " + Words.reason(passed) + ".")
                                .orElse(
                                        row.decision().kind().isRemedy()
                                                        || row.decision().kind() == Kind.RESIZE
                                                ? "This is the record of a gentler step for it."
                                                : "This record names it.");
        };
    }

    private String evidence() {
        return row.outcomes().stream().anyMatch(outcome -> Assessment.showsGain(row.decision(), outcome.value()))
                ? Assessment.STOPPED.meaning() + " "
                : "Nothing shows whether harm would have come without the eviction. ";
    }

    /** What followed it, and how soon. */
    public String aftermath() {
        Decision decision = row.decision();
        if (decision.kind().isRemedy()) {
            return afterRemedy();
        }
        if (decision.rule().isOfOwnLimit() || decision.rule() == Rule.OOM_KILL_AT_LIMIT) {
            return "This is about a container's own limit. If it needs that much, raise resources.limits.memory in its workload; else mend the leak.";
        }
        if (decision.kind() == Kind.OOM_KILL || decision.kind() == Kind.WARN) {
            return "Spillway does nothing about it. `spillway advise` says whether a request or the program has to change.";
        }
        if (decision.episode() == null || decision.kind() == Kind.RELIEVED) {
            return "This record asks for no action.";
        }
        boolean evicted = row.outcomes().stream()
                .map(Logged::value)
                .anyMatch(outcome -> !outcome.dryRun()
                        && EnumSet.of(Result.EVICTED, Result.GRACE_SHORTENED).contains(outcome.result()));
        String otherwise = !recording
                        && decision.candidates().stream()
                                .map(candidate -> bearing(row, candidate.pod().path()))
                                .anyMatch(EnumSet.of(Bearing.PERHAPS_EVICTED, Bearing.OUTCOME_MISSING)::contains)
                ? "Whether a pod was evicted for it is not known"
                : "Nothing was evicted for it";
        for (Decision next : later.stream().map(AuditRow::decision).toList()) {
            String after = between(decision, next) + " later";
            if (next.rule() == Rule.OOM_KILL) {
                return (evicted ? "It did not help in time. " : otherwise + ". ") + "An OOM kill followed " + after
                        + ": " + next.summary();
            }
            if (next.kind() == Kind.RELIEVED && next.episodeId().equals(decision.episodeId())) {
                return (evicted ? "The episode closed " : otherwise + ", and the episode closed ") + after
                        + ", with no OOM kill. " + (evicted ? evidence() : "") + next.summary();
            }
        }
        return "No relief and no OOM kill is recorded after it, within an hour or before the records end.";
    }

    /** The next thing that befell its pods. If that is a decision to evict, also what came of that. */
    private String afterRemedy() {
        Decision decision = row.decision();
        if (decision.kind() == Kind.RELEASE) {
            return "The pod runs freely again, as far as there is room.";
        }
        if (later.isEmpty()) {
            return "No release, eviction or OOM kill is recorded after it.";
        }
        AuditRow first = later.get(0);
        List<String> sentences = new ArrayList<>();
        sentences.add(first.decision().kind() + " " + first.decision().id() + " followed "
                + between(decision, first.decision()) + " later: "
                + first.decision().summary());
        if (first.decision().kind() == Kind.EVICT) {
            first.outcomes().stream()
                    .map(Logged::value)
                    .filter(outcome -> !outcome.result().isIntent())
                    .forEach(outcome -> sentences.add("Its outcome was " + Words.outcome(outcome) + "."));
            later.stream()
                    .map(AuditRow::decision)
                    .takeWhile(next -> next.kind() != Kind.RELEASE)
                    .filter(next -> next.kind() == Kind.OOM_KILL)
                    .forEach(kill -> sentences.add(
                            "An OOM kill came " + between(decision, kill) + " after this record: " + kill.summary()));
        }
        return String.join(" ", sentences);
    }

    private static String between(Decision first, Decision next) {
        return Units.seconds((next.origin().uptimeMillis() - first.origin().uptimeMillis()) / 1e3);
    }

    private List<String> gentlerSteps() {
        Decision decision = row.decision();
        return earlier.stream()
                .map(step -> step.kind() + " " + step.id() + " came "
                        + between(step, decision)
                        + " earlier: " + step.summary())
                .toList();
    }

    public List<String> lines() {
        Decision decision = row.decision();
        List<String> lines = new ArrayList<>();
        lines.add(decision.kind() + " " + decision.id() + " on " + decision.node() + " at "
                + Times.format(decision.origin().timeMillis()) + ", rule " + decision.rule() + ", policy "
                + decision.origin().policyHash());
        lines.add(decision.summary());
        lines.addAll(Words.reasons(decision, Integer.MAX_VALUE));
        lines.addAll(gentlerSteps());
        if (decision.kind().asksForAction()) {
            lines.add("What the actuator did:" + (row.outcomes().isEmpty() ? " no outcome is recorded." : ""));
            row.outcomes()
                    .forEach(outcome -> lines.add(
                            "  " + Times.format(outcome.timeMillis()) + " " + Words.outcome(outcome.value())));
        }
        lines.add(aftermath());
        if (!caused.isEmpty()) {
            lines.add("Episodes that it caused, and was spared in:");
            caused.forEach(each -> lines.add("  " + each.time() + " " + each.episodeId() + " on " + each.node() + ", "
                    + each.scope() + ": " + each.sparedBecause()));
        }
        return lines;
    }
}
