package dev.spillway.lab.fleet;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;

import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.collector.sampling.Cadence;
import dev.spillway.lab.rig.ModelCollector;
import dev.spillway.model.Growth;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.List;
import java.util.Map;

/** A node of two NUMA nodes of 64 GiB, with a database, a web server and one suspect. In a dry run, nothing stops the suspect. */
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
    private final boolean enforcing;
    private int second;
    private boolean over;
    private boolean evictedByKubelet;

    SeededNode(String name, Trouble trouble, int startSecond, long bytesPerSecond, Policy policy, boolean enforcing) {
        this.trouble = trouble;
        this.startSecond = startSecond;
        this.bytesPerSecond = bytesPerSecond;
        this.enforcing = enforcing;
        model = new ModelNode(name, 2, NUMA_BYTES)
                .facts(new NodeFacts(
                        Map.of("pool", trouble.namespace().equals("batch") ? "batch" : "general"), null, null));
        collector = new ModelCollector(model, policy, enforcing);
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
        if (!collector.holds().isEmpty()) {
            // The kernel slows a held pod far more than the model's fence does.
            suspect.grows(5 * MIB);
        }
        long beforeBytes = suspect.heldBytes();
        model.advance(1000);
        if (second > startSecond && !over && trouble.compareTo(Trouble.SPIKE) <= 0 && isDue(beforeBytes)) {
            over = true;
            end();
        }
        Sample bare = model.sample(false);
        if (!enforcing && !cadence.wantsPods(bare)) {
            return bare;
        }
        Sample sample = collector.tick();
        collector.delivered();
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

    /** An API server that knows the suspect. */
    MemoryCluster cluster() {
        return new MemoryCluster(List.of(suspectPod())) {
            @Override
            public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
                if (trouble == Trouble.BLOCKED_LEAK) {
                    return new Answer(
                            Result.BLOCKED_BY_PDB, "the disruption budget shard needs 3 healthy pods and has 3");
                }
                if (!dryRun) {
                    over = true;
                    model.pods().remove(suspect);
                }
                return super.evict(pod, graceSeconds, dryRun, decisionId);
            }
        };
    }

    private Pod suspectPod() {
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
}
