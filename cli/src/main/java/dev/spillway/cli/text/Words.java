package dev.spillway.cli.text;

import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Kind;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decisions and outcomes in plain words. */
public final class Words {
    private static final int MAX_CAUSES = 5;

    private Words() {}

    /** The readings, the ranking and the pods passed over, indented. At most {@code maxPassedOver} of the last. */
    public static List<String> reasons(Decision decision, int maxPassedOver) {
        List<String> lines = new ArrayList<>();
        decision.readings().forEach(reading -> lines.add("  " + reading.text()));
        if (decision.bytesToFree() > 0) {
            lines.add("  relief needed: " + Units.bytes((double) decision.bytesToFree()));
        }
        if (decision.kind() == Kind.EVICT && decision.graceCapSeconds() != null) {
            lines.add("  grace: at most " + decision.graceCapSeconds() + " s, where the policy lets it be cut");
        }
        int rank = 0;
        for (Candidate candidate : decision.candidates()) {
            lines.add("  " + ++rank + ". " + candidate.pod().path() + (candidate.cause() ? ", the cause" : "")
                    + (decision.summary().contains(candidate.why()) ? "" : ": " + candidate.why()));
        }
        decision.causes().stream().limit(MAX_CAUSES).forEach(cause -> lines.add("  " + cause.text()));
        decision.passedOver().stream()
                .limit(maxPassedOver)
                .forEach(passed -> lines.add("  not " + passed.pod().path() + ": " + reason(passed)));
        if (decision.passedOver().size() > maxPassedOver) {
            lines.add("  and " + (decision.passedOver().size() - maxPassedOver) + " more passed over");
        }
        return lines;
    }

    public static String reason(PassedOver passed) {
        String reason = switch (passed.reason()) {
            case PROTECTED -> "protected";
            case UNKNOWN_READINGS -> "its readings are unknown";
            case TOO_SMALL -> "would free too little";
            case WITHIN_OWED -> "within what it is owed";
            case TERMINATING -> "already terminating";
            case OVERDUE -> "overdue";
            case HELPS_NOBODY -> "its removal would help nobody";
            case NOT_THE_CAUSE -> "not the cause";
            case NOT_RECLAIMED -> "only reclaimed pods may go";
            case UNKNOWN -> "a reason of a later release";
            case RANKED_LOWER -> "ranked lower";
        };
        return passed.detail().isEmpty() ? reason : reason + " (" + passed.detail() + ")";
    }

    public static String outcome(Outcome outcome) {
        StringBuilder text = new StringBuilder(outcome.dryRun() ? "[dry-run] " : "").append(outcome.result());
        if (outcome.pod() != null) {
            text.append(' ').append(outcome.pod().path());
        }
        if (outcome.graceSeconds() != null
                && (outcome.result() == Result.EVICTED || outcome.result() == Result.GRACE_SHORTENED)) {
            text.append(" with ").append(outcome.graceSeconds()).append(" s of grace");
        }
        if (outcome.order() != null
                && outcome.order().ttlSeconds() > 0
                && (outcome.result() == Result.HELD || outcome.result() == Result.MOVED)) {
            Order order = outcome.order();
            text.append(
                            order.kind() == RemedyKind.HOLD
                                    ? " at " + Units.bytes((double) order.fenceBytes())
                                    : " to NUMA " + order.mems())
                    .append(", for ")
                    .append(order.ttlSeconds())
                    .append(" s unless renewed");
        } else if (!outcome.detail().isEmpty()) {
            text.append(": ").append(outcome.detail());
        }
        FitSummary fit = outcome.fit();
        if (fit != null && fit.nodesJudged() > 0) {
            text.append("; fits on ")
                    .append(fit.nodesFitting())
                    .append(" of ")
                    .append(fit.nodesJudged())
                    .append(" other nodes ")
                    .append(fit.examples());
        }
        return text.toString();
    }

    /** The first candidate or the cause that cannot go, every pod of a remedy, or the pods that were OOM-killed. */
    public static String subject(Decision decision) {
        return Stream.of(
                        decision.candidates().stream()
                                .limit(decision.kind().isRemedy() ? Remedy.MAX_PER_NODE : 1)
                                .map(Candidate::pod),
                        decision.causes().stream()
                                .limit(decision.kind() == Kind.NO_USEFUL_VICTIM ? 1 : 0)
                                .map(Cause::pod),
                        decision.oomKilled().stream())
                .flatMap(pods -> pods)
                .map(PodRef::path)
                .collect(Collectors.joining(" "));
    }

    /** The name of a refusal, or NO_USEFUL_VICTIM. */
    public static String obstacle(String name) {
        return switch (name) {
            case "PROTECTED" -> "the pod is protected";
            case "NO_USEFUL_VICTIM" -> "no eviction would help";
            case "BLOCKED_BY_PDB" -> "a disruption budget forbids it";
            case "BUDGET_EXCEEDED" -> "the eviction budget is spent";
            case "NO_FIT" -> "the pod fits on no other node";
            case "TOO_YOUNG" -> "the pod is too young";
            case "BACKED_OFF", "GAVE_UP" -> "its workload was evicted too recently";
            case "BREAKER_OPEN" -> "much of the fleet is short at once";
            case "PAUSED" -> "Spillway is paused";
            case "UNKNOWN" -> "the request went unanswered";
            default -> "refused as " + name;
        };
    }

    /** The pod behind a decision, or the cgroup outside the pods. */
    public static Optional<String> cause(Decision decision) {
        return decision.causes().stream()
                .map(cause -> cause.pod().path())
                .findFirst()
                .or(() -> Optional.ofNullable(decision.episode())
                        .map(Episode::hostCause)
                        .map(path -> path.isEmpty() ? "outside the pods" : path));
    }
}
