package dev.spillway.actuator.eviction;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** What the actuator does for decisions that ask for no action: it tells owners, and records what became of a cause. */
public final class FollowUps {
    /** The kubelet reports a pod's end some seconds after its memory is free. */
    static final Duration STATUS_LAG = Duration.ofSeconds(10);

    /** Older news is a backlog, whose pods have been cleaned up since. */
    static final Duration MAX_AGE = Duration.ofMinutes(30);

    private static final Logger LOG = LoggerFactory.getLogger(FollowUps.class);
    private static final int MAX_PODS = 5;

    private final ActuatorContext context;
    private final Decision decision;
    private final Mandate mandate;

    private FollowUps(ActuatorContext context, Decision decision) {
        this.context = context;
        this.decision = decision;
        mandate = new Mandate(context, decision);
    }

    /** Subscribe on a thread that may block. It fails while the API server or the broker is away, and is safe to repeat. */
    public static Mono<Void> of(ActuatorContext context, Decision decision) {
        return Mono.defer(() -> new FollowUps(context, decision).run());
    }

    private Mono<Void> run() {
        long ageMillis = context.journal().nowMillis() - decision.origin().timeMillis();
        if (ageMillis > MAX_AGE.toMillis() || !mandate.hasSoundNames(named())) {
            return Mono.empty();
        }
        if (decision.kind() == Kind.RELIEVED && !decision.causes().isEmpty()) {
            return context.journal()
                    .after(STATUS_LAG.minusMillis(Math.max(0, Math.min(ageMillis, STATUS_LAG.toMillis()))))
                    .then(Mono.fromRunnable(() -> forEachCause(this::recordFate)));
        }
        if (decision.kind() == Kind.OOM_KILL && decision.rule() != Rule.OOM_KILL_AT_LIMIT) {
            return Mono.fromRunnable(this::tellOfKill);
        }
        if (decision.kind() == Kind.NO_USEFUL_VICTIM
                || (decision.kind() == Kind.WARN && !decision.causes().isEmpty())) {
            return context.announcer().speaks(!context.enforce())
                    ? mandate.accept()
                            .flatMap(refusal -> refusal.result() == Result.API_UNAVAILABLE
                                    ? Mono.error(new Cluster.UnreadableException(refusal.detail(), false))
                                    : Mono.just(refusal))
                            .switchIfEmpty(Mono.fromRunnable(this::tell))
                            .then()
                    : Mono.empty();
        }
        return Mono.empty();
    }

    private Stream<PodRef> named() {
        return Stream.concat(decision.causes().stream().map(Cause::pod), decision.oomKilled().stream())
                .distinct();
    }

    /** Only a wall is Spillway's doing, so only that gets an Event. */
    private void tellOfKill() {
        if (decision.oomKilled().isEmpty()) {
            context.announcer().alertOnKill(decision, null);
        }
        decision.oomKilled().stream()
                .limit(MAX_PODS)
                .forEach(pod -> context.announcer().alertOnKill(decision, pod));
        if (decision.rule() == Rule.OOM_KILL_AT_WALL) {
            String message = decision.summary() + " It was held at its fence on " + decision.node()
                    + " and went on growing. If it needs that much, raise resources.requests.memory; if it never levels off, mend the leak.";
            forEachCause(pod -> context.announcer()
                    .tell(
                            Notice.Reason.KILLED_AT_WALL,
                            decision,
                            pod.facts().ref(),
                            false,
                            message,
                            decision.origin().timeMillis()));
        }
    }

    private void tell() {
        Notice.Reason warning =
                decision.rule() == Rule.LIMIT_AHEAD ? Notice.Reason.LIMIT_AHEAD : Notice.Reason.SLOW_LEAK;
        Notice.Reason reason = decision.kind() == Kind.WARN ? warning : Notice.Reason.CANNOT_HELP;
        String message = decision.summary() + (decision.kind() == Kind.WARN ? "" : " Spillway cannot help.");
        // By the decision's time, so that a second reading of the topic passes over the same ones as the first.
        long timeMillis = decision.origin().timeMillis();
        if (decision.causes().isEmpty()) {
            context.announcer()
                    .tell(
                            reason,
                            decision,
                            null,
                            !context.enforce() || mandate.policy().enforcement().isNowhere(),
                            message,
                            timeMillis);
        }
        forEachCause(pod -> context.announcer()
                .tell(
                        reason,
                        decision,
                        pod.facts().ref(),
                        mandate.isDryRun(pod.facts().ref()),
                        message,
                        timeMillis));
    }

    private void recordFate(Cluster.LivePod pod) {
        Result fate = pod.fate();
        boolean endedLater =
                pod.endMillis() != null && pod.endMillis() > decision.origin().timeMillis() + STATUS_LAG.toMillis();
        if (fate != null
                && !endedLater
                && !context.journal()
                        .ledger()
                        .hasFate(decision.id(), pod.facts().uid())) {
            context.journal()
                    .append(new Outcome(
                            decision.id(),
                            decision.episodeId(),
                            decision.node(),
                            decision.numaNode(),
                            fate,
                            mandate.isDryRun(pod.facts().ref()),
                            pod.facts().ref(),
                            null,
                            false,
                            false,
                            0,
                            null,
                            "by the pod's status",
                            null,
                            null,
                            null));
        }
    }

    /** Only those that are the pods named, on the node named. */
    private void forEachCause(Consumer<Cluster.LivePod> action) {
        try {
            named().limit(MAX_PODS)
                    .forEach(named -> context.cluster()
                            .pod(named.namespace(), named.name())
                            .filter(live -> live.facts().uid().equals(named.uid())
                                    && decision.node().equals(live.node()))
                            .ifPresent(action));
        } catch (Cluster.UnreadableException e) {
            if (e.result() != Result.FORBIDDEN) {
                throw e;
            }
            LOG.warn("Could not follow up the decision {}: {}", decision.id(), e.getMessage());
        }
    }
}
