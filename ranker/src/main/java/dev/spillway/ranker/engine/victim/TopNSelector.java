package dev.spillway.ranker.engine.victim;

import dev.spillway.model.Candidate;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Plausibility;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.policy.Protection;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.VictimChoice;
import dev.spillway.ranker.engine.scope.Ranking;
import dev.spillway.ranker.engine.scope.Scope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Takes the first pods of a fixed order. A terminating pod among them keeps its place until it is overdue. Runners-up stand by for refusals. */
record TopNSelector(Scope scope, Finding.Breach breach, VictimChoice.TopN choice) {
    Shortage choose() {
        List<Candidate> candidates = new ArrayList<>();
        List<PassedOver> passedOver = new ArrayList<>();
        int places = choice.count();
        for (PodSample pod : scope.current().pods().stream()
                .sorted(Comparator.comparing(Ranking::prefersToStay).thenComparing(choice.order()))
                .toList()) {
            Optional<PassedOver> objection = objection(pod, candidates.size());
            if (objection.isEmpty()) {
                candidates.add(choice.candidate().apply(pod));
            } else {
                passedOver.add(objection.get());
                places -= objection.get().reason() == PassReason.TERMINATING && candidates.size() < places ? 1 : 0;
            }
        }
        return new Shortage(
                scope.id(),
                breach.rule(),
                breach.summary(),
                breach.readings(),
                places == 0,
                false,
                candidates.stream()
                        .limit(places)
                        .mapToLong(Candidate::reliefBytes)
                        .sum(),
                places,
                breach.graceCapSeconds(),
                choice.pauseMillis(),
                List.copyOf(candidates),
                () -> List.copyOf(passedOver),
                List.of(),
                null);
    }

    private Optional<PassedOver> objection(PodSample pod, int rank) {
        PodRef ref = pod.facts().ref();
        Optional<Protection> protection = scope.policy().protections().of(pod.facts());
        if (protection.isPresent()) {
            return Optional.of(
                    new PassedOver(ref, PassReason.PROTECTED, protection.get().text()));
        }
        Optional<PassReason> reason =
                Plausibility.isMeasured(pod, scope.current().sample().machine().totalBytes())
                        ? choice.objection().apply(pod)
                        : Optional.of(PassReason.UNKNOWN_READINGS);
        if (reason.isEmpty() && pod.facts().deletionGraceSeconds() != null) {
            reason = Optional.of(
                    Termination.isOverdue(pod, scope.current()) ? PassReason.OVERDUE : PassReason.TERMINATING);
        } else if (reason.isEmpty() && rank >= Shortage.MAX_CANDIDATES) {
            reason = Optional.of(PassReason.RANKED_LOWER);
        }
        return reason.map(why -> new PassedOver(ref, why, ""));
    }
}
