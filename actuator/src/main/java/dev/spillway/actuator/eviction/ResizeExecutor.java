package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNull;

import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Resize;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Carries out one RESIZE.
 *
 * <pre>
 * read the pod, check it, check the budgets -> write ORDER_INTENT and read up to it -> check again, with the pause switch -> one request
 * </pre>
 *
 * It does not wait for the kubelet, since an eviction on that node would wait too. If the limit is not granted, the ranker asks again, and
 * the outcome of that decision gives the kubelet's reason.
 */
public final class ResizeExecutor {
    private final ActuatorContext context;
    private final Journal journal;
    private final Decision decision;
    private final Mandate mandate;
    private final Resize step;
    private final PodRef named;
    private Cluster.@Nullable LivePod live;
    private @Nullable Long intentOffset;

    private ResizeExecutor(ActuatorContext context, Decision decision, Mandate mandate, Resize step) {
        this.context = context;
        this.decision = decision;
        this.mandate = mandate;
        this.step = step;
        journal = context.journal();
        named = decision.candidates().get(0).pod();
    }

    /** Subscribe on a thread that may block. It fails if an outcome cannot be written; executing the decision again is then safe. */
    public static Mono<Void> execute(ActuatorContext context, Decision decision) {
        return Mono.defer(() -> {
            if (decision.kind() != Kind.RESIZE || context.journal().ledger().isFinished(decision.id())) {
                return Mono.empty();
            }
            Mandate mandate = new Mandate(context, decision);
            Resize step = decision.resize();
            if (step == null
                    || step.fromBytes() <= 0
                    || step.toBytes() <= step.fromBytes()
                    || !Mandate.isName(step.container())
                    || decision.candidates().size() != 1
                    || !mandate.hasSoundNames(decision.candidates().stream().map(Candidate::pod))) {
                mandate.refuseWhole(new Refusal(Result.INVALID, "no ranker writes such a decision", true));
                return Mono.empty();
            }
            return new ResizeExecutor(context, decision, mandate, step).run();
        });
    }

    private Mono<Void> run() {
        return Mono.justOrEmpty(mandate.expiry())
                .switchIfEmpty(Mono.defer(mandate::accept))
                .switchIfEmpty(mandate.read(() -> inspect().or(() -> admit(Long.MAX_VALUE)))
                        .flatMap(Mono::justOrEmpty))
                .switchIfEmpty(Mono.fromSupplier(() -> commit().orElseGet(this::resize)))
                .onErrorResume(Cluster.UnreadableException.class, error -> Mono.just(Mandate.unreadable(error)))
                .doOnNext(this::record)
                .then();
    }

    private Optional<Refusal> commit() {
        long offset = journal.append(outcome(new Refusal(Result.ORDER_INTENT, "", false)))
                .offset();
        intentOffset = offset;
        return admit(offset)
                .or(() -> context.cluster().pause().map(reason -> new Refusal(Result.PAUSED, reason, true)))
                .or(this::inspect)
                .or(mandate::expiry);
    }

    /** Believes nothing that the decision says of the pod. */
    private Optional<Refusal> inspect() {
        Cluster.LivePod pod = context.cluster()
                .pod(named.namespace(), named.name())
                .filter(found -> found.facts().uid().equals(named.uid()))
                .orElse(null);
        if (pod == null) {
            return refuse(Result.ALREADY_GONE, "the pod no longer exists");
        }
        if (!decision.node().equals(pod.node())) {
            return refuse(Result.WRONG_NODE, "the pod is on " + pod.node());
        }
        live = pod;
        if (pod.facts().deletionGraceSeconds() != null) {
            return refuse(Result.ALREADY_TERMINATING, "the pod is stopping");
        }
        LiveContainer container = pod.limited().get(step.container());
        return container == null
                ? refuse(Result.INVALID, "the pod has no such container with a memory limit")
                : Optional.ofNullable(container.pending()).or(() -> objection(pod.facts(), container));
    }

    private Optional<Refusal> objection(PodFacts pod, LiveContainer container) {
        if (container.limitBytes() != step.fromBytes()) {
            return refuse(
                    Result.ALREADY_COVERED,
                    "its limit has been set to " + Units.bytes((double) container.limitBytes()) + " since");
        }
        Policy policy = mandate.policy();
        Optional<String> objection =
                policy.ownLimit().objectionToResize(pod, step.container(), step.fromBytes(), policy.protections());
        if (objection.isPresent()) {
            return refuse(Result.PROTECTED, objection.get());
        }
        if (step.toBytes() > policy.ownLimit().nextLimitBytes(pod, step.container(), step.fromBytes())) {
            return refuse(Result.PROTECTED, "that is more than one step, or past its ceiling");
        }
        if (container.restartsOnResize()) {
            return refuse(Result.RESIZE_INFEASIBLE, "its resizePolicy would restart it");
        }
        return journal.ledger().remedies().isHeld(pod.uid(), false, journal.nowMillis())
                ? refuse(Result.RESIZE_DEFERRED, "the pod is held, since its node has no room to lend")
                : Optional.empty();
    }

    private Optional<Refusal> admit(long beforeOffset) {
        return journal.ledger()
                .resizes()
                .overBudget(
                        mandate.policy().ownLimit().budgets(),
                        decision.node(),
                        mandate.isDryRun(named),
                        journal.ledger().unread(beforeOffset),
                        beforeOffset,
                        journal.nowMillis());
    }

    private Refusal resize() {
        Cluster.LivePod pod = requireNonNull(live);
        Cluster.Answer answer = context.cluster()
                .resize(
                        pod.facts(),
                        requireNonNull(pod.limited().get(step.container())),
                        step.toBytes(),
                        mandate.isDryRun(named));
        return new Refusal(answer.result(), answer.result() == Result.RESIZED ? step.text() : answer.detail(), true);
    }

    private static Optional<Refusal> refuse(Result result, String detail) {
        return Optional.of(new Refusal(result, detail, true));
    }

    /** Only a pod that was found on the decision's node is told. */
    private void record(Refusal verdict) {
        Outcome outcome = journal.append(outcome(verdict)).value();
        if (live == null) {
            if (verdict.result().isRefusal()) {
                context.announcer().tellNode(outcome, journal.nowMillis());
            }
        } else if (verdict.result() == Result.RESIZED || verdict.result().isRefusal()) {
            boolean resized = verdict.result() == Result.RESIZED;
            context.announcer()
                    .tell(
                            resized ? Notice.Reason.RESIZED : Notice.Reason.RESIZE_BLOCKED,
                            decision,
                            live.facts().ref(),
                            outcome.dryRun(),
                            resized
                                    ? "Spillway has raised " + step.text() + ". It "
                                            + decision.candidates().get(0).why()
                                            + ". The workload's template is unchanged, so a new pod starts with the old limit."
                                    : "Spillway could not raise " + step.text() + ": " + verdict.detail() + ".",
                            journal.nowMillis());
        }
    }

    private Outcome outcome(Refusal verdict) {
        return new Outcome(
                decision.id(),
                decision.episodeId(),
                decision.node(),
                null,
                verdict.result(),
                mandate.isDryRun(named),
                live == null ? named : live.facts().ref(),
                intentOffset,
                !verdict.result().isIntent(),
                false,
                0,
                null,
                verdict.detail(),
                null,
                null,
                step);
    }
}
