package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.Hold;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A modelled node under the learner and the keeper. Each NUMA node has 10,000 MiB, a reserve of 800, a slack of 100 and a low watermark of 30. */
final class Rig {
    final ModelNode node;
    final List<Hold> ended = new ArrayList<>();
    Permit permit = Permit.FULL;
    Fences fences;
    private final Policy policy;
    private Learner learner = Learner.EMPTY;
    private FenceKeeper.Step step = new FenceKeeper.Step(FenceKeeper.EMPTY, Map.of(), List.of());

    Rig(int numaNodes, String morePolicy) {
        node = new ModelNode("n", numaNodes, 10_000 * MIB);
        policy = PolicyFiles.parse("reserve: 800Mi\n" + morePolicy, "policy").base();
    }

    ModelPod pod(String name, long mebibytes) {
        return node.pod(name, name).holds(0, mebibytes * MIB);
    }

    /** One tick a second. Nothing is applied, so the test says how each pod grows. */
    Rig run(int seconds) {
        for (int second = 0; second < seconds; second++) {
            node.advance(1000);
            take(node.sample(true));
        }
        return this;
    }

    void take(Sample sample) {
        Learner.Step learned = learner.next(sample, policy);
        learner = learned.learner();
        fences = learned.fences();
        step = step.keeper().next(fences, policy, permit, node.uptimeMillis());
        ended.addAll(step.ended());
    }

    /** Takes a pod through those sizes, a second apart. */
    Rig through(ModelPod pod, long... mebibytes) {
        for (long size : mebibytes) {
            pod.holds(0, size * MIB);
            run(1);
        }
        return this;
    }

    Fence fence(String name) {
        return fences.of(name).orElseThrow();
    }

    long fenceMebibytes(String name) {
        return fence(name).bytes() / MIB;
    }

    PodLimits limits(String name) {
        return step.limits().get(name);
    }

    List<String> held() {
        return step.keeper().holds().stream().map(hold -> hold.pod().name()).toList();
    }
}
