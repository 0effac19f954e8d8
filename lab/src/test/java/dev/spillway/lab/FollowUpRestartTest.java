package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.ActuatorPipeline;
import dev.spillway.actuator.eviction.Cluster;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodState;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Events and records of fate across a restart, on a real broker and a real API server. */
class FollowUpRestartTest extends ActuatorRig {
    private Decision naming(Kind kind, PodBuilder pod) {
        Cause cause = new Cause(run(pod, true).pod(), 0, 1, null, PodState.RUNNING);
        return Records.edited(
                Records.evict(Fixtures.unique("d"), node, System.currentTimeMillis() - 10_000),
                Decision.class,
                json -> json.put("kind", kind.name()).withArray("causes").addPOJO(cause));
    }

    private PodBuilder exited(String name) {
        return pod(name).withNewStatus().withPhase("Succeeded").endStatus();
    }

    @Test
    void whatWasWaitingIsDoneAfterARestartAndNothingIsDoneTwice() throws IOException {
        Kafka kafka = Fixtures.kafka();
        Publisher publisher = resources.add(new Publisher(kafka, Duration.ofSeconds(20)));
        PolicySet policies = PolicyFiles.load("default");
        List.of(
                        naming(Kind.WARN, pod("told")),
                        naming(Kind.RELIEVED, exited("recorded")),
                        naming(Kind.WARN, pod("untold")),
                        naming(Kind.RELIEVED, exited("unrecorded")))
                .forEach(decision -> publisher.append(kafka.decisions(), node, decision, null));
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        Cluster failing = new ForwardingCluster(cluster) {
            @Override
            public Optional<LivePod> pod(String inNamespace, String name) {
                if (name.startsWith("un")) {
                    waiting.complete(null);
                    throw new UnreadableException("the API server is away", false);
                }
                return super.pod(inNamespace, name);
            }
        };
        Resources first =
                resources.add(ActuatorPipeline.start(kafka, failing, () -> policies, true, new Telemetry("test")));
        Tools.await("a follow-up that has to wait", waiting::isDone);
        first.close();

        resources.add(ActuatorPipeline.start(kafka, cluster, () -> policies, true, new Telemetry("test")));
        Tools.await("the second fate", () -> Fixtures.outcomes(kafka).size() >= 2);

        assertThat(Fixtures.outcomes(kafka))
                .extracting(outcome -> outcome.pod().name())
                .containsExactly("recorded", "unrecorded");
        assertThat(events(namespace))
                .extracting(event -> event.getRegarding().getName())
                .containsExactlyInAnyOrder("told", "untold");
    }
}
