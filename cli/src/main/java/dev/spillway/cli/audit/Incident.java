package dev.spillway.cli.audit;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.text.Words;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassReason;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Remedy;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One shortage on one node, which may be an episode in each of several scopes. It gathers what was done and what followed, and
 * assesses that. A gain is claimed only on evidence: the evicted pod had kept pressing on a fence that was in force, or its
 * neighbours were already thrashing. That no kill followed an eviction proves nothing.
 */
final class Incident {
    private final String id;
    private final Set<PodRef> causes = new LinkedHashSet<>();
    private final Set<PodRef> victims = new LinkedHashSet<>();
    private final Set<PodRef> evicted = new LinkedHashSet<>();
    private final HoldTimes holds = new HoldTimes();
    private final Set<PodState> statesAtRelief = EnumSet.noneOf(PodState.class);
    private boolean fatesRecorded = true;
    private boolean proven;
    private boolean exited;
    private boolean moved;
    private boolean unanswered;
    private boolean dryRun;
    private boolean presumed;
    private int openEpisodes;
    private int wallKills;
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
        holds.add(decision);
        if (decision.kind() == Kind.RELIEVED) {
            openEpisodes--;
            // The first engine did not say what had become of the causes.
            fatesRecorded &= decision.origin().engineVersion() >= 2;
            decision.causes().forEach(cause -> statesAtRelief.add(cause.state()));
        } else if (thrashingUptimeMillis == null && decision.rule() == Rule.THRASHING) {
            thrashingUptimeMillis = decision.origin().uptimeMillis();
        }
        if (decision.kind() == Kind.NO_USEFUL_VICTIM) {
            boolean protectedCause = decision.passedOver().stream()
                    .anyMatch(passed -> passed.reason() == PassReason.PROTECTED && causes.contains(passed.pod()));
            refused(protectedCause ? Result.PROTECTED.name() : Kind.NO_USEFUL_VICTIM.name(), row.causes());
        }
        if (decision.kind() == Kind.HOLD && decision.orders().stream().anyMatch(Remedy::reported)) {
            actedAt(decision);
        } else if (row.outcomes().isEmpty()) {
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
            exited = true;
        } else if (pod != null && (result == Result.EVICTED || result == Result.PRESUMED_EVICTED)) {
            addEviction(decision, outcome, pod);
        } else if (result == Result.HELD || result == Result.MOVED) {
            actedAt(decision);
            dryRun |= outcome.dryRun();
            moved |= result == Result.MOVED && !outcome.dryRun();
            if (result == Result.HELD && !outcome.dryRun()) {
                holds.addOrdered(decision);
            }
        } else if (result.isRefusal() || result == Result.UNKNOWN) {
            refused(
                    result.name(),
                    pod != null
                            ? Stream.of(pod)
                            : decision.candidates().stream().map(Candidate::pod).limit(1));
        }
    }

    private void addEviction(Decision decision, Outcome outcome, PodRef pod) {
        actedAt(decision);
        victims.add(pod);
        obstacle = null;
        dryRun |= outcome.dryRun();
        if (!outcome.dryRun()) {
            evicted.add(pod);
            unanswered |= outcome.result() == Result.PRESUMED_EVICTED;
            proven |= Assessment.showsGain(decision, outcome);
        }
    }

    /** After a real eviction, the refusal of another pod counts, such as a replacement. A dry run's victim stays, so what follows it says nothing. */
    private void refused(String why, Stream<PodRef> pods) {
        if (obstacle == null
                && (victims.isEmpty() || (!evicted.isEmpty() && pods.anyMatch(pod -> !victims.contains(pod))))) {
            obstacle = why;
        }
    }

    private void actedAt(Decision decision) {
        if (actionUptimeMillis == null && killUptimeMillis == null) {
            actionUptimeMillis = decision.origin().uptimeMillis();
        }
    }

    /** A kill at a wall or at a pod's own limit is no news of any other pod's incident. */
    boolean isConcernedBy(Decision kill) {
        boolean ofItsCause = kill.oomKilled().stream().anyMatch(causes::contains);
        return switch (kill.rule()) {
            case OOM_KILL_AT_WALL -> ofItsCause;
            case OOM_KILL_AT_LIMIT -> false;
            default -> true;
        };
    }

    void addKill(Decision kill) {
        if (kill.rule() == Rule.OOM_KILL_AT_WALL) {
            wallKills++;
            causes.addAll(kill.oomKilled());
        } else if (killUptimeMillis == null) {
            killUptimeMillis = kill.origin().uptimeMillis();
        }
    }

    Assessment assessment() {
        boolean acted = !evicted.isEmpty() || moved || holds.any() || wallKills > 0;
        if (killUptimeMillis != null || kubeletUptimeMillis != null) {
            return afterHarm(acted);
        }
        if (isOpen()) {
            return Assessment.OPEN;
        }
        if (wallKills > 0) {
            return Assessment.CONTAINED;
        }
        if (!evicted.isEmpty()) {
            return proven ? Assessment.STOPPED : Assessment.UNPROVEN;
        }
        if (thrashingUptimeMillis != null) {
            return afterHarm(acted);
        }
        if (acted) {
            return Assessment.SLOWED;
        }
        if (!fatesRecorded || wasDeleted()) {
            return Assessment.UNKNOWN;
        }
        return victims.isEmpty() ? Assessment.NO_HARM : Assessment.NEEDLESS;
    }

    /** A hold only buys time, so it is no help where the eviction after it was refused. */
    private Assessment afterHarm(boolean acted) {
        if (obstacle() != null || actionUptimeMillis == null) {
            return Assessment.COULD_NOT_HELP;
        }
        return acted && (victims.isEmpty() || !evicted.isEmpty()) ? Assessment.TOO_LATE : Assessment.FORESEEN;
    }

    private boolean wasDeleted() {
        return !exited && (statesAtRelief.contains(PodState.TERMINATING) || statesAtRelief.contains(PodState.GONE));
    }

    /** One sentence: who caused it, what was done, and what followed. */
    String story(String where) {
        String who = causes.isEmpty()
                ? "Memory ran short on " + where
                : names(causes) + " left too little memory on " + where;
        List<String> deeds = new ArrayList<>();
        if (holds.pods().stream().anyMatch(holds::isOpen) && evicted.isEmpty() && wallKills == 0 && isOpen()) {
            deeds.add("is holding " + named(holds.pods()));
        } else if (holds.any()) {
            deeds.add("held " + named(holds.pods()) + " for " + Units.seconds((double) holds.seconds()));
        }
        if (moved) {
            deeds.add("moved a pod's memory");
        }
        if (!evicted.isEmpty()) {
            deeds.add((unanswered ? "probably evicted " : "evicted ") + named(evicted));
        } else if (!victims.isEmpty()) {
            deeds.add("would have evicted " + named(victims));
        }
        if (obstacle() != null) {
            deeds.add("could not evict " + (evicted.isEmpty() ? "anyone" : "another pod") + " ("
                    + Words.obstacle(requireNonNull(obstacle)) + ")");
        }
        String done = deeds.isEmpty()
                ? (dryRun ? "would have slowed or moved a pod" : "did nothing")
                : String.join(" and ", deeds);
        return who + "; Spillway " + done + ", and " + sequel() + ".";
    }

    private String sequel() {
        if (killUptimeMillis != null || kubeletUptimeMillis != null) {
            return killUptimeMillis != null ? "an OOM kill followed" : "the kubelet evicted the cause";
        }
        if (wallKills > 0) {
            return "the kernel killed the held pod at its wall";
        }
        if (isOpen()) {
            return "the shortage is not over yet";
        }
        if (!evicted.isEmpty() || !fatesRecorded) {
            return "the shortage ended";
        }
        if (wasDeleted()) {
            return "someone else deleted the cause";
        }
        return exited || !Set.of(PodState.RUNNING).containsAll(statesAtRelief)
                ? "the cause exited or gave its memory back"
                : "the growth levelled off";
    }

    private String named(Set<PodRef> pods) {
        return pods.size() == 1 && pods.equals(causes) ? "it" : names(pods);
    }

    private static String names(Set<PodRef> pods) {
        return pods.iterator().next().path() + (pods.size() == 1 ? "" : " and " + (pods.size() - 1) + " more");
    }

    /** From the first action to the kill, or to the relief that the kubelet's eviction gave, else to the thrashing. */
    @Nullable
    Long leadSeconds() {
        Long harmMillis = killUptimeMillis != null
                ? killUptimeMillis
                : kubeletUptimeMillis != null ? kubeletUptimeMillis : thrashingUptimeMillis;
        return harmMillis == null || actionUptimeMillis == null || obstacle() != null
                ? null
                : Long.valueOf(Math.max(0, Math.round((harmMillis - actionUptimeMillis) / 1e3)));
    }

    /** Why a pod that had to go did not, or would not have. */
    @Nullable
    String obstacle() {
        return victims.isEmpty() || !evicted.isEmpty() ? obstacle : null;
    }

    Costs costs() {
        return new Costs(holds.seconds(), evicted.size(), wallKills);
    }

    boolean isOpen() {
        return openEpisodes > 0;
    }

    boolean holds(PodRef pod) {
        return holds.isOpen(pod);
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
        return dryRun && evicted.isEmpty();
    }

    /** True when some decision had no outcome, so that no guard was asked. */
    boolean isPresumed() {
        return presumed;
    }
}
