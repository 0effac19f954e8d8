package dev.spillway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Order;
import dev.spillway.model.RemedyKind;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.orders.OrderMaps;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.PodFields;
import dev.spillway.policy.pods.RequestArithmetic;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemedyObjectionsTest {
    private static final Policy GENTLE = PolicyFiles.load("gentle").base();

    private static PodBuilder pod() {
        return Pods.named("apps", "p", "n");
    }

    private static Optional<String> objection(RemedyKind kind, PodBuilder pod) {
        return GENTLE.objectionTo(kind, Facts.of(pod.build()));
    }

    private static PodBuilder asking(String resource) {
        return pod().editSpec()
                .editFirstContainer()
                .withNewResources()
                .addToLimits(resource, new Quantity("1"))
                .endResources()
                .endContainer()
                .endSpec();
    }

    @ParameterizedTest
    @EnumSource
    void aRemedyNeedsThePolicyAndStopsAtAProtectionOrItsOwnOptOut(RemedyKind kind) {
        assertThat(objection(kind, pod())).isEmpty();
        assertThat(PolicyFiles.load("katalyst").base().objectionTo(kind, Facts.of(pod().build())))
                .get()
                .asString()
                .contains("switched off");
        assertThat(objection(
                        kind,
                        pod().editMetadata()
                                .addToAnnotations(Annotations.PROTECT, "true")
                                .endMetadata()))
                .isPresent();
        assertThat(objection(
                                kind,
                                pod().editMetadata()
                                        .addToAnnotations(Annotations.HOLD, "false")
                                        .endMetadata())
                        .isPresent())
                .isEqualTo(kind == RemedyKind.HOLD);
        assertThat(objection(
                                kind,
                                pod().editMetadata()
                                        .addToAnnotations(Annotations.MOVE, " False")
                                        .endMetadata())
                        .isPresent())
                .isEqualTo(kind == RemedyKind.MOVE);
    }

    @Test
    void aPodThatIsTiedToItsNumaNodesMayBeHeldButNotMoved() {
        assertThat(List.of(
                        asking("nvidia.com/gpu"),
                        asking("hugepages-2Mi"),
                        Pods.requesting(pod(), "1Gi", "2", true),
                        pod().editSpec()
                                .addNewResourceClaim()
                                .withName("gpu")
                                .endResourceClaim()
                                .endSpec(),
                        pod().editMetadata()
                                .addToAnnotations(Annotations.NUMA_NODES, "0")
                                .endMetadata()))
                .allSatisfy(pod -> {
                    assertThat(GENTLE.objectionTo(
                                    RemedyKind.MOVE,
                                    Facts.of(
                                            PodFields.keep(List.of(pod.build())).get(0))))
                            .isPresent();
                    assertThat(objection(RemedyKind.HOLD, pod)).isEmpty();
                });
        assertThat(List.of(
                        asking(RequestArithmetic.RECLAIMED_MEMORY),
                        asking("kubernetes.io/batch-cpu"),
                        Pods.requesting(pod(), "1Gi", "500m", true)))
                .allSatisfy(pod -> assertThat(objection(RemedyKind.MOVE, pod)).isEmpty());
    }

    @Test
    void ordersSurviveTheirConfigMapAndAnEntryThatIsNoOrderIsLeftOut() {
        Order order = new Order("uid", RemedyKind.MOVE, 0, List.of(1, 2), 5, "d", 9, 120);
        ConfigMap map = OrderMaps.write("n", List.of(order), null);
        map.getData()
                .putAll(Map.of(
                        "hold.other",
                        map.getData().get("move.uid"),
                        "hold.a",
                        "{",
                        "hold.b",
                        "null",
                        "hold.c",
                        "{\"uid\": \"c\", \"kind\": \"HOLD\"}"));

        assertThat(OrderMaps.read(map)).containsExactly(order);
        assertThat(OrderMaps.name("n".repeat(253))).hasSizeLessThan(254).isNotEqualTo(OrderMaps.name("n".repeat(252)));
    }
}
