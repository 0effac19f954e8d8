package dev.spillway.actuator.eviction;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.actuator.kube.Events;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Result;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FollowUpsTest extends ExecutorRig {

    private Decision naming(Kind kind, PodRef... causes) {
        return edited(decision(), json -> {
            json.put("kind", kind.name());
            for (PodRef pod : causes) {
                json.withArray("causes")
                        .addPOJO(new Cause(
                                pod, GIB, 3 * GIB, new MemorySource("app", MemoryKind.SOCKET), PodState.RUNNING));
            }
        });
    }

    private void follow(Decision decision) {
        FollowUps.of(
                        new ActuatorContext(
                                cluster,
                                journal,
                                fleet,
                                () -> PolicyFiles.load("default"),
                                enforce,
                                announcer,
                                confirmation),
                        decision)
                .block();
    }

    @Test
    void anOwnerIsWarnedOfWhatGrewAndWhatToChange() {
        follow(naming(Kind.NO_USEFUL_VICTIM, cluster.put(pod("a"))));

        assertThat(Events.of(cluster.notices.get(0), Instant.EPOCH, ""))
                .hasSize(2)
                .allSatisfy(event -> {
                    assertThat(event.getType()).isEqualTo("Warning");
                    assertThat(event.getReason()).isEqualTo("MemoryShortage");
                    assertThat(event.getNote())
                            .contains(
                                    "cannot help",
                                    "socket buffers in the container \"app\"",
                                    "raise resources.requests.memory");
                });
    }

    @Test
    void aLeakersOwnerIsNotToldToRaiseARequest() {
        follow(naming(Kind.WARN, cluster.put(pod("a"))));

        assertThat(cluster.events).containsExactly("SLOW_LEAK a");
        assertThat(cluster.notices.get(0).message())
                .contains("No request mends")
                .doesNotContain("raise");
    }

    @Test
    void aCauseOutsideThePodsIsToldOnTheNode() {
        follow(naming(Kind.NO_USEFUL_VICTIM));

        assertThat(cluster.events).containsExactly("CANNOT_HELP node");
    }

    @Test
    void theSameThingIsSaidOnceInAPeriod() {
        PodRef pod = cluster.put(pod("a"));
        follow(naming(Kind.NO_USEFUL_VICTIM, pod));
        pass(Announcer.PERIOD.toMillis() - 1);
        follow(naming(Kind.NO_USEFUL_VICTIM, pod));
        assertThat(cluster.events).hasSize(1);

        pass(1);
        follow(naming(Kind.NO_USEFUL_VICTIM, pod));
        assertThat(cluster.events).hasSize(2);
    }

    @Test
    void aFloodOfWarningsIsCutAndHidesNoEviction() {
        Decision decision = decision();
        IntStream.range(0, 2 * Announcer.MAX_NOTICES)
                .forEach(i ->
                        announcer.tell(Notice.Reason.CANNOT_HELP, decision, cluster.put(pod("p" + i)), false, "", 0));
        announcer.tell(Notice.Reason.EVICTED, decision, cluster.put(pod("a")), false, "", 0);

        assertThat(cluster.events).hasSize(Announcer.MAX_NOTICES + 1).endsWith("EVICTED a");
    }

    @Test
    void aDryRunSpeaksOnlyWhenAskedAndSaysWhatItIs() {
        enforce = false;
        Decision decision = naming(Kind.WARN, cluster.put(pod("a")));
        follow(decision);
        assertThat(cluster.events).isEmpty();

        announcer = new Announcer(cluster, true);
        follow(decision);
        assertThat(Events.of(cluster.notices.get(0), Instant.EPOCH, "").get(0).getReason())
                .isEqualTo("DryRunMemoryLeak");
    }

    @Test
    void nothingIsSaidOfAPodOnAnotherNodeOrOfABacklog() {
        follow(naming(Kind.WARN, cluster.put(Pods.named("apps", "a", "other"))));
        Decision old = naming(Kind.WARN, cluster.put(pod("b")));
        pass(FollowUps.MAX_AGE.toMillis() + 1);
        follow(old);

        assertThat(cluster.events).isEmpty();
    }

    @Test
    void whatBecameOfACauseIsRecordedAfterTheKubeletHasHadTimeAndOpensNoBreaker() {
        follow(naming(
                Kind.RELIEVED,
                cluster.put(pod("evicted")
                        .withNewStatus()
                        .withPhase("Failed")
                        .withReason("Evicted")
                        .endStatus()),
                cluster.put(pod("done").withNewStatus().withPhase("Succeeded").endStatus()),
                cluster.put(terminating(pod("deleted"), 0)
                        .withNewStatus()
                        .withPhase("Failed")
                        .endStatus()),
                cluster.put(pod("running"))));

        assertThat(recorded()).containsExactly(Result.EVICTED_BY_KUBELET, Result.EXITED);
        assertThat(journal.nowMillis()).isEqualTo(START_MILLIS + FollowUps.STATUS_LAG.toMillis());
        assertThat(journal.ledger().snapshot(Long.MAX_VALUE, "elsewhere", 0))
                .isEqualTo(new MemoryJournal(0).ledger().snapshot(Long.MAX_VALUE, "elsewhere", 0));
    }

    private static PodBuilder exitedAt(String name, long timeMillis) {
        return pod(name)
                .withNewStatus()
                .withPhase("Succeeded")
                .addNewContainerStatus()
                .withNewState()
                .withNewTerminated()
                .withFinishedAt(Instant.ofEpochMilli(timeMillis).toString())
                .endTerminated()
                .endState()
                .endContainerStatus()
                .endStatus();
    }

    @Test
    void followingUpAgainAfterARestartRecordsNoFateTwiceAndNoneThatCameLater() {
        Decision relieved =
                naming(Kind.RELIEVED, cluster.put(exitedAt("done", START_MILLIS)), cluster.put(pod("later")));
        follow(relieved);
        pass(600_000);
        cluster.put(exitedAt("later", journal.nowMillis()));
        journal.restart();
        follow(relieved);

        assertThat(recorded()).containsExactly(Result.EXITED);
    }

    @Test
    void aFollowUpFailsWhileTheApiServerIsAwaySoThatItIsTriedAgain() {
        Decision warning = naming(Kind.WARN, cluster.put(pod("a")));
        cluster.failRead(1, false);
        assertThatThrownBy(() -> follow(warning)).isInstanceOf(Cluster.UnreadableException.class);
        cluster.failRead(1, true);
        follow(warning);
        assertThat(cluster.events).isEmpty();

        follow(warning);
        assertThat(cluster.events).containsExactly("SLOW_LEAK a");
    }

    @Test
    void anotherNodeCannotPutItsWordsOnAPod() {
        confirmation = (node, bootId) -> Optional.of("not its key");
        follow(naming(Kind.WARN, cluster.put(pod("a"))));

        assertThat(cluster.events).isEmpty();
    }
}
