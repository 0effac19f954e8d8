package dev.spillway.lab.fleet;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;

import dev.spillway.collector.sampling.Cadence;
import dev.spillway.lab.rig.ModelCollector;
import dev.spillway.model.Growth;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PodFacts;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.Map;
import java.util.Random;

/** A node of two NUMA nodes of 64 GiB, with a database, a web server and one suspect. Nothing reacts to a dry run. */
final class SeededNode {
    private static final long NUMA_BYTES = 64 * GIB;
    private static final long START_BYTES = 2 * GIB;
    private static final long PLATEAU_BYTES = 30 * GIB;

    private final Trouble trouble;
    private final ModelNode model;
    private final ModelPod suspect;
    private final Cadence cadence = new Cadence();
    private final ModelCollector collector;
    private final int startSecond;
    private final long bytesPerSecond;
    private int second;
    private boolean over;
    private boolean evictedByKubelet;

    SeededNode(String name, Trouble trouble, Random random, Policy policy) {
        this.trouble = trouble;
        startSecond = 70 + random.nextInt(40);
        bytesPerSecond = (450 + random.nextInt(150)) * MIB;
        model = new ModelNode(name, 2, NUMA_BYTES)
                .facts(new NodeFacts(
                        Map.of("pool", trouble.namespace().equals("batch") ? "batch" : "general"), null, null));
        collector = new ModelCollector(model, policy, false);
        model.pod("postgres-" + name)
                .in("data")
                .ownedBy("StatefulSet", "postgres")
                .guaranteed(28 * GIB)
                .boundTo(0)
                .holds(0, 24 * GIB);
        model.pod("web-" + name)
                .in("shop")
                .ownedBy("Deployment", "web")
                .requests(28 * GIB)
                .holds(1, (trouble == Trouble.LOPSIDED ? 4 : 24) * GIB);
        suspect = model.pod(trouble.workload() + "-" + name)
                .in(trouble.namespace())
                .ownedBy("Deployment", trouble.workload())
                .labelled("app", trouble.workload())
                .requests(4 * GIB)
                .holds(0, START_BYTES);
        if (trouble != Trouble.LEAK_UNTIL_KUBELET) {
            suspect.boundTo(0);
        }
        if (trouble == Trouble.SLOW_LEAK) {
            suspect.holds(0, 26 * GIB).longTerm(new Growth(GIB / 6, GIB, 6 * GIB, 26 * GIB, GIB, 24 * 60L));
        } else if (trouble == Trouble.LOPSIDED) {
            suspect.requests(38 * GIB).holds(0, 30 * GIB);
        }
    }

    Sample next() {
        if (++second == startSecond && trouble.compareTo(Trouble.SPIKE) <= 0) {
            suspect.grows(trouble == Trouble.SPIKE ? 30 * GIB : bytesPerSecond);
        }
        long beforeBytes = suspect.heldBytes();
        model.advance(1000);
        if (second > startSecond && !over && trouble.compareTo(Trouble.SPIKE) <= 0 && isDue(beforeBytes)) {
            over = true;
            end();
        }
        Sample bare = model.sample(false);
        if (!cadence.wantsPods(bare)) {
            return bare;
        }
        Sample sample = collector.tick();
        cadence.sentPods(bare, collector.fences());
        return sample;
    }

    private boolean isDue(long beforeBytes) {
        return switch (trouble) {
            case PLATEAU -> suspect.heldBytes() >= PLATEAU_BYTES;
            case LEAK_UNTIL_KUBELET -> model.sample(false).machine().freeBytes() < 3 * GIB;
            default -> suspect.heldBytes() == beforeBytes || trouble == Trouble.SPIKE;
        };
    }

    private void end() {
        suspect.grows(0);
        if (trouble == Trouble.LEAK_UNTIL_KUBELET) {
            evictedByKubelet = true;
            model.pods().remove(suspect);
        } else if (trouble != Trouble.PLATEAU) {
            suspect.holds(0, START_BYTES);
            if (trouble != Trouble.JOB) {
                suspect.oomKill();
                model.oomKill();
            }
        }
    }

    /** The suspect, as the API server has it. */
    Pod suspect() {
        PodFacts facts = suspect.facts();
        PodBuilder pod = Pods.requesting(
                        Pods.named(facts.namespace(), facts.name(), model.name()),
                        "" + facts.requests().memoryBytes(),
                        "1",
                        false)
                .editMetadata()
                .withUid(facts.uid())
                .addNewOwnerReference()
                .withController(true)
                .withKind("Deployment")
                .withName(trouble.workload())
                .endOwnerReference()
                .endMetadata();
        return (evictedByKubelet
                        ? pod.withNewStatus()
                                .withPhase("Failed")
                                .withReason("Evicted")
                                .endStatus()
                        : pod)
                .build();
    }

    Trouble trouble() {
        return trouble;
    }
}
