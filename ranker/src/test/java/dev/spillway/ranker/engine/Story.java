package dev.spillway.ranker.engine;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.fences.FenceKeeper;
import dev.spillway.fences.Learner;
import dev.spillway.fences.Permit;
import dev.spillway.fences.PodLimits;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.PassedOver;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A modelled node under the engine. Each NUMA node has 64 GiB. */
public final class Story {
    public final ModelNode node = new ModelNode("n", 2, 64 * GIB);
    public final List<Decision> decisions = new ArrayList<>();
    public final Set<Restraint.Reason> reasons = EnumSet.noneOf(Restraint.Reason.class);
    private final PolicySet policy;
    private NodeState state = NodeState.EMPTY;
    private long timeMillis = 1_000_000;
    private long offset;
    private boolean obeys;
    private Learner learner = Learner.EMPTY;
    private FenceKeeper keeper = FenceKeeper.EMPTY;

    public Story() {
        this("extends: default");
    }

    public Story(String policyText) {
        policy = PolicyFiles.parse(policyText, "policy");
    }

    /** With {@code applied}, the node keeps fences and obeys moves. Else it is as a recording, or in dry-run. */
    public Story withRemedies(boolean applied) {
        node.remedies(applied ? RemedySupport.READY : new RemedySupport(Support.ASSUMED, Support.ASSUMED));
        obeys = applied;
        return this;
    }

    private void obey(Remedy remedy) {
        node.pods().stream()
                .filter(pod -> obeys
                        && remedy.kind() == RemedyKind.MOVE
                        && pod.uid().equals(remedy.pod().uid()))
                .forEach(pod -> pod.movedTo(remedy.released() ? List.of() : remedy.mems()));
    }

    /** The node's sample, as its collector would send it. */
    public Sample sample() {
        Sample read = node.sample(true);
        Policy own = policy.forNode(read.nodeFacts().labels());
        Learner.Step learned = learner.next(read, own);
        learner = learned.learner();
        if (!obeys) {
            return learned.sample();
        }
        FenceKeeper.Step step = keeper.next(learned.fences(), own, Permit.FULL, node.uptimeMillis());
        keeper = step.keeper();
        for (ModelPod pod : node.pods()) {
            PodLimits limits = step.limits().get(pod.uid());
            pod.fenced(limits == null ? null : limits.highBytes()).walled(limits == null ? null : limits.wallBytes());
        }
        return learned.sample()
                .withHolds(Stream.concat(step.ended().stream(), keeper.holds().stream())
                        .toList());
    }

    /** Runs until the next decision of that kind, and fails if none comes in five minutes. */
    public Decision until(Kind kind) {
        int before = of(kind).size();
        for (int second = 0; second < 300 && of(kind).size() == before; second++) {
            run(1);
        }
        assertThat(of(kind))
                .as("after %s and %s", decisions.stream().map(Decision::summary).toList(), reasons)
                .hasSizeGreaterThan(before);
        return of(kind).get(before);
    }

    public List<Decision> of(Kind kind) {
        return decisions.stream().filter(decision -> decision.kind() == kind).toList();
    }

    /** A database bound to NUMA node 0, well within its request. */
    public ModelPod database(long heldBytes) {
        return node.pod("db").guaranteed(60 * GIB).priority(1000).boundTo(0).holds(0, heldBytes);
    }

    public Story run(int seconds) {
        return run(seconds, 1000, UnaryOperator.identity());
    }

    public Story run(int seconds, long stepMillis, UnaryOperator<Sample> tamper) {
        for (long passed = 0; passed < seconds * 1000L; passed += stepMillis) {
            pass(stepMillis);
            deliver(tamper.apply(sample()), 0);
        }
        return this;
    }

    /** Runs until the next EVICT, and fails if none comes in three minutes. */
    public Decision untilEviction() {
        int before = evictions().size();
        for (int second = 0; second < 180 && evictions().size() == before; second++) {
            run(1);
        }
        assertThat(evictions()).as("after %s and %s", decisions, reasons).hasSizeGreaterThan(before);
        return evictions().get(before);
    }

    public void pass(long millis) {
        node.advance(millis);
        timeMillis += millis;
    }

    public void deliver(Sample sample, long delayMillis) {
        Engine.Step step = Engine.step(policy, state, new Logged<>(0, offset++, timeMillis + delayMillis, sample));
        state = step.state();
        decisions.addAll(step.decisions());
        step.decisions().forEach(decision -> decision.orders().forEach(this::obey));
        step.restraints().forEach(restraint -> reasons.add(restraint.reason()));
    }

    public List<Decision> evictions() {
        return of(Kind.EVICT);
    }

    public List<Kind> kinds() {
        return decisions.stream().map(Decision::kind).distinct().toList();
    }

    public static List<String> names(Decision decision) {
        return decision.candidates().stream()
                .map(candidate -> candidate.pod().name())
                .toList();
    }

    public static PassedOver passed(Decision decision, String name) {
        return decision.passedOver().stream()
                .filter(each -> each.pod().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** On a NUMA node of 64 GiB, this pod is past its fence in its seventh second, and can grow for half a minute more. */
    public static void leakAtTheReserve(ModelNode node) {
        long headroomBytes = node.sample(false).numaNodes().get(0).headroomBytes();
        node.pod("leaker").boundTo(0).holds(0, headroomBytes - 760 * MIB).grows(18 * MIB);
    }
}
