package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.actuator.eviction.FollowUps;
import dev.spillway.actuator.eviction.ResizeExecutor;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.LimitReport;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Pods;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.events.v1.Event;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The engine's decisions at a container's limit of 1000 MiB, carried out on a real API server. The test plays the kubelet. */
class OwnLimitOnRealClusterTest extends ActuatorRig {
    private String allowing(String more) {
        return "ownLimit: {resizeNamespaces: [%1$s], evictNamespaces: [%1$s], %2$s}".formatted(namespace, more);
    }

    @BeforeEach
    void allow() {
        policy = allowing("");
    }

    /** The shared chart was installed without resizes, so this adds the one rule that it would have. */
    private void grantTheRight() throws Exception {
        plane.admin()
                .resource(new RoleBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName("resize")
                        .endMetadata()
                        .addNewRule()
                        .withApiGroups("")
                        .withResources("pods/resize")
                        .withVerbs("patch")
                        .endRule()
                        .build())
                .create();
        plane.admin()
                .resource(new RoleBindingBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName("resize")
                        .endMetadata()
                        .withNewRoleRef("rbac.authorization.k8s.io", "Role", "resize")
                        .addNewSubject("", "ServiceAccount", "spillway-actuator", "spillway")
                        .build())
                .create();
        Cluster.LivePod probe = Cluster.LivePod.of(start(limited("probe", false)));
        Tools.await(
                "the right to resize",
                () -> cluster.resize(probe.facts(), probe.limited().get("main"), 1001 * MIB, true)
                                .result()
                        == Result.RESIZED);
    }

    private PodBuilder limited(String name, boolean guaranteed) {
        return Pods.requesting(pod(name), "1000Mi", "1", guaranteed)
                .editMetadata()
                .addToAnnotations(Annotations.MEMORY_CEILING, "2Gi")
                .endMetadata()
                .editSpec()
                .editFirstContainer()
                .editResources()
                .addToLimits("memory", new Quantity("1000Mi"))
                .endResources()
                .endContainer()
                .endSpec();
    }

    private Pod start(PodBuilder pod) {
        return plane.run(pod.build());
    }

    /** What the engine decides when told that the pod has opted in, whether or not it has. */
    private Decision decide(Pod pod, long fencedSeconds) {
        ModelNode model = new ModelNode(node, 1, 64 * GIB);
        model.advance(journal.records().size());
        model.pod(pod.getMetadata().getName(), pod.getMetadata().getUid())
                .in(namespace)
                .holds(0, 940 * MIB)
                .annotated(Annotations.MEMORY_CEILING, "2Gi")
                .annotated(Annotations.AT_LIMIT, "evict");
        LimitReport report = new LimitReport(
                pod.getMetadata().getUid(),
                "main",
                1000 * MIB,
                940 * MIB,
                60 * MIB,
                60_000,
                null,
                false,
                false,
                0L,
                1000 * fencedSeconds);
        List<Decision> decisions = Engine.step(
                        PolicyFiles.parse(allowing(""), "policy"),
                        NodeState.EMPTY,
                        new Logged<>(
                                0, 0, journal.nowMillis(), model.sample(true).withLimits(List.of(report))))
                .decisions();
        Codec<Decision> codec = new Codec<>(RecordType.DECISION, "decisions", null);
        return codec.decode(codec.encode(decisions.get(decisions.size() - 1)));
    }

    private Outcome carryOut(Decision decision) {
        PolicySet parsed = PolicyFiles.parse(policy, "policy");
        ResizeExecutor.execute(new ActuatorContext(cluster, journal, fleet, () -> parsed, enforce), decision)
                .block();
        return journal.records().get(journal.records().size() - 1).value();
    }

    private Outcome resize(Pod pod) {
        return carryOut(decide(pod, 0));
    }

    private String memoryOf(Pod pod) {
        ResourceRequirements resources = plane.admin()
                .resource(pod)
                .get()
                .getSpec()
                .getContainers()
                .get(0)
                .getResources();
        return resources.getRequests().get("memory") + " to "
                + resources.getLimits().get("memory");
    }

    @Test
    void aLimitIsRaisedOnceWithItsIntentFirstAndARequestOnlyToStayGuaranteed() throws Exception {
        Pod burstable = start(limited("burstable", false));
        assertThat(resize(burstable).result()).as("without the right").isEqualTo(Result.FORBIDDEN);
        grantTheRight();
        Pod guaranteed = start(limited("guaranteed", true));
        Decision decision = decide(burstable, 0);

        carryOut(decision);
        carryOut(decision);
        resize(burstable);
        resize(guaranteed);

        assertThat(journal.records().stream()
                        .skip(2)
                        .map(record -> record.value().result()))
                .containsExactly(
                        Result.ORDER_INTENT,
                        Result.RESIZED,
                        Result.ALREADY_COVERED,
                        Result.ORDER_INTENT,
                        Result.RESIZED);
        assertThat(memoryOf(burstable)).isEqualTo("1000Mi to 1250Mi");
        assertThat(memoryOf(guaranteed)).isEqualTo("1250Mi to 1250Mi");
        assertThat(events(namespace))
                .extracting(Event::getReason)
                .containsExactlyInAnyOrder("MemoryLimitNotRaised", "MemoryLimitRaised", "MemoryLimitRaised");
        assertThat(journal.ledger().snapshot(Long.MAX_VALUE, "other", 0).pressedNodes())
                .as("for the breaker")
                .isEqualTo(1);
    }

    @Test
    void aDryRunChangesNothingAndHasABudgetOfItsOwn() throws Exception {
        grantTheRight();
        policy = allowing("budgets: {node: {resizes: 1}}");
        Pod first = start(limited("first", false));
        Pod second = start(limited("second", false));
        enforce = false;
        assertThat(resize(first)).matches(outcome -> outcome.dryRun() && outcome.result() == Result.RESIZED);
        assertThat(memoryOf(first)).isEqualTo("1000Mi to 1000Mi");

        enforce = true;
        assertThat(resize(first).result()).isEqualTo(Result.RESIZED);
        journal.restart();
        assertThat(resize(second).result()).isEqualTo(Result.BUDGET_EXCEEDED);
        journal.advance(Duration.ofMinutes(10));
        assertThat(resize(second).result()).isEqualTo(Result.RESIZED);
    }

    @Test
    void aQuotaAndTheKubeletsAnswersAreOutcomesWithTheirReasons() throws Exception {
        grantTheRight();
        Pod pod = start(limited("a", false));
        Map<String, Quantity> full = Map.of("limits.memory", new Quantity("2000Mi"));
        ResourceQuota quota = plane.admin()
                .resource(new ResourceQuotaBuilder()
                        .withNewMetadata()
                        .withNamespace(namespace)
                        .withName("quota")
                        .endMetadata()
                        .withNewSpec()
                        .withHard(full)
                        .endSpec()
                        .build())
                .create();
        plane.admin()
                .resource(new ResourceQuotaBuilder(quota)
                        .withNewStatus()
                        .withHard(full)
                        .withUsed(full)
                        .endStatus()
                        .build())
                .updateStatus();
        enforce = false;
        policy = allowing("budgets: {node: {resizes: 9999}, cluster: {resizes: 9999}}");
        Tools.await("the quota", () -> resize(pod).result() == Result.OVER_QUOTA);
        enforce = true;
        assertThat(resize(pod).detail()).contains("exceeded quota", "limits.memory");

        Map.of("Deferred", Result.RESIZE_DEFERRED, "Infeasible", Result.RESIZE_INFEASIBLE)
                .forEach((reason, result) -> {
                    plane.admin()
                            .pods()
                            .inNamespace(namespace)
                            .withName("a")
                            .editStatus(now -> new PodBuilder(now)
                                    .editStatus()
                                    .withConditions()
                                    .addNewCondition()
                                    .withType("PodResizePending")
                                    .withStatus("True")
                                    .withReason(reason)
                                    .withMessage("no room")
                                    .endCondition()
                                    .endStatus()
                                    .build());
                    assertThat(resize(pod))
                            .matches(outcome -> outcome.result() == result
                                    && outcome.detail().endsWith("no room"));
                });
        assertThat(memoryOf(pod)).isEqualTo("1000Mi to 1000Mi");
    }

    @Test
    void theLivePodDecidesAndNotTheDecision() throws Exception {
        grantTheRight();
        List<Pod> pods = Stream.of(
                        limited("unasked", false)
                                .editMetadata()
                                .removeFromAnnotations(Annotations.MEMORY_CEILING)
                                .endMetadata(),
                        limited("lower", false)
                                .editMetadata()
                                .addToAnnotations(Annotations.MEMORY_CEILING, "1100Mi")
                                .endMetadata(),
                        limited("scaled", false)
                                .editMetadata()
                                .addToAnnotations(Annotations.VPA_CONTAINERS, "main")
                                .endMetadata(),
                        limited("restarts", false)
                                .editSpec()
                                .editFirstContainer()
                                .addNewResizePolicy("memory", "RestartContainer")
                                .endContainer()
                                .endSpec(),
                        limited("far", false)
                                .editSpec()
                                .withNodeName("another-node")
                                .endSpec())
                .map(this::start)
                .toList();

        assertThat(pods.stream().map(pod -> resize(pod).result()))
                .containsExactly(
                        Result.PROTECTED,
                        Result.PROTECTED,
                        Result.PROTECTED,
                        Result.RESIZE_INFEASIBLE,
                        Result.WRONG_NODE);
        assertThat(pods).allMatch(pod -> memoryOf(pod).equals("1000Mi to 1000Mi"));
    }

    @Test
    void aRequestCannotUndoALimitThatWasSetSinceThePodWasRead() throws Exception {
        grantTheRight();
        Pod pod = start(limited("a", false));
        Cluster.LivePod stale = Cluster.LivePod.of(pod);
        cluster.resize(stale.facts(), stale.limited().get("main"), 4 * GIB, false);

        assertThat(cluster.resize(stale.facts(), stale.limited().get("main"), 1250 * MIB, false)
                        .result())
                .isEqualTo(Result.RESIZE_INFEASIBLE);
        assertThat(memoryOf(pod)).isEqualTo("1000Mi to 4Gi");
    }

    @Test
    void anEvictionAtALimitNeedsTheLivePodsAnnotationAndGetsItsWholeGracePeriod() {
        Pod asked = start(limited("asked", false)
                .editMetadata()
                .addToAnnotations(Annotations.AT_LIMIT, "evict")
                .endMetadata()
                .editSpec()
                .withTerminationGracePeriodSeconds(300L)
                .endSpec());

        assertThat(results(decide(start(limited("unasked", false)), 20))).containsExactly(Result.PROTECTED);
        assertThat(execute(decide(asked, 20)))
                .singleElement()
                .extracting(Outcome::graceSeconds)
                .isEqualTo(300L);
        assertThat(terminating()).containsExactly("asked");
    }

    @Test
    void anEvictionThatWaitedBehindAResizeIsDropped() throws Exception {
        grantTheRight();
        Pod pod = start(limited("a", false)
                .editMetadata()
                .addToAnnotations(Annotations.AT_LIMIT, "evict")
                .endMetadata());

        assertThat(resize(pod).result()).isEqualTo(Result.RESIZED);
        assertThat(results(decide(pod, 20))).containsExactly(Result.ALREADY_COVERED);
        assertThat(terminating()).isEmpty();
    }

    @Test
    void aPodThatDidNotOptInGetsAnEventAndNothingElse() {
        Pod pod = start(limited("a", false)
                .editMetadata()
                .removeFromAnnotations(Annotations.MEMORY_CEILING)
                .endMetadata());
        ModelNode model = new ModelNode(node, 1, 64 * GIB);
        model.pod("a", pod.getMetadata().getUid()).in(namespace).holds(0, 940 * MIB);
        LimitReport report = new LimitReport(
                pod.getMetadata().getUid(),
                "main",
                1000 * MIB,
                940 * MIB,
                600 * MIB,
                600_000,
                null,
                true,
                false,
                null,
                null);
        PolicySet defaults = PolicyFiles.load("default");

        Engine.step(
                        defaults,
                        NodeState.EMPTY,
                        new Logged<>(
                                0, 0, journal.nowMillis(), model.sample(true).withLimits(List.of(report))))
                .decisions()
                .forEach(decision -> FollowUps.of(
                                new ActuatorContext(cluster, journal, fleet, () -> defaults, true), decision)
                        .block());

        assertThat(events(namespace)).singleElement().satisfies(event -> {
            assertThat(event.getReason()).isEqualTo("MemoryLimitAhead");
            assertThat(event.getNote()).contains("will reach its limit in about 60 s", "resources.limits.memory");
        });
        assertThat(journal.records()).isEmpty();
    }
}
