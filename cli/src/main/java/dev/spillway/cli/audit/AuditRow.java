package dev.spillway.cli.audit;

import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A decision with its outcomes, intents left out. */
public record AuditRow(Decision decision, List<Logged<Outcome>> outcomes) {
    public ObjectNode json() {
        ObjectNode json = Json.decision(decision);
        json.putArray("outcomes").addAll(outcomes.stream().map(Json::outcome).toList());
        return json;
    }

    /** The pods that the row is about: those that the actuator tried, else those that the decision names. */
    public Stream<PodRef> pods() {
        List<PodRef> tried = outcomes.stream()
                .map(outcome -> outcome.value().pod())
                .filter(Objects::nonNull)
                .toList();
        return tried.isEmpty()
                ? Stream.concat(decision.candidates().stream().map(Candidate::pod), decision.oomKilled().stream())
                : tried.stream();
    }

    /** The pods behind it, whether or not they may be touched. The first release names a protected one only among those passed over. */
    public Stream<PodRef> causes() {
        return Stream.concat(
                        decision.causes().stream().map(Cause::pod),
                        decision.passedOver().stream()
                                .filter(passed -> passed.reason() == PassReason.PROTECTED
                                        && passed.detail().endsWith("it is the cause"))
                                .map(PassedOver::pod))
                .distinct();
    }

    /** One line for each outcome, or one for the decision if it has none: time, id, node, scope, kind, rule, pod, result, mode, detail. */
    public List<List<String>> cells() {
        List<String> head = List.of(
                Times.format(decision.origin().timeMillis()),
                decision.id(),
                decision.node(),
                decision.scope(),
                decision.kind().name(),
                decision.rule().name());
        Stream<List<String>> tails = outcomes.isEmpty()
                ? Stream.of(List.of(
                        Words.subject(decision),
                        decision.kind().asksForAction() ? "no outcome" : "",
                        "",
                        decision.summary()))
                : outcomes.stream()
                        .map(Logged::value)
                        .map(outcome -> List.of(
                                outcome.pod() == null
                                        ? Words.subject(decision)
                                        : outcome.pod().path(),
                                outcome.result().name(),
                                outcome.dryRun() ? "dry-run" : "enforce",
                                outcome.detail().isEmpty() ? decision.summary() : outcome.detail()));
        return tails.map(tail -> Stream.concat(head.stream(), tail.stream()).toList())
                .toList();
    }
}
