package dev.spillway.actuator.eviction;

import dev.spillway.actuator.guard.Refusal;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.Protection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** On what terms one decision is carried out: under which policy, until when, and whether in dry-run. */
public final class Mandate {
    private static final Duration READ_AGAIN_AFTER = Duration.ofSeconds(1);

    private final ActuatorContext context;
    private final Decision decision;
    private final long receivedMillis;
    private Map<String, String> nodeLabels = Map.of();
    private Policy policy;

    public Mandate(ActuatorContext context, Decision decision) {
        this.context = context;
        this.decision = decision;
        policy = context.policy().get().base();
        receivedMillis = context.journal().nowMillis();
    }

    /** Takes the policy of the node's pool, and confirms that the node wrote the samples. It gives a refusal if either fails. */
    public Mono<Refusal> accept() {
        return choosePolicy()
                .then(read(() -> context.confirmation()
                        .doubt(decision.node(), decision.origin().bootId())))
                .flatMap(Mono::justOrEmpty)
                .map(doubt -> new Refusal(Result.UNCONFIRMED, doubt, true))
                .onErrorResume(Cluster.UnreadableException.class, error -> Mono.just(unreadable(error)));
    }

    private Mono<?> choosePolicy() {
        PolicySet policies = context.policy().get();
        policy = policies.base();
        if (!policies.readsNodeLabels()) {
            return Mono.empty();
        }
        return read(() -> context.cluster().nodeLabels(decision.node())).doOnNext(labels -> {
            nodeLabels = labels;
            policy = policies.forNode(labels);
        });
    }

    /** False unless every name in it could be Kubernetes' or a ranker's. Names go into URLs. */
    public boolean hasSoundNames(Stream<PodRef> pods) {
        return isName(decision.node())
                && isId(decision.id())
                && pods.allMatch(pod -> isName(pod.namespace()) && isName(pod.name()));
    }

    static boolean isId(String id) {
        return id.matches("[-\\w]{1,64}");
    }

    static boolean isName(String name) {
        return name.matches("[a-z0-9][-.a-z0-9]{0,252}");
    }

    /** Reads again while the API server is away, for as long as the decision stands. */
    public <T> Mono<T> read(Supplier<T> read) {
        return Mono.fromSupplier(read)
                .retryWhen(Retry.indefinitely()
                        .filter(error -> error instanceof Cluster.UnreadableException unreadable
                                && unreadable.result() != Result.FORBIDDEN
                                && standsAfter(READ_AGAIN_AFTER))
                        .doBeforeRetryAsync(signal -> context.journal().after(READ_AGAIN_AFTER)));
    }

    boolean standsAfter(Duration wait) {
        return context.journal().nowMillis() + wait.toMillis() < deadlineMillis();
    }

    /** The actuator's own policy bounds how long a decision may claim to stand. */
    private long deadlineMillis() {
        long ttlMillis = policy.freshness().decisionTtl().toMillis();
        return Math.min(
                Math.min(decision.expiresAtMillis(), decision.origin().timeMillis() + ttlMillis),
                receivedMillis + ttlMillis);
    }

    public Optional<Refusal> expiry() {
        long nowMillis = context.journal().nowMillis();
        return nowMillis > deadlineMillis()
                ? Optional.of(new Refusal(
                        Result.EXPIRED,
                        "its sample is "
                                + Units.seconds((nowMillis - decision.origin().timeMillis()) / 1e3) + " old",
                        true))
                : Optional.empty();
    }

    /** Why that pod, as read just now, is not the one named or is to be left alone, if so. */
    public Optional<Refusal> objectionTo(PodRef named, Optional<Cluster.LivePod> found) {
        if (found.isEmpty() || !found.get().facts().uid().equals(named.uid())) {
            return Optional.of(new Refusal(
                    Result.ALREADY_GONE,
                    found.isEmpty() ? "the pod no longer exists" : "another pod has taken its name",
                    false));
        }
        Cluster.LivePod live = found.get();
        if (!decision.node().equals(live.node())) {
            return Optional.of(new Refusal(Result.WRONG_NODE, "the pod is on " + live.node(), true));
        }
        Optional<Protection> protection = policy.protections().of(live.facts());
        if (protection.isPresent()) {
            return Optional.of(new Refusal(Result.PROTECTED, protection.get().text(), false));
        }
        long minAgeMillis = policy.protections().minPodAge().toMillis();
        long ageMillis = live.startMillis() == null ? 0 : context.journal().nowMillis() - live.startMillis();
        return minAgeMillis > 0 && ageMillis < minAgeMillis
                ? Optional.of(new Refusal(
                        Result.TOO_YOUNG,
                        "younger than " + Units.seconds(minAgeMillis / 1e3),
                        false,
                        Duration.ofMillis(minAgeMillis - ageMillis)))
                : Optional.empty();
    }

    public static Refusal unreadable(Cluster.UnreadableException e) {
        return new Refusal(e.result(), String.valueOf(e.getMessage()), e.result() != Result.FORBIDDEN);
    }

    public boolean isDryRun(PodRef pod) {
        return !context.enforce() || !policy.enforcement().covers(pod.namespace(), nodeLabels);
    }

    public Policy policy() {
        return policy;
    }

    /** Records the refusal of the whole decision, which ends it. */
    public Outcome refuseWhole(Refusal refusal) {
        return context.refuseWhole(decision.id(), decision.episodeId(), decision.node(), decision.numaNode(), refusal);
    }
}
