package dev.spillway.ranker.engine.episode;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Restraint;
import dev.spillway.ranker.engine.detect.Detector;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.RunningOut;
import dev.spillway.ranker.engine.detect.Threshold;
import dev.spillway.ranker.engine.remedy.Change;
import dev.spillway.ranker.engine.remedy.Ladder;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import dev.spillway.ranker.engine.victim.VictimSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies every rule to every scope of one current sample, and turns what they find into decisions. */
public final class NodeJudge {
    /** An episode stays open for this long after its latest decision, and needs this much unbroken history to close. */
    private static final long SETTLE_MILLIS = 10_000;

    /** A warning that makes no forecast describes the present, so it is repeated this often. */
    private static final long WARN_AGAIN_MILLIS = 3_600_000;

    /** One that does is repeated when the time left has shrunk to this part: from a day to eight hours, to under three, to under one. */
    private static final int MORE_URGENT_PART = 3;

    /** With less than this left, a person has been told all that they can use. */
    private static final long LAST_WARNING_SECONDS = 3_600;

    private final WindowedSample current;
    private final List<Detector> detectors;
    private final Consumer<Decision> decisions;
    private final Consumer<Restraint> restraints;

    private final List<Scope> scopes;
    private @Nullable List<Scope> earlyScopes;
    private DecisionHistory history;

    public NodeJudge(
            WindowedSample current,
            List<Detector> detectors,
            DecisionHistory history,
            Consumer<Decision> decisions,
            Consumer<Restraint> restraints) {
        this.current = current;
        this.decisions = decisions;
        this.restraints = restraints;
        this.detectors = detectors;
        this.history = history;
        scopes = Scope.all(current);
    }

    public void run() {
        scopes.forEach(this::judge);
    }

    private void judge(Scope scope) {
        if (Double.isNaN(scope.headroomBytes())) {
            restraints.accept(RunningOut.withoutHeadroom(scope));
            return;
        }
        Ladder ladder = hasRemedies()
                ? new Ladder(scope, scopes, history.remedies(), history.episodeSeenFrom(scope.id()))
                : null;
        List<Shortage> shortages = new ArrayList<>(0);
        List<Finding.Warning> warnings = new ArrayList<>(0);
        boolean lingers = false;
        for (Detector detector : detectors) {
            boolean unchanged = isBetweenLooks(detector.rule()) && detector.lingers(scope);
            lingers |= unchanged;
            Finding finding = unchanged
                    ? new Finding.Quiet(Restraint.Reason.BACKING_OFF)
                    : detector.check(scope, Threshold.ENTER);
            if (finding instanceof Finding.Quiet quiet) {
                restraints.accept(Restraint.of(scope.id(), detector.rule(), quiet.reason()));
            } else if (finding instanceof Finding.Warning warning) {
                warnings.add(warning);
            } else if (finding instanceof Finding.Breach breach
                    && shortages.stream().noneMatch(Shortage::isAnswered)) {
                Shortage found = VictimSelector.choose(scope, breach, history.episodeSeenFrom(scope.id()));
                (ladder == null ? Optional.of(found) : ladder.soften(found))
                        .ifPresentOrElse(
                                shortages::add,
                                () -> restraints.accept(
                                        Restraint.of(scope.id(), found.rule(), Restraint.Reason.REMEDY_AT_WORK)));
            }
        }

        // A decision's id allows one warning for each scope and sample.
        warnings.stream()
                .filter(warning -> isNews(scope, warning))
                .findFirst()
                .ifPresent(warning -> emit(Decisions.warning(scope, warning)));
        if (ladder != null) {
            Ladder.Step step = ladder.finish(() -> early(scope));
            order(scope, step.changes());
            step.atFence().ifPresent(shortages::add);
            lingers |= step.atWork();
        }
        conclude(scope, shortages, lingers);
    }

    private boolean hasRemedies() {
        return current.offers(RemedyKind.HOLD)
                || current.offers(RemedyKind.MOVE)
                || !history.remedies().remedies().isEmpty();
    }

    private Scope early(Scope scope) {
        if (earlyScopes == null) {
            earlyScopes = Scope.all(current.asEarly());
        }
        return earlyScopes.get(scopes.indexOf(scope));
    }

    private void order(Scope scope, List<Change> changes) {
        for (Kind kind : List.of(Kind.RELEASE, Kind.MOVE, Kind.HOLD)) {
            List<Change> ofKind = changes.stream()
                    .filter(change -> change.remedy().orderedBy() == kind)
                    .toList();
            if (!ofKind.isEmpty()) {
                emit(RemedyDecisions.of(scope, kind, ofKind, history));
            }
        }
    }

    private void conclude(Scope scope, List<Shortage> shortages, boolean lingers) {
        DecisionHistory.Open open = history.episodes().get(scope.id());
        if (!shortages.isEmpty()) {
            Shortage shortage =
                    shortages.stream().filter(Shortage::isAnswered).findFirst().orElse(shortages.get(0));
            EpisodePacer pacer = new EpisodePacer(current, history, shortage);
            pacer.restraint()
                    .ifPresentOrElse(
                            reason -> restraints.accept(Restraint.of(scope.id(), shortage.rule(), reason)),
                            () -> emit(pacer.decision()));
        } else if (open != null && !lingers && isRelieved(scope, open)) {
            emit(Decisions.relieved(scope, open));
        }
    }

    /** False on the first sample of each back-off since that rule was last reported on this node, and when it has not been. */
    private boolean isBetweenLooks(Rule rule) {
        long reportedMillis = -1;
        for (DecisionHistory.Open open : history.episodes().values()) {
            reportedMillis =
                    open.rule() == rule ? Math.max(reportedMillis, open.origin().uptimeMillis()) : reportedMillis;
        }
        long periodMillis = current.policy().victims().backoff().toMillis();
        return reportedMillis >= 0
                && current.millisSince(reportedMillis) / periodMillis
                        == (current.window().previous().uptimeMillis() - reportedMillis) / periodMillis;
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
        return before > LAST_WARNING_SECONDS && now <= before / MORE_URGENT_PART;
    }

    private boolean isRelieved(Scope scope, DecisionHistory.Open open) {
        long coolDownMillis = detectors.stream()
                .filter(detector -> detector.rule() == open.rule())
                .mapToLong(detector -> detector.coolDownMillis(current.policy()))
                .max()
                .orElse(0);
        return current.millisSince(open.origin().uptimeMillis()) >= Math.max(SETTLE_MILLIS, coolDownMillis)
                && current.window().millisWithoutGap() >= SETTLE_MILLIS
                && detectors.stream()
                        .noneMatch(detector -> detector.check(scope, Threshold.LEAVE) instanceof Finding.Breach);
    }

    private void emit(Decision decision) {
        history = history.with(decision);
        decisions.accept(decision);
    }
}
