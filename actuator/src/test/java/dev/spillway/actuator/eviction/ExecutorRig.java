package dev.spillway.actuator.eviction;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.actuator.remedy.RemedyExecutor;
import dev.spillway.model.Candidate;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaCapacity;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Carries out decisions for the node "node" on a scripted cluster and a journal in memory. */
abstract class ExecutorRig {
    static final long START_MILLIS = 1_000_000;
    private static final PolicySet DEFAULT = PolicyFiles.load("default");

    final MemoryJournal journal = new MemoryJournal(START_MILLIS);
    final ScriptedCluster cluster = new ScriptedCluster();
    final Fleet fleet = new Fleet();
    boolean enforce = true;
    Announcer announcer = new Announcer(cluster, false);
    Confirmation confirmation = Confirmation.TRUSTING;
    private PolicySet policy = DEFAULT;
    private int decisions;

    void policy(String yaml) {
        policy = PolicyFiles.parse(yaml, "test");
    }

    void pass(long millis) {
        journal.advance(Duration.ofMillis(millis));
    }

    /** Gives the cluster another node, with room for any pod. */
    void roomElsewhere() {
        cluster.nodes.add(new NodeView("other", NodeFacts.NONE, true, false, List.of(), 64 * GIB, 32_000, 110));
        fleet.add(new Logged<>(
                0,
                0,
                journal.nowMillis(),
                new Capacity("other", 1, 0, 0, 0, 0, List.of(new NumaCapacity(0, 32 * GIB, 16, null)))));
    }

    static PodBuilder pod(String name) {
        return Pods.named("apps", name, "node");
    }

    static PodBuilder replicated(PodBuilder pod) {
        return pod.editMetadata()
                .addNewOwnerReference()
                .withKind("ReplicaSet")
                .withName("web")
                .withController(true)
                .endOwnerReference()
                .endMetadata();
    }

    static PodBuilder terminating(PodBuilder pod, long graceSeconds) {
        return pod.editMetadata()
                .withDeletionTimestamp("1970-01-01T00:00:00Z")
                .withDeletionGracePeriodSeconds(graceSeconds)
                .endMetadata();
    }

    static PodBuilder optedOut(PodBuilder pod) {
        return pod.editMetadata().addToAnnotations(Annotations.PROTECT, "true").endMetadata();
    }

    Candidate cause(PodBuilder pod) {
        return Records.candidate(cluster.put(pod), true);
    }

    Candidate bystander(PodBuilder pod) {
        return Records.candidate(cluster.put(pod), false);
    }

    /** For one GiB, which any one candidate relieves. */
    Decision decision(Candidate... candidates) {
        return Records.evict("d" + decisions++, "node", journal.nowMillis(), candidates);
    }

    static Decision edited(Decision decision, Consumer<ObjectNode> change) {
        return Records.edited(decision, Decision.class, change);
    }

    static Decision needing(int gibibytes, Decision decision) {
        return edited(decision, json -> json.put("bytesToFree", gibibytes * GIB));
    }

    /** What that decision adds to the journal, intents left out. Only the final record may end the decision, and it must. */
    List<Outcome> outcomes(Decision decision) {
        int before = journal.records().size();
        ActuatorContext context =
                new ActuatorContext(cluster, journal, fleet, () -> policy, enforce, announcer, confirmation);
        (decision.kind().isRemedy()
                        ? RemedyExecutor.execute(context, decision)
                        : DecisionExecutor.execute(context, decision))
                .block();
        List<Outcome> outcomes = journal.records().stream()
                .skip(before)
                .map(Logged::value)
                .filter(outcome -> outcome.decisionId().equals(decision.id())
                        && !outcome.result().isIntent())
                .toList();
        for (int i = 0; i < outcomes.size(); i++) {
            assertThat(outcomes.get(i).last()).as("last in %s", outcomes.get(i)).isEqualTo(i == outcomes.size() - 1);
        }
        return outcomes;
    }

    List<Result> results(Decision decision) {
        return outcomes(decision).stream().map(Outcome::result).toList();
    }

    List<Result> recorded() {
        return journal.records().stream().map(record -> record.value().result()).toList();
    }
}
