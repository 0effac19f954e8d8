package dev.spillway.cli.advise;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyTest {
    private final Survey survey = new Survey(Set.of());
    private final ModelNode node = new ModelNode("node", 2, 64 * GIB);
    private final ModelPod pod =
            node.pod("app-1").ownedBy("Deployment", "app").requests(GIB).boundTo(0);
    private UnaryOperator<Sample> edit = sample -> sample;

    private List<Advice> after(int minutes, IntToLongFunction heldBytes) {
        for (int minute = 0; minute < minutes; minute++) {
            pod.holds(0, heldBytes.applyAsLong(minute));
            node.advance(60_000);
            survey.add(new Logged<>(0, minute, node.uptimeMillis(), edit.apply(node.sample(true))));
        }
        return survey.advice();
    }

    @Test
    void aPlateauGetsARequestALittleAboveItAndACommand() {
        assertThat(after(60, minute -> Math.min(minute, 20) * 100 * MIB))
                .singleElement()
                .satisfies(advice -> {
                    assertThat(advice.suggestedRequestBytes()).isBetween(2001 * MIB, 2300 * MIB);
                    assertThat(advice.littleData()).isTrue();
                    assertThat(advice.command())
                            .startsWith("kubectl -n apps patch deployment app -p '")
                            .contains("\"name\":\"main\"");
                });
    }

    @Test
    void aSawtoothIsAPlateauAtItsPeak() {
        assertThat(after(1440, minute -> 2 * GIB + minute % 7 * 200 * MIB))
                .singleElement()
                .satisfies(advice -> {
                    assertThat(advice.suggestedRequestBytes()).isGreaterThan(2 * GIB + 1200 * MIB);
                    assertThat(advice.littleData()).isFalse();
                });
    }

    @Test
    void aLeakUnderASawtoothGetsNoRequest() {
        assertThat(after(1440, minute -> 2 * GIB + minute % 7 * 200 * MIB + minute * MIB))
                .singleElement()
                .satisfies(advice -> {
                    assertThat(advice.change()).isEqualTo(Advice.Change.MEND_LEAK);
                    assertThat(advice.suggestedRequestBytes()).isNull();
                    assertThat(advice.patch()).isNull();
                });
    }

    @Test
    void aPodThatAFullNodeStoppedHasNotLevelledOff() {
        assertThat(after(120, minute -> Math.min(minute, 63) * GIB))
                .extracting(Advice::change)
                .containsExactly(Advice.Change.MEND_LEAK);
    }

    @Test
    void aRequestIsLoweredOnlyOnMostOfADay() {
        pod.requests(8 * GIB);

        assertThat(after(600, minute -> GIB)).isEmpty();
        assertThat(after(700, minute -> GIB)).extracting(Advice::change).containsExactly(Advice.Change.LOWER_REQUEST);
    }

    @Test
    void aGuaranteedPodKeepsItsRequestAndSoItsClass() {
        pod.requests(8 * GIB);
        edit = sample -> Records.edited(
                sample, Sample.class, json -> json.withObject("/pods/0/facts").put("qosClass", "GUARANTEED"));

        assertThat(after(1300, minute -> GIB)).isEmpty();
    }

    @Test
    void aPodThatWasKilledUnderItsRequestIsToBeWatched() {
        pod.requests(8 * GIB);
        after(1300, minute -> GIB);
        pod.oomKill();

        assertThat(after(5, minute -> GIB)).extracting(Advice::change).containsExactly(Advice.Change.WATCH);
    }

    @Test
    void aPodThatWasSeenForSecondsIsNotCalledALeak() {
        for (int second = 0; second < 10; second++) {
            pod.holds(0, 2 * GIB + second * 100 * MIB);
            node.advance(1_000);
            survey.add(new Logged<>(0, second, node.uptimeMillis(), node.sample(true)));
        }

        assertThat(survey.advice()).singleElement().satisfies(advice -> {
            assertThat(advice.change()).isEqualTo(Advice.Change.TOO_LITTLE_DATA);
            assertThat(advice.advice()).isEqualTo("It was seen for 9 s, which is too little to advise on.");
        });
    }

    @Test
    void samplesOfAnEarlierCollectorGetNumbersAndNoPatch() {
        edit = sample -> Records.edited(
                sample, Sample.class, json -> json.withObject("/pods/0/facts").putNull("spec"));

        assertThat(after(60, minute -> 2 * GIB)).singleElement().satisfies(advice -> {
            assertThat(advice.suggestedRequestBytes()).isEqualTo(2256 * MIB);
            assertThat(advice.patch()).isNull();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "Job, backup-29000100, CronJob/backup",
        "Job, migrate-20260301, Job/migrate-20260301",
        "ReplicaSet, shop-6d4b, Rollout/shop",
        "Node, node, StaticPod/etcd",
        "Cluster, pg, Cluster/pg"
    })
    void ownersAreFollowedToTheTop(String kind, String name, String top) {
        Workload workload = Workload.of(
                node.pod("etcd-node")
                        .ownedBy(kind, name)
                        .labelled("rollouts-pod-template-hash", "6d4b")
                        .facts(),
                "node");

        assertThat(workload.kind() + "/" + workload.name()).isEqualTo(top);
    }

    @Test
    void aNameThatAShellWouldRunGetsNoCommand() {
        pod.ownedBy("Deployment", "app;reboot");

        assertThat(after(60, minute -> 2 * GIB))
                .singleElement()
                .satisfies(advice -> assertThat(advice.command()).isNull());
    }

    @Test
    void aNodeIsListedWhenItsBoundPodsArePromisedMoreThanTheirNumaNodeAndLeaveTheOtherEmpty() {
        pod.requests(70 * GIB);
        after(10, minute -> 55 * GIB);

        assertThat(survey.findings(PolicyFiles.load("default")))
                .extracting(finding -> finding.problem() + " " + finding.scope())
                .containsExactly("PROMISED_TOO_MUCH NUMA 0", "LOPSIDED NUMA 0");
    }
}
