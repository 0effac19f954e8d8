package dev.spillway.ranker.engine.remedy;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Support;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.ScopedPod;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One scope's moves at one sample. The pod that would be evicted is moved instead, if that ends the shortage and starts no other. */
public final class Moves {
    /** An order takes about this long to reach the node and show in a sample. */
    private static final long START_MILLIS = 3_000;

    /** A move stays for at least this long, so that the pod does not fill the node again while its neighbours recover. */
    private static final long LEAST_MILLIS = 60_000;

    /** A move has failed when this share of the pod's memory is still there after the timeout. */
    private static final double STAYED_SHARE = 0.9;

    private final Scope scope;
    private final WindowedSample current;
    private final Policy policy;
    private final List<Scope> scopes;
    private final RemedyBook book;
    private final List<Remedy> own;
    private final List<Change> changes = new ArrayList<>(0);

    /** {@code scopes} are all those of the sample. */
    public Moves(Scope scope, List<Scope> scopes, RemedyBook book) {
        this.scope = scope;
        this.scopes = scopes;
        this.book = book;
        current = scope.current();
        policy = scope.policy();
        own = book.inForce(RemedyKind.MOVE, current).stream()
                .filter(move -> move.scope().equals(scope.id()))
                .toList();
    }

    /** Nothing when a move, begun now or a moment ago, is to end that shortage. Else the shortage, which says why no move was tried. */
    public Optional<Shortage> soften(Shortage shortage) {
        if (!changes.isEmpty() || own.stream().anyMatch(move -> isAwaited(move, shortage))) {
            return Optional.empty();
        }
        if (!policy.remedies().move().enabled()
                || !scope.room().isNuma()
                || shortage.candidates().isEmpty()
                || shortage.covered()) {
            return Optional.of(shortage);
        }
        Candidate candidate = shortage.candidates().get(0);
        ScopedPod pod = scope.pod(candidate.pod().uid()).orElseThrow();
        List<Integer> mems = current.sample().numaNodes().stream()
                .map(NumaReading::id)
                .filter(id -> !id.equals(scope.numaNode()))
                .toList();
        Scope landing = landing(mems).orElse(null);
        Optional<String> objection = objectionTo(pod).or(() -> objectionTo(landing, pod));
        if (objection.isPresent()) {
            return Optional.of(shortage.noting(pod.path() + " is not moved instead: " + objection.get() + "."));
        }
        long nowMillis = current.sample().uptimeMillis();
        changes.add(new Change(
                new Remedy(
                        pod.facts().ref(),
                        RemedyKind.MOVE,
                        scope.numaNode(),
                        false,
                        shortage.rule(),
                        pod.heldBytes(),
                        mems,
                        nowMillis,
                        nowMillis,
                        null,
                        false,
                        false),
                pod.asCandidate(
                        candidate.cause(),
                        false,
                        "is not bound to it, so its " + Units.bytes((double) pod.heldBytes()) + " move to "
                                + requireNonNull(landing).name()
                                + Policy.lackOfConsentToMove(pod.facts())
                                        .map(lack -> ", once its owner allows moves")
                                        .orElse("")),
                nowMillis,
                List.of(new Reading(
                        "room of " + landing.id().label(), landing.room().bytes(), null, Unit.BYTES)),
                shortage,
                false));
        return Optional.empty();
    }

    /** Until its timeout, or until only an eviction with the shortest grace period would still be in time. */
    private boolean isAwaited(Remedy move, Shortage shortage) {
        long ageMillis = current.millisSince(move.sinceUptimeMillis());
        return ageMillis < START_MILLIS
                || (ageMillis < policy.remedies().move().timeout().toMillis()
                        && !shortage.urgent()
                        && scope.secondsLeft()
                                > (double) policy.grace()
                                        .urgent()
                                        .plusMillis(START_MILLIS)
                                        .toSeconds());
    }

    /** The kernel sends the pages of the nth NUMA node that a pod loses to the nth that it keeps, whichever has room. */
    private Optional<Scope> landing(List<Integer> mems) {
        return mems.isEmpty()
                ? Optional.empty()
                : scopes.stream()
                        .filter(other ->
                                mems.get(scope.position() % mems.size()).equals(other.numaNode()))
                        .findFirst();
    }

    private Optional<String> objectionTo(ScopedPod pod) {
        PodNuma here = scope.numaNode() == null ? null : pod.sample().on(scope.numaNode());
        if (!current.offers(RemedyKind.MOVE)) {
            return Optional.of(current.support(RemedyKind.MOVE).text());
        } else if (pod.sample().binding() == Binding.MEMORY || here == null) {
            return Optional.of(here == null ? "the shortage spans several NUMA nodes" : "its memory is bound here");
        } else if (2 * here.anonBytes() < pod.heldBytes()) {
            return Optional.of("most of its memory is in files, buffers or pipes, which the kernel does not move");
        } else if (pod.facts().deletionGraceSeconds() != null
                || !book.admitsMove(pod.facts().uid(), current)) {
            return Optional.of("it is terminating, or was moved within the last hour");
        }
        if (here.anonBytes() > scope.bytes(policy.remedies().move().maxSize())) {
            return Optional.of(
                    "it is larger than remedies.move.maxSize, and container starts and exec probes on the whole node would wait for it");
        }
        return objectionTo(pod.facts());
    }

    /** A recording shows what a move would do without consent, which is how an owner learns that it is worth giving. */
    private Optional<String> objectionTo(PodFacts pod) {
        return policy.objectionTo(RemedyKind.MOVE, pod)
                .or(() -> current.support(RemedyKind.MOVE) == Support.ASSUMED
                        ? Optional.empty()
                        : Policy.lackOfConsentToMove(pod));
    }

    /** The landing must have room once the pods that are on their way have arrived, and all have grown for a grace period. */
    private Optional<String> objectionTo(@Nullable Scope landing, ScopedPod pod) {
        if (landing == null) {
            return Optional.of("there is no other NUMA node");
        }
        long arrivingBytes = book.inForce(RemedyKind.MOVE, current).stream()
                .filter(move -> move.mems().contains(landing.numaNode()))
                .flatMap(move -> scopes.stream()
                        .filter(source -> Objects.equals(source.numaNode(), move.numaNode()))
                        .flatMap(source -> source.pod(move.pod().uid()).stream()))
                .mapToLong(ScopedPod::heldBytes)
                .sum();
        double growthBytes = (double) policy.runningOut().minGrace().toSeconds()
                * (pod.growthBytesPerSecond() + landing.fallBytesPerSecond());
        return (double) (landing.room().bytes() - arrivingBytes - pod.heldBytes()) >= growthBytes
                ? Optional.empty()
                : Optional.of(landing.name() + " has no room for it");
    }

    /** Ask once, after every shortage is softened. */
    public List<Change> settle() {
        long nowMillis = current.sample().uptimeMillis();
        for (Remedy move : scope.isSeveralNumaNodes() ? List.<Remedy>of() : own) {
            Optional<String> why = reasonToRelease(move);
            if (why.isPresent() || RemedyBook.isDueForRenewal(move, current)) {
                Candidate candidate = Change.candidate(
                        move,
                        scope.pod(move.pod().uid()).map(ScopedPod::sample).orElse(null),
                        why.map(text -> "is released: " + text).orElse("stays off " + scope.name()));
                changes.add(new Change(
                        move.decidedAt(nowMillis, why.isPresent()),
                        candidate,
                        nowMillis,
                        scope.readings(),
                        null,
                        why.isEmpty()));
            }
        }
        return changes;
    }

    /** A release brings no pages back. It only lets the pod allocate here again. */
    private Optional<String> reasonToRelease(Remedy move) {
        ScopedPod pod = scope.pod(move.pod().uid()).orElse(null);
        if (pod == null) {
            return Optional.of("it is gone");
        }
        Optional<String> objection = objectionTo(pod.facts());
        if (objection.isPresent() || !current.offers(RemedyKind.MOVE)) {
            return Optional.of("it may not be moved (" + objection.orElse("the node cannot apply a move") + ")");
        }
        long ageMillis = current.millisSince(move.sinceUptimeMillis());
        if (ageMillis >= policy.remedies().move().timeout().toMillis()
                && (double) pod.heldBytes() >= STAYED_SHARE * (double) move.bytes()) {
            return Optional.of("its pages did not move in time");
        }
        // A moved pod cannot spill back, and has no NUMA fence.
        if (scopes.stream()
                .filter(other -> other.numaNode() != null && move.mems().contains(other.numaNode()))
                .allMatch(other -> other.room().bytes() <= 0)) {
            return Optional.of("the NUMA nodes that it may use have no more room");
        }
        if (ageMillis >= policy.remedies().move().maxDuration().toMillis()) {
            return Optional.of("remedies.move.maxDuration has passed");
        }
        return ageMillis >= LEAST_MILLIS && scope.room().bytes() >= move.bytes()
                ? Optional.of("the shortage is over, and its pages stay where they are")
                : Optional.empty();
    }
}
