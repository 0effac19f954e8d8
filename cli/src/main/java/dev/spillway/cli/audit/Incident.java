package dev.spillway.cli.audit;

import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassReason;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One shortage on one node, which may be an episode in each of several scopes: what was done about it, and what came of it. */
final class Incident {
    private static final Set<Result> NO_OBSTACLE = EnumSet.of(
            Result.GRACE_SHORTENED,
            Result.ALREADY_GONE,
            Result.ALREADY_TERMINATING,
            Result.ALREADY_COVERED,
            Result.RELEASED);

    private final String id;
    private final Set<PodRef> causes = new LinkedHashSet<>();
    private final Set<PodRef> victims = new LinkedHashSet<>();
    private final Set<Result> done = EnumSet.noneOf(Result.class);
    private final Set<EndedBy> seenAtRelief = EnumSet.noneOf(EndedBy.class);
    private boolean dryRun;
    private boolean presumed;
    private int openEpisodes;
    private @Nullable String obstacle;
    private @Nullable Long actionUptimeMillis;
    private @Nullable Long thrashingUptimeMillis;
    private @Nullable Long killUptimeMillis;
    private @Nullable Long kubeletUptimeMillis;

    Incident(String id) {
        this.id = id;
    }

    void openEpisode() {
        openEpisodes++;
    }

    void add(AuditRow row) {
        Decision decision = row.decision();
        row.causes().forEach(causes::add);
        decision.candidates().stream()
                .filter(Candidate::cause)
                .map(Candidate::pod)
                .forEach(causes::add);
        if (decision.kind() == Kind.RELIEVED) {
            openEpisodes--;
            seenAtRelief.add(seenAt(decision));
        } else if (thrashingUptimeMillis == null && decision.rule() == Rule.THRASHING) {
            thrashingUptimeMillis = decision.origin().uptimeMillis();
        }
        if (decision.kind() == Kind.NO_USEFUL_VICTIM && obstacle == null) {
            obstacle = decision.passedOver().stream()
                            .anyMatch(
                                    passed -> passed.reason() == PassReason.PROTECTED && causes.contains(passed.pod()))
                    ? Result.PROTECTED.name()
                    : Kind.NO_USEFUL_VICTIM.name();
        }
        if (row.outcomes().isEmpty()) {
            presume(decision);
        }
        row.outcomes().stream().map(Logged::value).forEach(outcome -> add(decision, outcome));
    }

    /** With no outcome, as in a recording, a decision stands for what a dry run with no guards would have done. */
    private void presume(Decision decision) {
        Episode episode = decision.episode();
        if (decision.kind().asksForAction() && decision.kind() != Kind.RELEASE && episode != null) {
            presumed = true;
            dryRun = true;
            actedAt(decision);
            decision.candidates().stream()
                    .map(Candidate::pod)
                    .filter(pod -> decision.kind() == Kind.EVICT
                            && episode.victimUids().contains(pod.uid()))
                    .forEach(victims::add);
        }
    }

    private void add(Decision decision, Outcome outcome) {
        Result result = outcome.result();
        PodRef pod = outcome.pod();
        if (result == Result.EVICTED_BY_KUBELET) {
            kubeletUptimeMillis = decision.origin().uptimeMillis();
        } else if (result == Result.EXITED) {
            seenAtRelief.remove(EndedBy.DELETION);
            seenAtRelief.add(EndedBy.OWN_EXIT);
        } else if (pod != null
                && (result == Result.EVICTED
                        || result == Result.PRESUMED_EVICTED
                        || result == Result.HELD
                        || result == Result.MOVED)) {
            actedAt(decision);
            dryRun |= outcome.dryRun();
            victims.addAll(decision.kind() == Kind.EVICT ? List.of(pod) : List.of());
            // A fence that its pod never reached did nothing.
            if (!outcome.dryRun()
                    && (result != Result.HELD
                            || decision.orders().stream().anyMatch(hold -> hold.reachedUptimeMillis() != null))) {
                done.add(result);
            }
        } else if (obstacle == null && !NO_OBSTACLE.contains(result)) {
            obstacle = result.name();
        }
    }

    private void actedAt(Decision decision) {
        if (actionUptimeMillis == null && killUptimeMillis == null) {
            actionUptimeMillis = decision.origin().uptimeMillis();
        }
    }

    void killedAt(long uptimeMillis) {
        killUptimeMillis = killUptimeMillis == null ? uptimeMillis : killUptimeMillis;
    }

    /** The first engine did not say what had become of the causes. */
    private static EndedBy seenAt(Decision relief) {
        if (relief.origin().engineVersion() < 2) {
            return EndedBy.UNKNOWN;
        }
        List<PodState> states = relief.causes().stream().map(Cause::state).toList();
        if (states.contains(PodState.TERMINATING) || states.contains(PodState.GONE)) {
            return EndedBy.DELETION;
        }
        return states.stream().allMatch(PodState.RUNNING::equals) ? EndedBy.LEVELLING_OFF : EndedBy.OWN_EXIT;
    }

    EndedBy endedBy() {
        if (killUptimeMillis != null || kubeletUptimeMillis != null) {
            return killUptimeMillis != null ? EndedBy.OOM_KILL : EndedBy.KUBELET;
        }
        if (openEpisodes > 0) {
            return EndedBy.UNKNOWN;
        }
        return done.isEmpty() ? seenAtRelief.stream().findFirst().orElse(EndedBy.UNKNOWN) : EndedBy.SPILLWAY;
    }

    Ending ending() {
        return switch (endedBy()) {
            case OOM_KILL -> wouldHaveHelped() ? Ending.OOM_KILL_FOLLOWED : Ending.OOM_KILL_WITH_NO_VICTIM;
            case KUBELET -> Ending.EVICTED_BY_KUBELET;
            case DELETION -> Ending.RELIEVED_AFTER_DELETION;
            case SPILLWAY ->
                done.contains(Result.EVICTED)
                        ? Ending.RELIEVED_AFTER_EVICTION
                        : done.contains(Result.PRESUMED_EVICTED)
                                ? Ending.RELIEVED_AFTER_PRESUMED_EVICTION
                                : Ending.RELIEVED_AFTER_REMEDY;
            case OWN_EXIT, LEVELLING_OFF, UNKNOWN -> openEpisodes > 0 ? Ending.OPEN : Ending.RECOVERED_UNAIDED;
        };
    }

    Score score() {
        EndedBy endedBy = endedBy();
        boolean killed = endedBy == EndedBy.OOM_KILL || endedBy == EndedBy.KUBELET;
        if (!done.isEmpty()) {
            return killed ? Score.TOO_LATE : Score.ACTED;
        }
        if (killed || thrashingUptimeMillis != null) {
            return wouldHaveHelped() ? Score.FORESEEN : Score.COULD_NOT_HELP;
        }
        if (endedBy == EndedBy.UNKNOWN || endedBy == EndedBy.DELETION) {
            return Score.UNKNOWN;
        }
        return victims.isEmpty() ? Score.NO_HARM : Score.NEEDLESS;
    }

    /** A hold only buys time, so it is no help where the eviction after it was refused. */
    private boolean wouldHaveHelped() {
        return actionUptimeMillis != null && (obstacle == null || !victims.isEmpty());
    }

    /** From the first action to the kill, or to the relief that the kubelet's eviction gave, else to the thrashing. */
    @Nullable
    Long leadSeconds() {
        Long harmMillis = killUptimeMillis != null
                ? killUptimeMillis
                : kubeletUptimeMillis != null ? kubeletUptimeMillis : thrashingUptimeMillis;
        return harmMillis == null || actionUptimeMillis == null || !wouldHaveHelped()
                ? null
                : Long.valueOf(Math.max(0, Math.round((harmMillis - actionUptimeMillis) / 1e3)));
    }

    /** Why no pod went, or would have. */
    @Nullable
    String obstacle() {
        return victims.isEmpty() ? obstacle : null;
    }

    String id() {
        return id;
    }

    List<PodRef> causes() {
        return List.copyOf(causes);
    }

    List<PodRef> victims() {
        return List.copyOf(victims);
    }

    boolean isDryRun() {
        return dryRun && !done.contains(Result.EVICTED) && !done.contains(Result.PRESUMED_EVICTED);
    }

    /** True when some decision had no outcome, so that no guard was asked. */
    boolean isPresumed() {
        return presumed;
    }
}
