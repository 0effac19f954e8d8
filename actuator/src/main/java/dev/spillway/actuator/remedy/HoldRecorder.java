package dev.spillway.actuator.remedy;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Journal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import java.time.Duration;
import java.util.List;

/**
 * Records holds and their releases, and tells the pods' owners. The node has already acted, so there is nothing to check, order or
 * refuse. A hold that the node did not report is recorded as a dry run, whether or not the actuator enforces.
 */
final class HoldRecorder {
    private HoldRecorder() {}

    static void record(ActuatorContext context, Decision decision, List<Remedy> holds, Duration longestHold) {
        Journal journal = context.journal();
        for (int i = 0; i < holds.size(); i++) {
            Remedy hold = holds.get(i);
            String words = decision.candidates().stream()
                    .filter(named -> named.pod().equals(hold.pod()))
                    .map(Candidate::why)
                    .findFirst()
                    .orElse("");
            // No node is sent this. It names the hold, so that the ledger can tell which pods are held.
            Order fence = new Order(
                    hold.pod().uid(),
                    RemedyKind.HOLD,
                    hold.bytes(),
                    List.of(),
                    hold.sinceUptimeMillis(),
                    decision.id(),
                    journal.nowMillis() + longestHold.toMillis(),
                    0);
            Outcome outcome = journal.append(new Outcome(
                            decision.id(),
                            decision.episodeId(),
                            decision.node(),
                            decision.numaNode(),
                            hold.released() ? Result.RELEASED : Result.HELD,
                            !hold.reported(),
                            hold.pod(),
                            null,
                            i == holds.size() - 1,
                            false,
                            0,
                            null,
                            words,
                            null,
                            fence,
                            null))
                    .value();
            context.announcer()
                    .tell(
                            decision,
                            outcome,
                            hold.pod(),
                            (hold.released() ? "" : hold.scope().subject() + " has no more to lend. ")
                                    + hold.pod().path() + " " + words + ".",
                            journal.nowMillis());
        }
    }
}
