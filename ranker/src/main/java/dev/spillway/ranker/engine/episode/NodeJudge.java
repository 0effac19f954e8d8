package dev.spillway.ranker.engine.episode;

import dev.spillway.model.Decision;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.detect.Detector;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.RunningOut;
import dev.spillway.ranker.engine.detect.Threshold;
import dev.spillway.ranker.engine.remedy.Change;
import dev.spillway.ranker.engine.remedy.Holds;
import dev.spillway.ranker.engine.remedy.Moves;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import dev.spillway.ranker.engine.victim.VictimSelector;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Turns one sample into decisions. It records holds and releases, applies every rule to every scope, and then says at most one thing of each scope's shortage. */
public final class NodeJudge {
    /** An episode stays open for this long after its latest decision, and needs this much unbroken history to close. */
    private static final long SETTLE_MILLIS = 10_000;

    /** A warning that makes no forecast describes the present, so it is repeated this often. */
    private static final long WARN_AGAIN_MILLIS = 3_600_000;

    /** One that does is repeated when the time left has shrunk to this part: from a day to eight hours, to under three, to under one. */
    private static final int MORE_URGENT_PART = 3;

    /** With less than this left, a person has been told all that they can use. */
    private static final long LAST_WARNING_SECONDS = 3_600;

    private final NodePods node;
    private final WindowedSample current;
    private final Consumer<Decision> decisions;
    private final Consumer<Restraint> restraints;
    private final Map<ScopeId, List<Shortage>> shortages = new LinkedHashMap<>();
    private final Set<ScopeId> beingMoved = new HashSet<>();
    private final Set<ScopeId> warnedOf = new HashSet<>();
    private DecisionHistory history;

    public NodeJudge(
            NodePods node, DecisionHistory history, Consumer<Decision> decisions, Consumer<Restraint> restraints) {
        this.node = node;
        this.decisions = decisions;
        this.restraints = restraints;
        this.history = history;
        current = node.current();
    }

    /** For a sample that is late or has no pods. What the node reports of its holds is recorded all the same. */
    public void recordHolds() {
        record(Holds.of(current, node.fences(), history.remedies(), false));
    }

    public void run(List<Detector> detectors) {
        record(Holds.of(current, node.fences(), history.remedies(), true));
        List<Scope> scopes = Scope.all(node, history.remedies().inForce(RemedyKind.HOLD, current));
        if (scopes.stream().noneMatch(Scope::isMachine)) {
            restraints.accept(RunningOut.withoutHeadroom());
        }
        scopes.forEach(scope -> judge(scope, new Moves(scope, scopes, history.remedies()), detectors));
        for (Scope scope : scopes) {
            if (!scope.isSeveralNumaNodes()) {
                conclude(scope, scopes, detectors);
            }
        }
    }

    private void judge(Scope scope, Moves moves, List<Detector> detectors) {
        boolean answered = false;
        for (Detector detector : detectors) {
            Finding finding = detector.check(scope, Threshold.ENTER);
            if (finding instanceof Finding.Quiet quiet) {
                restraints.accept(Restraint.of(scope.id(), detector.rule(), quiet.reason()));
            } else if (finding instanceof Finding.Warning warning && isNews(scope, warning)) {
                // A decision's id allows one warning for each scope and sample.
                if (warnedOf.add(scope.id())) {
                    emit(Decisions.warning(scope, warning));
                }
            } else if (finding instanceof Finding.Breach breach && !answered) {
                Shortage found = VictimSelector.choose(scope, breach, history.episodeSeenFrom(scope.id()));
                Optional<Shortage> left = moves.soften(found);
                answered = left.map(Shortage::isAnswered).orElse(true);
                if (left.isPresent()) {
                    shortages
                            .computeIfAbsent(found.scope(), id -> new ArrayList<>())
                            .add(left.get());
                } else {
                    beingMoved.add(found.scope());
                    restraints.accept(Restraint.of(found.scope(), found.rule(), Restraint.Reason.REMEDY_AT_WORK));
                }
            }
        }
        record(moves.settle());
    }

    private void record(List<Change> changes) {
        changes.stream()
                .collect(Collectors.groupingBy(RemedyDecisions.Key::of, LinkedHashMap::new, Collectors.toList()))
                .forEach((key, group) -> emit(RemedyDecisions.of(current, key, group, history)));
    }

    private void conclude(Scope scope, List<Scope> scopes, List<Detector> detectors) {
        DecisionHistory.Open open = history.episodes().get(scope.id());
        List<Shortage> found = shortages.get(scope.id());
        if (found != null) {
            Shortage shortage =
                    found.stream().filter(Shortage::isAnswered).findFirst().orElse(found.get(0));
            EpisodePacer pacer = new EpisodePacer(current, history, shortage);
            pacer.restraint()
                    .ifPresentOrElse(
                            reason -> restraints.accept(Restraint.of(scope.id(), shortage.rule(), reason)),
                            () -> emit(pacer.decision()));
        } else if (open != null
                && hasSettled(open, detectors)
                && scopes.stream()
                        .filter(other -> isPartOf(scope, other))
                        .allMatch(other -> isCalm(other, detectors))) {
            emit(Decisions.relieved(scope, open));
        }
    }

    private static boolean isPartOf(Scope scope, Scope other) {
        return other.id().equals(scope.id())
                || (other.isSeveralNumaNodes()
                        && scope.numaNode() != null
                        && other.room().numaNodes().contains(scope.numaNode()));
    }

    private boolean hasSettled(DecisionHistory.Open open, List<Detector> detectors) {
        long coolDownMillis = detectors.stream()
                .filter(detector -> detector.rule() == open.rule())
                .mapToLong(detector -> detector.coolDownMillis(current.policy()))
                .max()
                .orElse(0);
        return current.millisSince(open.origin().uptimeMillis()) >= Math.max(SETTLE_MILLIS, coolDownMillis)
                && current.window().millisWithoutGap() >= SETTLE_MILLIS
                && !beingMoved.contains(open.scope())
                && history.remedies().inForce(RemedyKind.HOLD, current).stream()
                        .noneMatch(hold -> hold.scope().equals(open.scope()));
    }

    private static boolean isCalm(Scope scope, List<Detector> detectors) {
        return !(scope.room().isCritical()
                        && scope.confinesAnyPod()
                        && scope.policy().stuck().enabled())
                && detectors.stream()
                        .noneMatch(detector -> detector.check(scope, Threshold.LEAVE) instanceof Finding.Breach);
    }

    private boolean isNews(Scope scope, Finding.Warning warning) {
        DecisionHistory.Warned last =
                history.warnings().get(DecisionHistory.Subject.of(warning.rule(), scope.id(), warning.pods()));
        if (last == null) {
            return true;
        }
        Long before = last.secondsLeft();
        Long now = DecisionHistory.secondsLeft(warning.readings());
        if (before == null || now == null) {
            return current.millisSince(last.origin().uptimeMillis()) >= WARN_AGAIN_MILLIS;
        }
        return isMoreUrgent(before, now);
    }

    static boolean isMoreUrgent(long secondsLeftBefore, long secondsLeft) {
        return secondsLeftBefore > LAST_WARNING_SECONDS && secondsLeft <= secondsLeftBefore / MORE_URGENT_PART;
    }

    private void emit(Decision decision) {
        history = history.with(decision);
        decisions.accept(decision);
    }
}
