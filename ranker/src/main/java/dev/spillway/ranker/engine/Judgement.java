package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Applies every rule to every scope of one current sample, and turns what they find into decisions. */
final class Judgement {
    /** An episode stays open for this long after its latest decision, and needs this much unbroken history to close. */
    private static final long SETTLE_MILLIS = 10_000;

    private static final long WARN_AGAIN_MILLIS = 3_600_000;
    private static final long WARN_OF_ANOTHER_MILLIS = 300_000;

    /** The gravest first. */
    private static final List<Check> CHECKS = List.of(
            new Check(Rule.LAST_RESORT, LastResort::check),
            new Check(Rule.RUNNING_OUT, RunningOut::check),
            new Check(Rule.THRASHING, Thrashing::check));

    private record Check(Rule rule, BiFunction<Scope, Edge, Finding> test) {}

    private final Moment moment;
    private final Consumer<Decision> decisions;
    private final Consumer<Restraint> restraints;
    private final Set<String> warnedUids = new HashSet<>();
    private Memory memory;

    Judgement(Moment moment, Consumer<Decision> decisions, Consumer<Restraint> restraints) {
        this.moment = moment;
        this.decisions = decisions;
        this.restraints = restraints;
        memory = moment.state().memory();
    }

    void run() {
        Scope.all(moment).forEach(this::judge);
    }

    private void judge(Scope scope) {
        if (Double.isNaN(scope.headroomBytes())) {
            restraints.accept(new Restraint(scope.numaNode(), Rule.RUNNING_OUT, Restraint.Reason.UNSUPPORTED));
            return;
        }
        Memory.Entry open = memory.get(scope.numaNode(), null);
        Episode episode = open == null ? Episodes.NONE : requireNonNull(open.episode());
        boolean stillShort = false;
        List<Shortage> shortages = new ArrayList<>(0);
        List<Finding.Warning> warnings = new ArrayList<>(0);
        for (Check check : CHECKS) {
            Finding finding = check.test().apply(scope, Edge.ENTER);
            if (finding instanceof Finding.Quiet quiet) {
                restraints.accept(new Restraint(scope.numaNode(), check.rule(), quiet.reason()));
                stillShort |= quiet.reason() == Restraint.Reason.BACKING_OFF;
            } else if (finding instanceof Finding.Warning warning) {
                warnings.add(warning);
            } else if (finding instanceof Finding.Breach breach
                    && shortages.stream().noneMatch(Judgement::isAnswered)) {
                shortages.add(new Victims(scope, breach, episode).choose());
            }
        }
        shortages.addAll(KatalystShortages.find(scope));
        SlowLeak.check(scope).ifPresent(warnings::add);
        // A decision's id allows one warning for each scope and sample.
        warnings.stream()
                .filter(warning -> isNews(scope, warning))
                .findFirst()
                .ifPresent(warning -> emit(Decisions.warning(scope, warning)));
        if (!shortages.isEmpty()) {
            Shortage shortage =
                    shortages.stream().filter(Judgement::isAnswered).findFirst().orElse(shortages.get(0));
            Episodes episodes = new Episodes(moment, memory, shortage);
            episodes.restraint()
                    .ifPresentOrElse(
                            reason -> restraints.accept(new Restraint(scope.numaNode(), shortage.rule(), reason)),
                            () -> emit(episodes.decision()));
        } else if (open != null && !stillShort && isRelieved(scope, open)) {
            emit(Decisions.relieved(scope, open));
        }
    }

    private static boolean isAnswered(Shortage shortage) {
        return shortage.covered() || !shortage.candidates().isEmpty();
    }

    private boolean isNews(Scope scope, Finding.Warning warning) {
        String uid =
                warning.pods().isEmpty() ? null : warning.pods().get(0).pod().uid();
        if (uid != null && !warnedUids.add(uid)) {
            return false;
        }
        Memory.Entry last = memory.get(scope.numaNode(), warning.rule());
        return last == null
                || moment.millisSince(last.origin().uptimeMillis())
                        >= (uid == null || last.warnedUids().contains(uid)
                                ? WARN_AGAIN_MILLIS
                                : WARN_OF_ANOTHER_MILLIS);
    }

    private boolean isRelieved(Scope scope, Memory.Entry open) {
        return moment.millisSince(open.origin().uptimeMillis())
                        >= Math.max(SETTLE_MILLIS, KatalystShortages.coolDownMillis(open.rule(), moment.policy()))
                && moment.millisSince(moment.window().points().get(0).uptimeMillis()) >= SETTLE_MILLIS
                && CHECKS.stream().noneMatch(check -> check.test().apply(scope, Edge.LEAVE) instanceof Finding.Breach);
    }

    private void emit(Decision decision) {
        memory = memory.with(decision);
        decisions.accept(decision);
    }
}
