package dev.spillway.actuator.eviction;

import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.time.Duration;
import java.util.function.Consumer;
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
        if (ageMillis > MAX_AGE.toMillis()
                || !mandate.hasSoundNames(decision.causes().stream().map(Cause::pod))) {
            return Mono.empty();
        }
        if (decision.kind() == Kind.RELIEVED && !decision.causes().isEmpty()) {
            return context.journal()
                    .after(STATUS_LAG.minusMillis(Math.max(0, Math.min(ageMillis, STATUS_LAG.toMillis()))))
                    .then(Mono.fromRunnable(() -> forEachCause(this::recordFate)));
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
            decision.causes().stream()
                    .limit(MAX_PODS)
                    .map(Cause::pod)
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
