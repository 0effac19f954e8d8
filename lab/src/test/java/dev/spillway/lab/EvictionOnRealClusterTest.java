package dev.spillway.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.IntentReconciler;
import dev.spillway.actuator.kube.EvictionApi;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Candidate;
import dev.spillway.model.Capacity;
import dev.spillway.model.Decision;
import dev.spillway.model.FitSummary;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Annotations;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.events.v1.Event;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** One decision at a time against a real API server, on a clock that the test moves. */
class EvictionOnRealClusterTest extends ActuatorRig {
    @Test
    void anEvictionIsWrittenAheadCappedInGraceAndAnnounced() {
        Decision decision = decision(
                run(pod("a").editSpec().withTerminationGracePeriodSeconds(900L).endSpec(), true), run(pod("b"), false));
        assertThat(results(decision)).containsExactly(Result.EVICTED);
        assertThat(journal.records().get(0).value().result()).isEqualTo(Result.INTENT);
        assertThat(terminating()).containsExactly("a");
        assertThat(plane.admin()
                        .pods()
                        .inNamespace(namespace)
                        .withName("a")
                        .get()
                        .getMetadata()
                        .getDeletionGracePeriodSeconds())
                .isEqualTo(60);
        assertThat(events(namespace))
                .singleElement()
                .satisfies(event -> assertThat(event.getNote()).contains(decision.id(), "running out"));
        assertThat(events("default"))
                .anyMatch(event -> event.getRegarding().getName().equals(node));
        assertThat(execute(decision)).as("a second delivery").isEmpty();
    }

    @Test
    void aForgedDecisionEvictsNothingAndIsAudited() {
        Candidate guarded = run(
                pod("guarded")
                        .editMetadata()
                        .addToAnnotations(Annotations.PROTECT, "true")
                        .endMetadata(),
                false);
        Candidate far = run(Pods.named(namespace, "far", "another-node"), false);
        assertThat(results(decision(guarded, far, run(pod("after"), false))))
                .containsExactly(Result.PROTECTED, Result.WRONG_NODE);
        assertThat(results(decision(Records.candidate(new PodRef("u", namespace, "../../nodes/x", "w"), true))))
                .containsExactly(Result.INVALID);
        assertThat(results(Records.evict("future", node, journal.nowMillis() + 3_600_000, run(pod("c"), true))))
                .containsExactly(Result.INVALID);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void aReplacementOnTheSameNodeIsEvictedAtGrowingGapsThenGivenUpOnWithOneWarning() {
        policy = "budgets: {node: {evictions: 99}, workload: {evictions: 99}}";
        Candidate replica = null;
        for (int step = 0; step < 180; step++) {
            if (replica == null) {
                replica = run(
                        pod("web-" + step)
                                .editMetadata()
                                .addNewOwnerReference()
                                .withController(true)
                                .withApiVersion("v1")
                                .withKind("Job")
                                .withName("web")
                                .withUid("u")
                                .endOwnerReference()
                                .endMetadata(),
                        true);
            }
            replica = results(decision(replica)).contains(Result.EVICTED) ? null : replica;
            journal.advance(Duration.ofSeconds(20));
        }
        assertThat(terminating()).containsExactlyInAnyOrder("web-0", "web-1", "web-4", "web-10", "web-22");
        assertThat(events(namespace))
                .filteredOn(event -> event.getReason().equals("EvictionAbandoned"))
                .hasSize(1);
    }

    @Test
    void aPodWithNowhereToGoIsRecordedOrPassedOver() {
        String spare = Fixtures.unique("spare");
        plane.node(spare, Map.of());
        Tools.await(
                "the spare node",
                () -> cluster.nodes().stream().anyMatch(view -> view.name().equals(spare)));
        fleet.add(new Logged<>(0, 0, journal.nowMillis(), new Capacity(spare, 0, 0, 0, 0, 0, List.of())));
        Candidate tied = run(pod("a").editSpec().addToNodeSelector("only", node).endSpec(), false);
        policy = "nodeFit: require";
        assertThat(execute(decision(tied, run(pod("b"), false))))
                .extracting(Outcome::result, outcome -> outcome.fit().examples())
                .containsExactly(tuple(Result.NO_FIT, List.of()), tuple(Result.EVICTED, List.of(spare)));
        policy = "nodeFit: record";
        journal.advance(Duration.ofSeconds(20));
        assertThat(execute(decision(tied)))
                .extracting(Outcome::result, Outcome::fit)
                .containsExactly(tuple(Result.EVICTED, new FitSummary(1, 0, List.of())));
    }

    @Test
    void aRefusalMovesOnAndNothingIsDeleted() {
        Candidate a = run(pod("a"), false);
        guard("a");
        assertThat(results(decision(a))).containsExactly(Result.BLOCKED_BY_PDB);
        assertThat(events(namespace)).extracting(Event::getReason).containsExactly("EvictionBlocked");
        assertThat(results(decision(a, run(pod("b"), false)))).containsExactly(Result.BLOCKED_BY_PDB, Result.EVICTED);
        assertThat(terminating()).containsExactly("b");
    }

    @Test
    void aBlockedCauseEndsTheWalk() {
        Decision decision = decision(run(pod("cause"), true), run(pod("b"), false), run(pod("c"), false));
        guard("cause");
        assertThat(results(decision)).containsExactly(Result.BLOCKED_BY_PDB);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void aStaleUidIsNeverPostedEvenIfThePodIsReplacedAfterTheIntent() {
        Candidate first = run(pod("web-0"), true);
        onEviction((pod, request) -> org.assertj.core.api.Assertions.fail("posted"));
        afterIntent(() -> {
            plane.admin()
                    .pods()
                    .inNamespace(namespace)
                    .withName("web-0")
                    .withGracePeriod(0)
                    .delete();
            run(pod("web-0"), true);
        });
        assertThat(results(decision(first))).containsExactly(Result.ALREADY_GONE);
        assertThat(results(decision(first))).containsExactly(Result.ALREADY_GONE);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void dryRunConsultsBudgetsCountsAPodOncePerEpisodeAndChangesNothing() {
        enforce = false;
        policy = "taint: {enabled: true, maxShare: 100%}";
        Decision decision = decision(run(pod("a"), false), run(pod("b"), false));
        guard("a");
        assertThat(execute(decision))
                .extracting(Outcome::result, Outcome::dryRun)
                .containsExactly(tuple(Result.BLOCKED_BY_PDB, true), tuple(Result.EVICTED, true));
        assertThat(results(Records.edited(decision, Decision.class, json -> json.put("id", "repeat"))))
                .containsExactly(Result.ALREADY_COVERED);
        assertThat(terminating()).isEmpty();
        assertThat(events(namespace)).isEmpty();
        assertThat(plane.admin().nodes().withName(node).get().getSpec().getTaints())
                .isEmpty();
        enforce = true;
        policy = "budgets: {cluster: {evictions: 1}}";
        assertThat(results(decision(decision.candidates().get(1))))
                .as("dry-run spent no real budget")
                .containsExactly(Result.EVICTED);
    }

    @Test
    void eachAnswerIsItsOwnOutcomeAfterOneRequest() throws IOException {
        Candidate twice = run(pod("twice"), false);
        guard("twice");
        guard("twice");
        AtomicInteger requests = new AtomicInteger();
        Cluster withoutRights = connectAs("ranker");
        onEviction((pod, request) ->
                requests.incrementAndGet() == 2 ? withoutRights.evict(pod, 1, false, "d") : request.get());
        Decision decision = decision(twice, run(pod("b"), false), run(pod("c"), false));
        plane.admin().namespaces().withName(namespace).delete();
        Tools.await(
                "the namespace to refuse",
                () -> new EvictionApi(plane.admin())
                                .evict(decision.candidates().get(2).pod(), 1, true, "d")
                                .result()
                        == Result.NAMESPACE_TERMINATING);
        assertThat(results(decision))
                .containsExactly(Result.NAMESPACE_TERMINATING, Result.FORBIDDEN, Result.NAMESPACE_TERMINATING);
        assertThat(requests).hasValue(3);
    }

    @Test
    void severalBudgetsAreTheirOwnOutcomeAndAnAdmissionDenialEndsTheWalk() {
        Decision decision = decision(run(pod("twice"), false), run(pod("denied"), false), run(pod("c"), false));
        guard("twice");
        guard("twice");
        plane.admin()
                .load(new ByteArrayInputStream(
                        """
                {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: deny}, spec: {validations: [{expression: "request.name != 'denied'"}],
                 matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}]}}}
                ---
                {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: deny}, spec: {policyName: deny, validationActions: [Deny]}}
                """.replaceAll("(?m)^\\{", "# YAML\n{").getBytes(UTF_8)))
                .create();
        Tools.await(
                "the admission policy",
                () -> cluster.evict(decision.candidates().get(1).pod(), 1, true, "d")
                                .result()
                        != Result.EVICTED);
        assertThat(results(decision)).containsExactly(Result.MULTIPLE_PDBS, Result.DENIED_BY_WEBHOOK);
    }

    @Test
    void thePodIsReadAfreshSoALateOptOutHolds() {
        Decision decision = decision(run(pod("a"), true));
        afterIntent(() -> protect("a"));
        assertThat(results(decision)).containsExactly(Result.PROTECTED);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void throttlingIsObeyedWhileTheDecisionStands() {
        Deque<Integer> waitSeconds = new ArrayDeque<>(List.of(60, 7));
        onEviction((pod, request) -> waitSeconds.isEmpty()
                ? request.get()
                : new Cluster.Answer(Result.THROTTLED, "", Duration.ofSeconds(waitSeconds.remove())));
        Candidate a = run(pod("a"), false);
        long startMillis = journal.nowMillis();
        assertThat(results(decision(a, run(pod("b"), false)))).containsExactly(Result.THROTTLED);
        assertThat(results(decision(a))).containsExactly(Result.THROTTLED, Result.EVICTED);
        assertThat(journal.nowMillis() - startMillis).isEqualTo(7_000);
    }

    @Test
    void anUnansweredRequestCountsAsAnEvictionUntilThePodIsReadAgain() {
        Cluster real = cluster;
        onEviction((pod, request) -> new Cluster.Answer(Result.UNKNOWN, "timed out"));
        Candidate b = run(pod("b"), false);
        assertThat(results(decision(run(pod("a"), false), b))).containsExactly(Result.UNKNOWN);
        cluster = real;
        journal.advance(Duration.ofSeconds(20));
        assertThat(results(decision(b))).containsExactly(Result.ALREADY_COVERED);
        IntentReconciler reconciler = new IntentReconciler(cluster, journal);
        reconciler.run();
        reconciler.run();
        assertThat(results(decision(b))).containsExactly(Result.EVICTED);
    }

    @Test
    void shorteningAVictimsGraceCostsNoBudgetAndSparesGuaranteedPods() {
        policy = "budgets: {node: {evictions: 2}}";
        for (Candidate victim : List.of(run(pod("a"), true), run(Pods.requesting(pod("g"), "1Gi", "1", true), true))) {
            journal.advance(Duration.ofSeconds(11));
            execute(decision(victim));
            execute(Records.edited(
                    decision(victim),
                    Decision.class,
                    json -> json.put("urgent", true).withObject("/candidates/0").put("shortenGrace", true)));
        }
        assertThat(plane.admin().pods().inNamespace(namespace).list().getItems())
                .extracting(pod -> pod.getMetadata().getDeletionGracePeriodSeconds())
                .containsExactly(3L, 30L);
    }

    @Test
    void aDecisionsGraceCapHoldsDownToTheUrgentOneAndSparesGuaranteedPods() {
        policy = "budgets: {node: {evictions: 9}}";
        Map<Candidate, Integer> capSeconds = Map.of(
                run(pod("a"), true),
                12,
                run(pod("b"), true),
                0,
                run(pod("c"), true),
                500,
                run(Pods.requesting(pod("g"), "1Gi", "1", true), true),
                12);
        capSeconds.forEach((victim, seconds) -> {
            journal.advance(Duration.ofSeconds(11));
            execute(Records.edited(decision(victim), Decision.class, json -> json.put("graceCapSeconds", seconds)));
        });
        assertThat(plane.admin().pods().inNamespace(namespace).list().getItems())
                .extracting(pod -> pod.getMetadata().getDeletionGracePeriodSeconds())
                .containsExactly(12L, 3L, 30L, 30L);
    }

    @Test
    void aDecisionThatWaitedHasThatMuchLessGraceToGive() {
        Decision decision =
                Records.edited(decision(run(pod("a"), true)), Decision.class, json -> json.put("graceCapSeconds", 25));
        journal.advance(Duration.ofSeconds(15));
        assertThat(execute(decision)).extracting(Outcome::graceSeconds).containsOnly(10L);
    }

    private void protect(String name) {
        plane.admin()
                .pods()
                .inNamespace(namespace)
                .withName(name)
                .edit(pod -> new PodBuilder(pod)
                        .editMetadata()
                        .addToAnnotations(Annotations.PROTECT, "true")
                        .endMetadata()
                        .build());
    }

    @Test
    void pauseIsAuditedNeverQueuedAndUnreadableMeansPaused() throws IOException {
        Decision decision = decision(run(pod("a"), true));
        assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), "pause", "--reason=drill")
                        .exitCode())
                .isZero();
        List<Outcome> paused = execute(decision);
        assertThat(Fixtures.spillwayAs(plane.adminKubeconfig(), "resume").out()).contains("Resumed");
        assertThat(paused)
                .extracting(Outcome::result, Outcome::detail)
                .containsExactly(tuple(Result.PAUSED, "paused: drill"));
        assertThat(execute(decision)).isEmpty();
        assertThat(connectAs("ranker").pause().orElseThrow()).contains("cannot be read");
        assertThat(results(decision(decision.candidates().get(0)))).containsExactly(Result.EVICTED);
    }

    @Test
    void enforcementCanBeLimitedToNamespacesOrNodesAndYoungPodsSpared() {
        Candidate a = run(pod("a"), true);
        for (String limit : List.of(
                "enforcement: {namespaces: [other]}", "enforcement: {nodeSelector: {matchLabels: {only: other}}}")) {
            policy = limit;
            assertThat(execute(decision(a))).extracting(Outcome::dryRun).containsExactly(true);
        }
        policy = "protections: {minPodAge: 1m}";
        assertThat(results(decision(a))).containsExactly(Result.TOO_YOUNG);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void namespaceAndWorkloadBudgetsSlideAndTheBreakerOpensWhenManyNodesReport() {
        policy = "budgets: {namespace: {evictions: 1, per: 1m}}\nbreaker: {minNodes: 3, share: 0%}";
        IntFunction<Decision> onNode = i -> Records.evict(
                Fixtures.unique("d"),
                node + "-" + i,
                journal.nowMillis(),
                run(Pods.named(namespace, Fixtures.unique("p"), node + "-" + i), true));
        assertThat(results(onNode.apply(1))).containsExactly(Result.EVICTED);
        assertThat(results(onNode.apply(2))).containsExactly(Result.BUDGET_EXCEEDED);
        journal.advance(Duration.ofSeconds(61));
        assertThat(results(onNode.apply(2))).containsExactly(Result.EVICTED);
        assertThat(results(onNode.apply(3))).containsExactly(Result.BREAKER_OPEN);
    }
}
